package scheduler

import (
	"time"

	"github.com/shoal-ecs/shoal/internal/timeline"
)

// A recording times a Run for a [timeline.Log]. It belongs to the pool's driver.
//
// The driver runs every task itself, so that none is slowed by a wait or by a lack
// of cores. But it plays the workers in turn, with the batches that they would
// claim, so their buffers fill and cost as they would on so many cores.
type recording struct {
	log   *timeline.Log
	since time.Duration // when the task, or the serial step, began
	task  timeline.Task // so far
	turn  int           // the worker with the next batch
}

// split returns the time since the last call.
func (p *Pool) split() time.Duration {
	r, now := &p.recording, p.now()
	took := now - r.since
	r.since = now
	return took
}

// record is Do for a recording.
func (p *Pool) record(plan *Plan) {
	r := &p.recording
	entry := timeline.Plan{Serial: p.split(), Jobs: make([]timeline.Job, len(plan.nodes))}
	p.cores = len(p.workers)
	for i := 0; i < len(plan.nodes) && p.failure == nil; i++ {
		p.recordJob(&plan.nodes[i], i, &entry.Jobs[i])
	}
	r.log.Plans = append(r.log.Plans, entry)
	p.split() // keeping the log is no part of the run
}

func (p *Pool) recordJob(n *node, number int, job *timeline.Job) {
	r := &p.recording
	job.Name = n.Name
	for _, c := range n.conflicts {
		job.After = append(job.After, c.Job)
	}
	w := p.workers[0]
	w.batch, n.progress = batch{node: n, job: number, from: starting}, progress{}
	p.split()
	if !w.attempt() {
		return
	}
	job.Start = p.split()
	job.Tasks = make([]timeline.Task, n.tasks)
	n.measure(0, job.Start, p.grain)
	run := n.Run
	defer func() { n.Run = run }()
	n.Run = func(w *Worker, task int) error {
		r.task, r.since = timeline.Task{OpensStage: n.opensStage(task)}, p.now()
		err := run(w, task)
		r.task.Took = p.split()
		job.Tasks[task] = r.task
		return err
	}
	for n.next < n.tasks {
		w, r.turn = p.workers[r.turn], (r.turn+1)%len(p.workers)
		w.batch = batch{node: n, job: number, from: n.next, to: n.next + p.batchSize(n)}
		began := p.now()
		if n.next = w.to; !w.attempt() {
			return
		}
		n.measure(w.to-w.from, p.now()-began, p.grain)
	}
}

// noteStall records, in at, how far into its time a task would stall.
func (w *Worker) noteStall(at *time.Duration) {
	if r := &w.pool.recording; r.log != nil && *at == 0 {
		w.node.stalls, *at = true, max(w.pool.now()-r.since, 1)
	}
}

// endRecording logs the serial step after the last plan.
func (p *Pool) endRecording() {
	if r := &p.recording; r.log != nil {
		r.log.Plans = append(r.log.Plans, timeline.Plan{Serial: p.split()})
		r.log = nil
	}
}
