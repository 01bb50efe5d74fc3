package store

import (
	"cmp"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/shoal-ecs/shoal/internal/buffer"
)

// A Job is numbered tasks, which a [Team] may do side by side.
type Job interface {
	// Do does one task. No two calls at a time have the same member.
	Do(member, task int)
}

// JobFunc makes a function a [Job].
type JobFunc func(member, task int)

// Do calls f.
func (f JobFunc) Do(member, task int) { f(member, task) }

// A Team does jobs on all cores, for calls on a whole world. Once it has done one, it
// allocates nothing, which an errgroup would. It belongs to one goroutine at a time.
type Team struct {
	job           Job
	tasks         int
	endings       []ending // by member
	joined, taken atomic.Int32
	working       sync.WaitGroup
	start         func() // work, bound once
}

// An ending is how far a member came.
type ending struct {
	at    int // the task that did not return, or a number past the last
	cause any // of a panic; nil for runtime.Goexit
}

// Plan sets the number of members for a job of so many tasks, and returns it.
func (t *Team) Plan(tasks int, share bool) (members int) {
	if members = 1; share {
		members = max(min(tasks, runtime.GOMAXPROCS(0)), 1)
	}
	t.tasks, t.endings = tasks, buffer.Resize(t.endings, members)
	return members
}

// Each is [Team.Plan] and then [Team.Do].
func (t *Team) Each(job Job, tasks int, share bool) {
	t.Plan(tasks, share)
	t.Do(job)
}

// Do does the planned tasks. As one may run a marshalling method, it may panic or call
// [runtime.Goexit]. The caller then does the same, as the task with the lowest number did.
func (t *Team) Do(job Job) {
	if len(t.endings) == 1 {
		for task := range t.tasks {
			job.Do(0, task)
		}
		return
	}
	if t.job = job; t.start == nil {
		t.start = t.work
	}
	t.joined.Store(0)
	t.taken.Store(0)
	t.working.Add(len(t.endings))
	for range t.endings {
		go t.start()
	}
	t.working.Wait()
	switch first := slices.MinFunc(t.endings, func(a, b ending) int { return cmp.Compare(a.at, b.at) }); {
	case first.cause != nil:
		panic(first.cause)
	case first.at < t.tasks:
		runtime.Goexit()
	}
}

func (t *Team) work() {
	defer t.working.Done()
	member, task := int(t.joined.Add(1)-1), 0
	defer func() { t.endings[member] = ending{task, recover()} }()
	for task = int(t.taken.Add(1) - 1); task < t.tasks; task = int(t.taken.Add(1) - 1) {
		t.job.Do(member, task)
	}
}
