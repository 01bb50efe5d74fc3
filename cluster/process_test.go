package cluster

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/examples/life"
	"github.com/shoal-ecs/shoal/examples/wolfsheep"
	"github.com/shoal-ecs/shoal/runner"
)

// roleVariable makes the test program stand for another.
const roleVariable = "SHOAL_TEST_ROLE"

// fatalRegrowth is the value of wolfsheep's parameter that ends a worker's process.
const fatalRegrowth = 13

func TestMain(m *testing.M) {
	role := os.Getenv(roleVariable)
	if role == "" {
		os.Exit(m.Run())
	}
	go func() { // so that no process outlives a test program that crashes
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(1)
	}()
	switch role {
	case "plain":
		runner.Main(wolfsheep.Model, life.Model)
	case "shoal":
		meadow := slowed(wolfsheep.Model, func(p wolfsheep.Params) bool { return p.Regrowth == fatalRegrowth })
		runner.Main(meadow, slowed(life.Model, func(life.Params) bool { return false }), quick.extension())
	}
	port, _ := strconv.Atoi(os.Args[1])
	s, err := server.NewServer(&server.Options{
		Host: "127.0.0.1", Port: port, StoreDir: os.Args[2], JetStream: true, NoSigs: true, Authorization: os.Getenv("SHOAL_TOKEN"),
	})
	if err != nil {
		panic(err)
	}
	s.Start()
	fmt.Fprintln(os.Stderr, "listening on", s.ClientURL())
	s.WaitForShutdown()
}

// slowed has the results of m, but waits at each measurement, so that there is time to kill it.
func slowed[P any](m runner.Model[P], fatal func(P) bool) runner.Model[P] {
	measure := m.Metrics
	m.Metrics = func(w *shoal.World, p P) map[string]float64 {
		time.Sleep(30 * time.Millisecond)
		if fatal(p) {
			os.Exit(9)
		}
		return measure(w, p)
	}
	return m
}

// A process is the test program in another role. It is safe for concurrent use.
type process struct {
	cmd   *exec.Cmd
	urls  chan string   // what it listens on
	ended chan struct{} // closed when it has
	mu    sync.Mutex    // guards log
	log   strings.Builder
}

// launch starts a process in dir, and kills it at the end of the test.
func launch(t *testing.T, dir, role string, args ...string) *process {
	self, err := os.Executable()
	require.NoError(t, err)
	p := &process{cmd: exec.Command(self, args...), urls: make(chan string, 1), ended: make(chan struct{})}
	p.cmd.Dir, p.cmd.Env = dir, append(os.Environ(), roleVariable+"="+role, "SHOAL_TOKEN=secret",
		"TMPDIR="+t.TempDir(), "GORACE=atexit_sleep_ms=0")
	_, err = p.cmd.StdinPipe()
	require.NoError(t, err)
	stderr, err := p.cmd.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, p.cmd.Start())
	go func() {
		defer close(p.ended)
		for lines := bufio.NewScanner(stderr); lines.Scan(); {
			if _, url, ok := strings.Cut(lines.Text(), "listening on "); ok {
				p.urls <- url
			}
			p.mu.Lock()
			p.log.WriteString(lines.Text() + "\n")
			p.mu.Unlock()
		}
		_ = p.cmd.Wait() // the tests look at the exit code
	}()
	t.Cleanup(func() {
		if p.kill(); t.Failed() || strings.Contains(p.said(), "DATA RACE") {
			t.Errorf("%v: %v\n%s", args, p.cmd.ProcessState, p.said())
		}
	})
	return p
}

func (p *process) said() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.log.String()
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill() // it may have ended
	<-p.ended
}

func (p *process) hasEnded() bool {
	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}

func (p *process) exitCode(t *testing.T) int {
	t.Helper()
	await(t, p.ended)
	return p.cmd.ProcessState.ExitCode()
}
