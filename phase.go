package shoal

import (
	"runtime"

	"github.com/shoal-ecs/shoal/internal/links"
	"github.com/shoal-ecs/shoal/scheduler"
)

// A phase is the systems between two barriers. It belongs to its schedule's driver.
type phase struct {
	schedule *Schedule
	repeat   *repeat // nil if it runs once in a tick
	systems  []*System
	jobs     []scheduler.Job
	owners   []*System       // of each job
	plan     *scheduler.Plan // nil after a change
	barrier  *scheduler.Plan
	// The steps that parts take after the barrier, each with its system. The plan is nil without any.
	partSteps  *scheduler.Plan
	stepOwners []*System
	removals   []*removalReader // of its systems
	clock      uint64           // the store's, when the phase began
}

func (p *phase) add(sys *System) {
	body := scheduler.Job{Reads: sys.reads, Writes: sys.writes, Start: sys.start, Run: sys.runTask}
	if p.schedule.checking && !sys.exclusive {
		sys.addChecks()
		body.Run = sys.runCheckedTask
	}
	p.addJobs(sys, sys.before...)
	if sys.levels != nil {
		p.addJobs(sys, sys.levelJobs()...)
		body.StageEnd = sys.levels.stageEnd
	}
	sys.phase, sys.place, sys.job = p, len(p.systems), len(p.jobs)
	p.addJobs(sys, body)
	p.addJobs(sys, sys.after...)
	p.removals = append(p.removals, sys.removals...)
	p.systems, p.plan = append(p.systems, sys), nil
}

func (p *phase) addJobs(sys *System, jobs ...scheduler.Job) {
	for _, job := range jobs {
		job.Name = sys.name
		if p.schedule.checking {
			job = sys.inTurn(job)
		}
		p.jobs, p.owners = append(p.jobs, job), append(p.owners, sys)
	}
}

// compile makes the phase's plans, if need be.
func (p *phase) compile() {
	if p.plan != nil {
		return
	}
	p.plan, p.barrier = scheduler.NewPlan(p.jobs), p.schedule.barrierPlan()
	var steps []scheduler.Job
	p.stepOwners = nil
	for _, sys := range p.systems {
		for _, job := range sys.atBarrier {
			steps, p.stepOwners = append(steps, job), append(p.stepOwners, sys)
		}
	}
	if len(steps) > 0 {
		p.partSteps = scheduler.NewPlan(steps)
	}
}

const barrierJobs = 3

// barrierPlan returns the jobs that apply the journal, one after another.
func (s *Schedule) barrierPlan() *scheduler.Plan {
	w, recorders := s.world, s.journal.recorders
	var shards []int
	jobs := [barrierJobs]scheduler.Job{{
		Start: func() (tasks, size int) {
			for _, r := range recorders {
				size += len(r.copies)
			}
			return min(size, 1) * len(recorders), size
		},
		Run: func(_ *scheduler.Worker, task int) error {
			recorders[task].fillCopies(w)
			return nil
		},
	}, {
		Start: func() (tasks, size int) {
			if s.beforeApply != nil {
				s.beforeApply()
			}
			shards, size = w.prepare(&s.journal)
			return len(shards), size
		},
		Run: func(worker *scheduler.Worker, task int) error {
			recorders[worker.Index()].applyShard(w, shards[task])
			return nil
		},
	}, {
		Start: s.startConclusion,
		Run: func(_ *scheduler.Worker, member int) error {
			if crew := &recorders[0].linker.Crew; member > 0 {
				crew.Help(member)
			} else {
				s.conclude(crew.Close)
			}
			return nil
		},
	}}
	for i := range jobs {
		jobs[i].Name, jobs[i].Writes = "barrier", []int{keyTurn}
	}
	return scheduler.NewPlan(jobs[:])
}

// startConclusion concludes the barrier, unless there may be links or cascades to
// share. Then it has a task for each member of the linker's crew. Tasks are taken in
// order, so the leader has begun before any helper waits for it.
func (s *Schedule) startConclusion() (tasks, size int) {
	w, j := s.world, &s.journal
	if len(w.relations.all) > 0 && len(j.recorders) > 1 {
		if owing, admitted := j.owing(), j.admitted(); owing > 0 || admitted >= links.Wide {
			w.mu.Lock()
			defer w.mu.Unlock()
			w.linker(j).Crew.Open()
			return min(len(j.recorders), runtime.GOMAXPROCS(0)), owing + admitted
		}
	}
	s.conclude(func() {})
	return 0, 0
}

// conclude runs in a job so that a panic in the user's code becomes Run's error.
// It calls dismiss before the observers, or on a panic.
func (s *Schedule) conclude(dismiss func()) {
	w := s.world
	func() {
		defer dismiss()
		w.mu.Lock()
		defer w.mu.Unlock()
		w.conclude(&s.journal)
	}()
	if w.observers.callbacks.owed.Load() {
		err := w.whileAllowed(func() error {
			w.deliver()
			return nil
		})
		if err != nil {
			panic(err)
		}
	}
}
