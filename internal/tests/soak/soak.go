// Package soak seeds the race and fault suite, watches it for hangs and leaks,
// and repeats it. It gives a test binary the flags -soak and -seed.
package soak

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/shoal-ecs/shoal/internal/tests/fixture"
)

const usualSeed = 1

var (
	soakTime  = flag.Duration("soak", 0, "repeat the tests with fresh seeds for this long")
	suiteSeed = flag.Uint64("seed", usualSeed, "the seed of the race and fault suite")

	soakEnd time.Time // zero in the first pass, which always runs whole
	// Operations counts calls on worlds and entities visited by systems. Tests
	// add to it in bulk: sharing it would order goroutines, and so hide races.
	Operations atomic.Int64
)

// Main runs a package's tests: once, or with fresh seeds for as long as -soak says.
func Main(m *testing.M) {
	flag.Parse()
	if *soakTime <= 0 {
		m.Run()
		return
	}
	start := time.Now()
	for time.Since(start) < *soakTime {
		*suiteSeed = rand.Uint64()
		fmt.Println("soak: -seed", *suiteSeed) // now, since a crash would not print it
		if m.Run() != 0 {
			return
		}
		soakEnd = start.Add(*soakTime)
	}
	fmt.Printf("soak: %d operations in %v\n", Operations.Load(), time.Since(start).Round(time.Second))
}

// Seeds is for rounds that differ only in their seeds. It returns n, or a third of
// it in a usual run under the race detector. A soak, and its replay with -seed, make all.
func Seeds(n int) int {
	if *suiteSeed == usualSeed && fixture.UnderDetector() {
		return (n + 2) / 3
	}
	return n
}

// Rounds calls round n times, each with a seed of its own and under a watch for hangs.
func Rounds(t *testing.T, n int, round func(seed uint64)) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	replay := fmt.Sprintf("repeat with -run '^%s$' -seed %d", t.Name(), *suiteSeed)
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(replay)
		}
	})
	const patience = 2 * time.Minute
	watchdog := time.AfterFunc(patience, func() {
		debug.SetTraceback("all")
		panic("deadlock; " + replay)
	})
	defer watchdog.Stop()
	seeds := fixture.NewRNG(*suiteSeed, 0)
	for range n {
		if !soakEnd.IsZero() && time.Now().After(soakEnd) {
			t.Skip("the soak is over")
		}
		watchdog.Reset(patience)
		if round(seeds.Uint64()); t.Failed() {
			t.FailNow()
		}
	}
}

// UseProcs sets GOMAXPROCS, and returns the function that sets it back.
func UseProcs(n int) (restore func()) {
	old := runtime.GOMAXPROCS(n)
	return func() { runtime.GOMAXPROCS(old) }
}

// KeepCalling calls each function over and over, on a goroutine of its own, until stop.
func KeepCalling(functions ...func()) (stop func()) {
	var group sync.WaitGroup
	var stopped atomic.Bool
	for _, f := range functions {
		group.Go(func() {
			for f(); !stopped.Load(); f() {
				runtime.Gosched()
			}
		})
	}
	return func() {
		stopped.Store(true)
		group.Wait()
	}
}
