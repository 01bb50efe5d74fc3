// Package timeline holds the times of a run's tasks, waits and serial steps, and
// replays them on any number of ideal workers. Its types are plain data.
package timeline

import (
	"context"
	"errors"
	"slices"
	"time"
)

// Log is the plans of a run, in order. The scheduler appends to it during a Run.
type Log struct{ Plans []Plan }

// Plan is the jobs between two points at which all workers meet.
type Plan struct {
	// Serial is the time since the plan before, which is one worker's.
	Serial time.Duration
	Jobs   []Job
}

// Job is a serial start, and then tasks that may run side by side.
type Job struct {
	Name string
	// After has the earlier jobs that must end before this one starts.
	After []int
	Start time.Duration
	Tasks []Task
}

// Task is the time of a task that was never held up.
type Task struct {
	Took time.Duration
	// Draw and Wait are how far into that time it called the worker's methods of
	// those names, or 0 if it did not.
	Draw, Wait time.Duration
	// OpensStage says that neither it nor a later task starts before the earlier ones have ended.
	OpensStage bool
}

type key struct{}

// Into returns a context whose Runs are recorded in log. They use one core, whatever their workers.
func Into(ctx context.Context, log *Log) context.Context { return context.WithValue(ctx, key{}, log) }

// From returns the log that was given to [Into], or nil.
func From(ctx context.Context) *Log {
	log, _ := ctx.Value(key{}).(*Log)
	return log
}

// Work returns the time that one worker takes.
func (l Log) Work() (total time.Duration) {
	for _, p := range l.Plans {
		total += p.Serial
		for _, j := range p.Jobs {
			total += j.Work()
		}
	}
	return total
}

// Work returns the time that one worker takes.
func (j Job) Work() time.Duration {
	total := j.Start
	for _, t := range j.Tasks {
		total += t.Took
	}
	return total
}

// Median returns a log with the median of each time, from recordings of the same
// run. In any one of them an interrupt makes some task or other look far too long,
// and on many workers all the rest would wait for it.
func Median(logs []Log) (Log, error) {
	for _, l := range logs[1:] {
		if !slices.EqualFunc(l.Plans, logs[0].Plans, samePlan) {
			return Log{}, errors.New("the recordings have different tasks; record the same run each time")
		}
	}
	times := make([]time.Duration, len(logs))
	median := func(of func(Log) time.Duration) time.Duration {
		for i, l := range logs {
			times[i] = of(l)
		}
		slices.Sort(times)
		return times[(len(times)-1)/2]
	}
	plans := slices.Clone(logs[0].Plans)
	for p := range plans {
		jobs := slices.Clone(plans[p].Jobs)
		plans[p] = Plan{median(func(l Log) time.Duration { return l.Plans[p].Serial }), jobs}
		for j := range jobs {
			tasks := make([]Task, len(jobs[j].Tasks))
			jobs[j].Start, jobs[j].Tasks = median(func(l Log) time.Duration { return l.Plans[p].Jobs[j].Start }), tasks
			for t := range tasks {
				tasks[t] = Task{
					Took: median(func(l Log) time.Duration { return l.Plans[p].Jobs[j].Tasks[t].Took }),
					Draw: median(func(l Log) time.Duration { return l.Plans[p].Jobs[j].Tasks[t].Draw }),
					Wait: median(func(l Log) time.Duration { return l.Plans[p].Jobs[j].Tasks[t].Wait }),

					OpensStage: logs[0].Plans[p].Jobs[j].Tasks[t].OpensStage,
				}
			}
		}
	}
	return Log{plans}, nil
}

func samePlan(a, b Plan) bool {
	return slices.EqualFunc(a.Jobs, b.Jobs, func(a, b Job) bool { return a.Name == b.Name && len(a.Tasks) == len(b.Tasks) })
}
