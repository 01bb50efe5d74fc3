package main

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/shoal-ecs/shoal/internal/timeline"
)

const preamble = `%s, %s/%s, %d cores; median of %d rounds
A projection replays recorded times on ideal workers. It is no measurement: it leaves
out memory bandwidth, traffic between caches, and the cost of handing out tasks.

  projected  the recorded work over the time of its replay, for all ticks
  later      the same projection without the first tick, which sizes the buffers
  work       the recorded work over the time of a real run on one worker
  net        projected over work: the projected speedup over that real run
  measured   the real speedup over that run, where this machine has the cores
`

func report(model string, studies []study, o options) string {
	text := fmt.Sprintf("\n%s, %s, %d ticks\n  workers  projected    later     work      net  measured\n", model, o.size, len(studies[0].ticks))
	for _, s := range studies {
		projected, work, measured := project(s.ticks, s.workers), median(s.work), "-"
		if s.measured != nil {
			measured = fmt.Sprintf("%.2f", median(s.measured))
		}
		text += fmt.Sprintf("  %7d  %9.2f  %7.2f  %7.2f  %7.2f  %8s\n",
			s.workers, projected, project(s.ticks[1:], s.workers), work, projected/work, measured)
	}
	if o.jobs {
		for _, s := range studies {
			text += listJobs("the first tick", s.ticks[:1], s.workers) + listJobs("a later tick", s.ticks[1:], s.workers)
		}
	}
	return text
}

func project(ticks []timeline.Log, workers int) float64 {
	log := join(ticks)
	return ratio(log.Work(), log.Replay(workers))
}

// An account sums one job over the ticks. It is a plain value.
type account struct {
	name                string
	projected           time.Duration
	work, serial        time.Duration
	longest             time.Duration // the task
	tasks, draws, waits int
}

func (a *account) add(job timeline.Job, projected time.Duration) {
	a.projected, a.work, a.serial, a.tasks = a.projected+projected, a.work+job.Work(), a.serial+job.Start, a.tasks+len(job.Tasks)
	var longest time.Duration
	for _, t := range job.Tasks {
		longest = max(longest, t.Took)
		a.draws += int(min(t.Draw, 1))
		a.waits += int(min(t.Wait, 1))
	}
	a.longest += longest
}

// accounts returns one for each job, in order. A system has several jobs, which are numbered.
func accounts(ticks []timeline.Log, workers int) (all []account) {
	of := func(name string) *account {
		i := slices.IndexFunc(all, func(a account) bool { return a.name == name })
		if i < 0 {
			i, all = len(all), append(all, account{name: name})
		}
		return &all[i]
	}
	for _, tick := range ticks {
		seen := map[string]int{}
		for _, plan := range tick.Plans {
			of("between plans").add(timeline.Job{Start: plan.Serial}, plan.Serial)
			for i, projected := range plan.Replay(workers) {
				job := plan.Jobs[i]
				seen[job.Name]++
				of(fmt.Sprint(job.Name, " ", seen[job.Name])).add(job, projected)
			}
		}
	}
	return all
}

func listJobs(title string, ticks []timeline.Log, workers int) string {
	var text strings.Builder
	fmt.Fprintf(&text, "\n  Projection of %s on %d workers, in µs; jobs under a hundredth of it are left out\n", title, workers)
	fmt.Fprintf(&text, "  %-18s %9s %9s %8s %8s %7s %6s %6s\n", "job", "projected", "work", "serial", "longest", "tasks", "draws", "waits")
	n, total := len(ticks), join(ticks).Replay(workers)
	micros := func(d time.Duration) float64 { return ratio(d, time.Microsecond) / float64(n) }
	for _, a := range accounts(ticks, workers) {
		if a.projected >= total/100 {
			fmt.Fprintf(&text, "  %-18s %9.0f %9.0f %8.0f %8.0f %7d %6d %6d\n",
				a.name, micros(a.projected), micros(a.work), micros(a.serial), micros(a.longest), a.tasks/n, a.draws/n, a.waits/n)
		}
	}
	return text.String()
}
