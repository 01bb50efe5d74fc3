package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// A loopback sweeps wolfsheep with two processes of the shoal command, a sweep that listens and
// a worker. It builds that command only when it is used, which keeps NATS out of this one. It is a plain value.
type loopback struct{ dir string }

func (l loopback) program() string { return filepath.Join(l.dir, "shoal.exe") }
func (l loopback) out() string     { return filepath.Join(l.dir, "out") }

func withLoopback(measure func(loopback) (figure, error)) (_ figure, err error) {
	var l loopback
	if l.dir, err = os.MkdirTemp("", "ratios"); err != nil {
		return figure{}, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(l.dir)) }()
	if said, err := exec.Command("go", "build", "-o", l.program(), "github.com/shoal-ecs/shoal/cmd/shoal").CombinedOutput(); err != nil {
		return figure{}, fmt.Errorf("building the command, which needs the module's folder: %w\n%s", err, said)
	}
	return measure(l)
}

// A clusterSample is what one sweep took. It is a plain value.
type clusterSample struct {
	elapsed                 time.Duration // from the start of the sweep's process to its end
	sweepBytes, workerBytes float64
}

func (l loopback) sweep(runs int, visit func(sweptRun), flags ...string) (s clusterSample, err error) {
	defer func() { err = errors.Join(err, os.RemoveAll(l.out())) }()
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	sweep := exec.CommandContext(ctx, l.program(),
		append([]string{"sweep", "wolfsheep", "-replicates", strconv.Itoa(runs), "-out", l.out(), "-listen", "127.0.0.1:0"}, flags...)...)
	stderr, err := sweep.StderrPipe()
	if err != nil {
		return s, err
	}
	start := time.Now()
	if err := sweep.Start(); err != nil {
		return s, err
	}
	said := bufio.NewReader(stderr)
	first, _ := said.ReadString('\n')
	_, url, ok := strings.Cut(strings.TrimSpace(first), "listening on ")
	if !ok {
		return s, fmt.Errorf("the sweep did not listen: %s", first)
	}
	worker := exec.CommandContext(ctx, l.program(), "work", "-nats", url)
	worker.Env = append(os.Environ(), "TMPDIR="+l.dir) // which goes even if the worker is stopped
	if err := worker.Start(); err != nil {
		return s, err
	}
	worked, swept := make(chan error, 1), make(chan error, 1)
	go func() { worked <- worker.Wait() }()
	go func() {
		_, _ = io.Copy(os.Stderr, said)
		swept <- sweep.Wait()
	}()
	for looks := time.Tick(50 * time.Millisecond); ; {
		select {
		case <-looks:
			s.sweepBytes, s.workerBytes = max(s.sweepBytes, peakOf(sweep.Process.Pid)), max(s.workerBytes, peakOf(worker.Process.Pid))
		case err := <-worked:
			if err != nil {
				return s, fmt.Errorf("the worker: %w", err)
			}
		case err := <-swept:
			s.elapsed = time.Since(start)
			return s, errors.Join(err, eachSwept(l.out(), runs, visit))
		}
	}
}

// clusterCost gives both sides all cores, so the loop also has those that the sweep and its server use.
func clusterCost(runs, every, cores, rounds int) (figure, error) {
	return withLoopback(func(l loopback) (figure, error) {
		return inRounds(rounds, func() (a, b time.Duration, _ error) {
			var rows []sweptRun
			s, err := l.sweep(runs, func(r sweptRun) { rows = append(rows, r) }, "-every", strconv.Itoa(every))
			if err == nil {
				b, err = bareLoop(rows, cores)
			}
			return s.elapsed, b, err
		})
	})
}

// clusterGrowth is sweepGrowth through NATS.
func clusterGrowth(few, many, rounds int) (figure, error) {
	tiny := strings.Fields("-ticks 2 -set width=4 -set height=4 -set sheep=4 -set wolves=1")
	return withLoopback(func(l loopback) (figure, error) {
		var small, large clusterSample
		f, err := inRounds(rounds, func() (a, b time.Duration, err error) {
			if small, err = l.sweep(few, func(sweptRun) {}, tiny...); err == nil {
				large, err = l.sweep(many, func(sweptRun) {}, tiny...)
			}
			return large.elapsed, small.elapsed * time.Duration(many/few), err
		})
		f.detail += fmt.Sprintf(" for as many runs; peak memory %.0f MB over %.0f MB in the sweep, and %.0f MB over %.0f MB in the worker",
			large.sweepBytes/1e6, small.sweepBytes/1e6, large.workerBytes/1e6, small.workerBytes/1e6)
		return f, err
	})
}
