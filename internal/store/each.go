package store

import (
	"runtime"

	"golang.org/x/sync/errgroup"
)

// eachShard calls f for the numbers below n, on all cores. A panic in f, which
// may come from a marshalling method, reaches the caller.
func eachShard(n int, f func(int)) {
	if n == 1 {
		f(0)
		return
	}
	var group errgroup.Group
	workers := min(n, runtime.GOMAXPROCS(0))
	panics := make([]any, workers)
	for first := range workers {
		group.Go(func() error {
			defer func() { panics[first] = recover() }()
			for i := first; i < n; i += workers {
				f(i)
			}
			return nil
		})
	}
	_ = group.Wait() // f cannot fail
	for _, cause := range panics {
		if cause != nil {
			panic(cause)
		}
	}
}
