// Package scheduler runs jobs on a pool of workers so that the outcome is that
// of running them one after another. Jobs whose access sets do not conflict run
// side by side, and each is split into tasks. It is a part of the engine;
// programs that only use package shoal need not import it.
package scheduler

import (
	"context"
	"slices"
	"time"
)

// Job is a piece of work made of tasks that may run in parallel. The fixed
// order of a plan's tasks is by job, then by task number.
type Job struct {
	// Name labels the job in CPU profiles and execution traces.
	Name string
	// Reads and Writes are the access set, as numbers of the caller's choice.
	Reads, Writes []int
	// Start is called once the jobs that this one waits for are done. It
	// returns the number of tasks, and their total size in any unit that is
	// roughly proportional to their cost.
	Start func() (tasks, size int)
	// Run performs one task.
	Run func(w *Worker, task int) error
	// StageEnd, unless it is nil, divides the tasks into stages, each of which starts
	// when the one before has ended. It returns the first task after a task's stage.
	StageEnd func(task int) int
}

// Conflict says that a job must wait for an earlier one.
type Conflict struct {
	// Job is the earlier job's position in the plan.
	Job int
	// Over is what one of the two writes and the other reads or writes.
	Over int
}

// Plan is a list of jobs with the conflicts between them. It also remembers how
// long they took, to judge whether waking workers pays.
//
// A Plan is used by one pool at a time, and may be read between runs.
type Plan struct {
	nodes  []node
	busy   time.Duration // summed over workers in this run
	pace   pace          // of busy, by the run
	caller []string      // the labels that the jobs have beside their own
}

type node struct {
	Job
	conflicts  []Conflict
	dependents []int // one entry per conflict that names this job
	labels     context.Context

	// The rest is guarded by the pool's mutex while workers are about.
	pace    pace // by the unit of size
	total   time.Duration
	tickets int64 // drawn since the job started
	progress
}

type progress struct {
	blockers    int
	started     bool
	stalls      bool // a task had to wait for earlier ones
	tasks, size int
	next, left  int // the first unclaimed task; how many are unfinished
}

// NewPlan finds the conflicts between jobs. It records only those with the
// last writer and the readers since, which imply the rest, so the time taken
// is linear in the size of the access sets.
func NewPlan(jobs []Job) *Plan {
	type history struct{ writer, readers []int }
	seen := map[int]history{}
	p := &Plan{nodes: make([]node, len(jobs))}
	for i, job := range jobs {
		n := &p.nodes[i]
		n.Job = job
		writes := distinct(job.Writes)
		for _, key := range distinct(slices.Concat(job.Reads, writes)) {
			h := seen[key]
			earlier := h.writer
			if _, written := slices.BinarySearch(writes, key); !written {
				h.readers = append(h.readers, i)
			} else {
				if len(h.readers) > 0 {
					earlier = h.readers
				}
				h = history{writer: []int{i}}
			}
			seen[key] = h
			for _, other := range earlier {
				n.conflicts = append(n.conflicts, Conflict{other, key})
				p.nodes[other].dependents = append(p.nodes[other].dependents, i)
			}
		}
	}
	p.label(nil)
	return p
}

func distinct(keys []int) []int { return slices.Compact(slices.Sorted(slices.Values(keys))) }

// Conflicts returns the reasons for which a job waits for earlier ones.
func (p *Plan) Conflicts(job int) []Conflict { return slices.Clone(p.nodes[job].conflicts) }

// Time returns the time that workers have spent in a job, over all runs.
func (p *Plan) Time(job int) time.Duration { return p.nodes[job].total }

// claimable returns the end of the tasks that may start along with the first unclaimed one.
func (n *node) claimable() int {
	if n.StageEnd == nil {
		return n.tasks
	}
	return n.StageEnd(n.next)
}

// opensStage reports whether a task must wait for all of the job's tasks before it.
func (n *node) opensStage(task int) bool {
	return n.StageEnd != nil && task > 0 && task < n.tasks && n.StageEnd(task-1) == task
}

// cost estimates the time of all the job's tasks.
func (n *node) cost() time.Duration { return n.pace.of(max(n.size, 1)) }

// measure records that some of the job's tasks took the given time, by a clock of this grain.
func (n *node) measure(tasks int, took, grain time.Duration) {
	n.total += took
	if tasks > 0 {
		n.pace.add(float64(max(n.size, 1))*float64(tasks)/float64(n.tasks), took, grain)
	}
}
