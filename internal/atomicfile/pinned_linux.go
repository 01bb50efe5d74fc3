package atomicfile

import (
	"errors"
	"os"
	"strings"
	"syscall"
)

var mountEscapes = strings.NewReplacer(" ", `\040`, "\t", `\011`, "\n", `\012`, `\`, `\134`)

// checkReplaceable finds, without touching the file at path, why no other could be renamed to it.
func checkReplaceable(path string) error {
	mounts, _ := os.ReadFile("/proc/self/mountinfo") // without it, Commit finds out
	escaped := mountEscapes.Replace(path)
	for line := range strings.Lines(string(mounts)) {
		if fields := strings.Split(line, " "); len(fields) > 4 && fields[4] == escaped {
			return errors.New("it is mounted on its own, so it cannot be replaced safely; mount its folder instead, or name another file")
		}
	}
	// rmdir never removes a file, but checks the right to before it says so.
	if errors.Is(syscall.Rmdir(path), syscall.EPERM) {
		return errors.New("only its owner may replace it in that folder; name another file")
	}
	return nil
}
