package timeline

import (
	"cmp"
	"slices"
	"time"
)

// Replay returns how long the run would take on so many ideal workers. They keep
// the scheduler's rules: each takes the earliest task that can run, and keeps it
// while it waits. But they take it at no cost, and never slow each other down.
func (l Log) Replay(workers int) (total time.Duration) {
	for _, p := range l.Plans {
		total += p.Serial
		for _, share := range p.Replay(workers) {
			total += share
		}
	}
	return total
}

// Replay returns the time of the plan's jobs on so many ideal workers, by job.
// Each moment counts for the first job that is unfinished then.
func (p Plan) Replay(workers int) []time.Duration {
	r := replay{jobs: p.Jobs, states: make([]jobState, len(p.Jobs))}
	for i, j := range p.Jobs {
		r.states[i] = jobState{next: start, left: 1 + len(j.Tasks)}
	}
	shares := make([]time.Duration, len(p.Jobs))
	for r.frontier < len(p.Jobs) {
		for len(r.held) < workers && r.claim() {
		}
		at := r.soonest()
		shares[r.frontier] += r.held[at].until - r.now
		r.now = r.held[at].until
		r.arrive(at)
		r.release()
	}
	return shares
}

// start stands for a job's Start where a task number is expected.
const start = -1

// A replay is the state of a plan at one moment. It belongs to one goroutine.
type replay struct {
	jobs     []Job
	states   []jobState
	frontier int    // the first unfinished job
	held     []hold // one for each worker that is not idle, in the fixed order
	now      time.Duration
}

// A jobState counts the job's Start among its tasks.
type jobState struct{ next, left int }

// A hold is a task in a worker's hands.
type hold struct {
	job, task int
	rest      Task          // its stops, of which those passed are 0
	done      time.Duration // of its own time, at the next stop
	until     time.Duration // when it gets there
	stalled   bool
	drawn     bool
}

// proceed sends h on to its next stop: its Draw, its Wait or its end.
func (h *hold) proceed(now time.Duration) {
	stop := h.rest.Took
	for _, at := range [...]time.Duration{h.rest.Draw, h.rest.Wait} {
		if at > 0 {
			stop = min(stop, at)
		}
	}
	h.until, h.done, h.stalled = now+stop-h.done, stop, false
}

func (h *hold) drawing() bool { return h.rest.Draw > 0 && h.rest.Draw <= h.done }
func (h *hold) waiting() bool { return h.rest.Wait > 0 && h.rest.Wait <= h.done }

// claim gives a worker the earliest task that can run, if there is one.
func (r *replay) claim() bool {
	unfinished := func(job int) bool { return r.states[job].left > 0 }
	for i := r.frontier; i < len(r.jobs); i++ {
		job, state := &r.jobs[i], &r.states[i]
		h := hold{job: i, task: state.next}
		switch {
		case h.task == start && !slices.ContainsFunc(job.After, unfinished):
			h.rest.Took = job.Start
		case h.task != start && h.task < len(job.Tasks) && state.left <= len(job.Tasks):
			if h.rest = job.Tasks[h.task]; h.rest.OpensStage && state.left > len(job.Tasks)-h.task {
				continue
			}
		default:
			continue
		}
		state.next++
		h.proceed(r.now)
		at, _ := slices.BinarySearchFunc(r.held, h, func(a, b hold) int { return cmp.Or(a.job-b.job, a.task-b.task) })
		r.held = slices.Insert(r.held, at, h)
		return true
	}
	return false
}

// soonest returns the hold that is the next to reach a stop.
func (r *replay) soonest() int {
	best := -1
	for i := range r.held {
		if h := &r.held[i]; !h.stalled && (best < 0 || h.until < r.held[best].until) {
			best = i
		}
	}
	return best
}

// arrive stalls or ends a task that has reached a stop.
func (r *replay) arrive(at int) {
	h := &r.held[at]
	if h.stalled = h.drawing() || h.waiting(); h.stalled {
		return
	}
	r.states[h.job].left--
	r.held = slices.Delete(r.held, at, at+1)
	for r.frontier < len(r.jobs) && r.states[r.frontier].left == 0 {
		r.frontier++
	}
}

// release sends on the stalled tasks whose turn has come.
func (r *replay) release() {
	undrawn := -1 // the last job so far with a task that may yet draw
	for i := range r.held {
		h := &r.held[i]
		switch {
		case !h.stalled:
		case h.drawing():
			if undrawn != h.job {
				h.rest.Draw, h.drawn = 0, true
				h.proceed(r.now)
			}
		case i == 0 && h.job == r.frontier:
			h.rest.Wait = 0
			h.proceed(r.now)
		}
		if !h.drawn {
			undrawn = h.job
		}
	}
}
