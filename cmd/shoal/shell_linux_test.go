package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// script returns a shell, started through any wrapper, in which "$0" is the command.
func script(t *testing.T, text string, wrapper ...string) *exec.Cmd {
	t.Helper()
	self, args := command(t, ""), append(wrapper, "sh", "-c", text)
	cmd := exec.CommandContext(t.Context(), args[0], append(args[1:], self.Path)...)
	cmd.Env = self.Env
	return cmd
}

func output(cmd *exec.Cmd) (text string, code int) {
	out, _ := cmd.CombinedOutput() // the code tells
	return string(out), cmd.ProcessState.ExitCode()
}

func TestSizesThatCannotFitAreRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("row.rle", []byte("5000000o!"), 0o600))
	limits := map[string]string{"-d": "ulimit -d 600000", "-v": "ulimit -v 4194304"}
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) || strconv.IntSize == 32 {
		delete(limits, "-v") // the race detector reserves terabytes, and 32 bits reach no further
	}
	for flag, limit := range limits {
		lines := []string{
			"run wolfsheep -set sheep=1e8", "run lj -set cells=200 -limit 1000", "run flocking -set birds=1e8",
			"run schelling -set width=2e4 -set height=2e4 -set agents=1e8", "verify flocking -set birds=5e6",
		}
		if flag == "-d" {
			lines = append(lines, "run life -set pattern=row.rle", "plan lj -set cells=200")
		}
		for _, line := range lines {
			text, code := output(script(t, limit+`; "$0" `+line))
			assert.Equal(t, 1, code, line)
			assert.Regexp(t, `^.* needs about .* of memory, more than the .*\n$`, text, line)
		}
		text, code := output(script(t, limit+`; GOMEMLIMIT=1KiB "$0" run `+meadow+" -ticks 1"))
		assert.Zero(t, code, text)
	}
}

func TestSignalsEndALongSetUp(t *testing.T) {
	for signal, code := range map[os.Signal]int{os.Interrupt: 130, syscall.SIGTERM: 143, syscall.SIGHUP: 129} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			skipIfIgnored(t, signal)
			// A pattern that never comes is a set-up that never ends, and takes no processor.
			child := command(t, "run life -set pattern=/dev/stdin")
			_, err := child.StdinPipe()
			require.NoError(t, err)
			pipe, err := child.StderrPipe()
			require.NoError(t, err)
			require.NoError(t, child.Start())
			stderr := bufio.NewReader(pipe)
			line, _ := stderr.ReadString('\n')
			assert.Contains(t, line, "shoal: still setting up life after ")
			require.NoError(t, child.Process.Signal(signal))
			rest, _ := io.ReadAll(stderr)
			assert.Contains(t, string(rest), "shoal: interrupted while setting up life; no file was changed\n")
			require.EqualError(t, child.Wait(), fmt.Sprint("exit status ", code))
		})
	}
}

func TestNohupIsRespected(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, syscall.Mkfifo("pattern", 0o600))
	child := script(t, `trap "" HUP; exec "$0" run life -set pattern=pattern`)
	require.NoError(t, child.Start())
	pattern, err := os.OpenFile("pattern", os.O_WRONLY, 0) // returns once the child is setting up
	require.NoError(t, err)
	require.NoError(t, child.Process.Signal(syscall.SIGHUP))
	_, err = pattern.WriteString("3o!")
	require.NoError(t, err)
	require.NoError(t, pattern.Close())
	assert.NoError(t, child.Wait())
}

func TestOpenStreamsAreAddedTo(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.Symlink("/dev/stdout", "out.svg"))
	require.NoError(t, os.Symlink("/dev/fd/3", "out.gif"))
	const rows, summary = `tick,population\n0,5\n1,6\n`, `life, seed 1: 1 tick (?s:.*)digest.*\n`
	for flags, want := range map[string]string{
		"-csv /dev/stdout >log":         rows + summary,
		"-csv /dev/stdout >>log":        "old\n" + rows + summary,
		"-csv log >>log":                "old\n" + rows + summary,
		"-csv /dev/stderr 2>>log":       "old\n" + rows,
		"-csv /dev/fd/3 3>>log":         "old\n" + rows,
		"-plot out.svg >>log":           "old\n(?s:.*)</svg>\n" + summary,
		"-gif out.gif 3>>log":           "old\nGIF89a(?s:.*);",
		"-trace /dev/stdout >>log":      "old\ngo 1(?s:.*)" + summary,
		"-cpuprofile /dev/stdout >>log": "old\n\x1f(?s:.*)" + summary,
		"-save /dev/stdout >>log 2>&1":  "old\n.*cannot be replaced.*\n",
		"-csv /dev/stdin <log 2>>log":   "old\n.*only for reading.*\n",
	} {
		require.NoError(t, os.WriteFile("log", []byte("old\n"), 0o600))
		text, _ := output(script(t, `"$0" run life -ticks 1 `+flags))
		assert.Regexp(t, "^"+want+"$", contents(t, "log"), "%s: %s", flags, text)
	}
}

func TestMountedFilesLoseNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	mounted := func(flag, name string) (string, int) {
		require.NoError(t, os.WriteFile("host", []byte("old"), 0o600))
		require.NoError(t, os.WriteFile(name, nil, 0o600))
		return output(script(t, fmt.Sprintf(`mount --bind host %[2]q || exit 99; "$0" run life -ticks 1 %[1]s %[2]q`, flag, name), "unshare", "-rm"))
	}
	text, code := mounted("-save", "a b")
	if code == 99 || code == -1 || strings.HasPrefix(text, "unshare") {
		t.Skip("cannot make a private mount: ", text)
	}
	assert.Contains(t, text, "mount its folder instead")
	assert.Equal(t, "old", contents(t, "host"))
	for flag, start := range map[string]string{"-csv a": "tick,", "-plot a.svg": "<?xml", "-gif a.gif": "GIF", "-trace a": "go 1", "-cpuprofile a": "\x1f\x8b"} {
		flag, name, _ := strings.Cut(flag, " ")
		text, code := mounted(flag, name)
		assert.Zero(t, code, text)
		assert.True(t, strings.HasPrefix(contents(t, "host"), start), flag)
	}
	assert.Empty(t, drafts(t))
}
