package store

import (
	"cmp"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
)

// An ending is how far one of eachShard's goroutines came.
type ending struct {
	at    int // the call that did not return, or a number past the last
	cause any // of a panic; nil for runtime.Goexit
}

// eachShard calls f for the numbers below n, on all cores. As f may run a
// marshalling method, it may panic or call [runtime.Goexit]. The caller then
// does the same, as the call with the lowest number did.
func eachShard(n int, f func(int)) {
	if n == 1 {
		f(0)
		return
	}
	var group errgroup.Group
	endings := make([]ending, min(n, runtime.GOMAXPROCS(0)))
	for first := range endings {
		group.Go(func() error {
			i := first
			defer func() { endings[first] = ending{i, recover()} }()
			for ; i < n; i += len(endings) {
				f(i)
			}
			return nil
		})
	}
	_ = group.Wait() // f returns no error
	switch first := slices.MinFunc(endings, func(a, b ending) int { return cmp.Compare(a.at, b.at) }); {
	case first.cause != nil:
		panic(first.cause)
	case first.at < n:
		runtime.Goexit()
	}
}
