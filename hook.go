package shoal

import (
	"slices"

	"github.com/shoal-ecs/shoal/scheduler"
)

// hooks are the work that the kit adds round a system's body. They are
// immutable after the set-up.
type hooks struct {
	accepted      []func()                // called once the schedule has taken the system
	before, after []scheduler.Job         // run in every tick; see ifRan
	starts        []func()                // called before the first task
	warmUps       []func([]Entity) uint32 // called before each chunk, to fill the cache
	trims         []func()                // give the memory of buffers back
	buffers       map[*holding]any        // see writerOf
	retried       []*holding
}

func (sys *System) readHolding(h *holding) {
	sys.mustSetUp()
	sys.world.mustOwn(h.world, h.kind)
	sys.reads, sys.seen = append(sys.reads, h.key), append(sys.seen, h)
}

func (sys *System) writeHolding(h *holding) {
	sys.mustSetUp()
	sys.world.mustOwn(h.world, h.kind)
	sys.writes = append(sys.writes, h.key)
}

// writerOf declares that sys writes h, and returns the buffer that its tasks
// fill for that. It calls hook once per system, to add the steps that use it.
func writerOf[B any](sys *System, h *holding, hook func(*B)) *B {
	sys.writeHolding(h)
	if buffer, ok := sys.buffers[h].(*B); ok {
		return buffer
	}
	buffer := new(B)
	if sys.buffers == nil {
		sys.buffers = map[*holding]any{}
	}
	sys.buffers[h] = buffer
	sys.trims = append(sys.trims, func() {
		var empty B
		*buffer = empty
	})
	hook(buffer)
	return buffer
}

// step returns a job that works on h alone, to go before or after a body.
func step(h *holding, start func() (tasks, size int), run func(w *scheduler.Worker, task int)) scheduler.Job {
	return scheduler.Job{Writes: []int{h.key}, Start: start, Run: func(w *scheduler.Worker, task int) error {
		run(w, task)
		return nil
	}}
}

// serialStep is a step that is not worth splitting.
func serialStep(h *holding, run func()) scheduler.Job {
	return scheduler.Job{Writes: []int{h.key}, Start: func() (tasks, size int) {
		run()
		return 0, 0
	}}
}

func (sys *System) hasSeen(h *holding) bool    { return slices.Contains(sys.seen, h) }
func (sys *System) hasWritten(h *holding) bool { return slices.Contains(sys.writes, h.key) }
