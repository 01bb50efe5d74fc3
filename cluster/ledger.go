package cluster

import (
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/shoal-ecs/shoal/internal/remote"
)

// A run is tried beside others at first, and then alone, so that a worker's
// death can be laid to it. If all of those workers die, it has failed.
const (
	sharedTries = 2
	maxTries    = sharedTries + 2
)

// A ledger knows the runs that a sweep has handed out, and who has begun them.
// JetStream's count of deliveries would not do: it includes workers that left in
// good order or died before they began. A ledger is safe for concurrent use.
type ledger struct {
	sweep  remote.Sweep
	window int

	mu       sync.Mutex // guards the rest, the entries, and the calls of sweep's functions
	open     map[string]*entry
	finished map[string]*entry // only those whose result may come again
	drawn    int
	drained  bool // Next has no more
}

type entry struct {
	run       remote.Run
	order     int
	tries     []string // the IDs of attempts that began and did not leave
	delivered []string // and of those whose result was taken
	untracked bool     // an attempt that is not in tries may be under way
}

func newLedger(s remote.Sweep, window int) *ledger {
	return &ledger{sweep: s, window: window, open: map[string]*entry{}, finished: map[string]*entry{}}
}

// draw fills the window, and returns the runs that it added.
func (l *ledger) draw() (runs []remote.Run) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for !l.drained && len(l.open) < l.window {
		run, ok := l.sweep.Next()
		if l.drained = !ok; ok {
			// Workers may have the first window's runs from before the sweep restarted.
			l.open[run.Key] = &entry{run: run, order: l.drawn, untracked: l.drawn < l.window}
			l.drawn++
			runs = append(runs, run)
		}
	}
	return runs
}

// state returns the number of open runs, and whether no others will follow.
func (l *ledger) state() (open int, drained bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.open), l.drained
}

// reissue returns the open runs in order, for a new queue. It forgets their
// tries, since the loss of the old queue is no fault of theirs.
func (l *ledger) reissue() (runs []remote.Run) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, e := range l.open {
		e.untracked = e.untracked || len(e.tries) > 0
		e.tries = nil
		runs = append(runs, e.run)
	}
	slices.SortFunc(runs, func(a, b remote.Run) int { return l.open[a.Key].order - l.open[b.Key].order })
	return runs
}

// start answers a worker that has taken a run from the queue. The queue hands a
// run on only when its worker is silent, so each earlier try stands for a death.
func (l *ledger) start(a attempt) (verdict, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch e := l.open[a.Key]; {
	case e == nil:
		return settled, nil
	case slices.Contains(e.tries, a.ID):
	case len(e.tries) >= maxTries:
		delete(l.open, a.Key)
		return settled, l.sweep.Failed(e.run,
			fmt.Sprintf("%d workers died during this run, the last %d with no other run under way", maxTries, maxTries-sharedTries))
	case len(e.tries) >= sharedTries && !a.Alone:
		return goAlone, nil
	default:
		e.tries = append(e.tries, a.ID)
	}
	return proceed, nil
}

func (l *ledger) leave(a attempt) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if e := l.open[a.Key]; e != nil {
		e.tries = slices.DeleteFunc(e.tries, func(id string) bool { return id == a.ID })
	}
}

// wants reports whether finish would read the result of a.
func (l *ledger) wants(a attempt) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.awaiting(a) != nil
}

func (l *ledger) awaiting(a attempt) *entry {
	if e := l.finished[a.Key]; e != nil && !slices.Contains(e.delivered, a.ID) {
		return e
	}
	return l.open[a.Key]
}

// finish passes a result on. The run comes from the ledger, so that of all a
// worker says only the result's bytes reach the sweep.
func (l *ledger) finish(a attempt, result io.Reader) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	e := l.awaiting(a)
	if e == nil {
		return nil
	}
	if err := l.sweep.Done(e.run, result); err != nil {
		return err
	}
	delete(l.open, a.Key)
	if e.untracked || len(e.tries) > 1 {
		e.delivered = append(e.delivered, a.ID)
		l.finished[a.Key] = e
	}
	return nil
}
