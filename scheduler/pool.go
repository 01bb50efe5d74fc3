package scheduler

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"time"

	"go.uber.org/atomic"
	"golang.org/x/sync/errgroup"

	"github.com/shoal-ecs/shoal/internal/goroutine"
	"github.com/shoal-ecs/shoal/internal/timeline"
)

// dispatchCost is about what it costs to pass one job between workers.
const dispatchCost = time.Microsecond

// Pool is a set of workers. Their goroutines live for one [Pool.Run], and only
// start when there is work for them.
//
// One goroutine at a time may call Run.
type Pool struct {
	workers []*Worker // workers[0] is the driver
	clock

	drive     func() error
	launch    func() // p.runDriver, bound once so that Run does not allocate
	driving   sync.WaitGroup
	result    error
	returned  bool
	helpers   errgroup.Group
	governor  governor
	labels    callerLabels
	recording recording
	paused    time.Duration // when the host last had its turn; see yield

	news atomic.Uint32 // changes whenever an idle worker should look again

	mu       sync.Mutex // guards all that follows, once helpers have started
	cores    int        // 0 until a plan is shared in this Run
	plan     *Plan      // nil unless a plan is being shared
	ready    []uint64   // the jobs with something to claim, as a bit set
	frontier int        // the first unfinished job
	holders  int        // workers that hold a batch
	failure  *Failure
	stopping bool
	started  int       // helpers with a goroutine
	parked   []*Worker // idle and asleep, the most recent last
	stalled  []*Worker // inside Worker.Wait or Worker.Draw
	spinning int
	waking   int // woken or started, but not yet running
}

// NewPool returns a pool of the given number of workers, at least 1.
func NewPool(workers int) *Pool { return newPool(workers, systemClock()) }

func newPool(workers int, c clock) *Pool {
	p := &Pool{workers: make([]*Worker, max(workers, 1)), clock: c}
	p.launch, p.governor.grain = p.runDriver, c.grain
	for i := range p.workers {
		p.workers[i] = &Worker{pool: p, index: i, wake: sync.Cond{L: &p.mu}}
	}
	return p
}

// Run calls drive, which runs plans through [Pool.Do], and returns its error
// once every worker has stopped. If a task calls [runtime.Goexit], drive may
// never return; Run then returns the plan's [*Failure].
//
// The driver gets a goroutine of its own. It runs tasks too, and on the
// caller's goroutine a Goexit could not be turned into an error.
func (p *Pool) Run(drive func() error) error { return p.RunContext(context.Background(), drive) }

// RunContext is [Pool.Run] with the profiler labels of ctx on every job. Ending
// early, if ctx does, is up to drive.
func (p *Pool) RunContext(ctx context.Context, drive func() error) error {
	p.labels.adopt(ctx)
	p.recording.log = timeline.From(ctx)
	p.drive, p.result, p.returned, p.failure, p.cores = drive, nil, false, nil, 0
	p.driving.Add(1)
	go p.launch()
	p.driving.Wait()
	p.stopHelpers()
	if !p.returned && p.failure != nil {
		return p.failure
	}
	return p.result
}

func (p *Pool) runDriver() {
	defer p.driving.Done()
	defer unlabel()
	growStack()
	p.workers[0].runner.Take()
	defer p.workers[0].runner.Leave()
	if p.recording.log != nil {
		p.split()
		defer p.endRecording()
	}
	p.result = p.drive()
	p.returned = true
}

// growStack makes a new goroutine's stack grow now. Growing moves every frame,
// which inside a task would cost as much as a whole small tick.
//
//go:noinline
func growStack() {
	var frame [4 << 10]byte
	runtime.KeepAlive(&frame)
}

// HasCaller reports whether the caller is one of the pool's goroutines, and so must
// not wait for it. It is safe from any goroutine at any time, and takes microseconds.
func (p *Pool) HasCaller() bool {
	id := goroutine.Current()
	return slices.ContainsFunc(p.workers, func(w *Worker) bool { return w.runner.Is(id) })
}

func (p *Pool) stopHelpers() {
	if p.started == 0 {
		return
	}
	p.mu.Lock()
	p.stopping = true
	p.news.Inc()
	for len(p.parked) > 0 {
		p.unpark(p.parked[0])
	}
	p.mu.Unlock()
	_ = p.helpers.Wait() // helpers report through p.failure, to keep the fixed order
	p.stopping, p.started = false, 0
}

// Do runs a plan and returns when all its tasks have ended, so it is a barrier.
// Only the function passed to [Pool.Run] may call it, and not after it failed.
//
// If tasks fail, every task before the first such one in the fixed order still
// completes, and the result is the [*Failure] of that one.
func (p *Pool) Do(plan *Plan) error {
	if !slices.Equal(plan.caller, p.labels.pairs) {
		plan.label(p.labels.pairs)
	}
	if p.recording.log != nil {
		p.record(plan)
	} else {
		p.perform(plan)
	}
	if p.failure != nil {
		return p.failure
	}
	return nil
}

// perform runs a plan on as many workers as pay.
func (p *Pool) perform(plan *Plan) {
	shared := len(p.workers) > 1
	crowd := p.governor.worthSharing() + dispatchCost*time.Duration(len(plan.nodes))
	sideBySide := len(plan.nodes) > 1 && plan.pace.of(1) > crowd
	plan.busy = 0
	began := p.now()
	if shared && sideBySide {
		p.share(plan, 0, false)
	} else {
		p.inline(plan, shared, began)
	}
	p.governor.took += p.now() - began
	plan.pace.add(1, plan.busy, p.grain)
}

// inline runs jobs on the driver alone, until it meets one worth sharing.
func (p *Pool) inline(plan *Plan, mayShare bool, began time.Duration) {
	w := p.workers[0]
	for i := range plan.nodes {
		n := &plan.nodes[i]
		w.batch = batch{node: n, job: i, from: starting}
		if !w.attempt() {
			return
		}
		if mayShare && n.tasks > 1 && n.cost() > p.governor.worthSharing() {
			p.share(plan, i, true)
			return
		}
		w.from, w.to = 0, n.tasks
		if !w.attempt() {
			return
		}
		now := p.now()
		n.measure(n.tasks, now-began, p.grain)
		plan.busy += now - began
		began = now
	}
}

// share runs the jobs from first on with all workers.
func (p *Pool) share(plan *Plan, first int, firstStarted bool) {
	p.mu.Lock()
	if p.cores == 0 {
		p.cores = min(runtime.GOMAXPROCS(0), len(p.workers))
	}
	p.publish(plan, first, firstStarted)
	p.mu.Unlock()
	p.workers[0].work()
}
