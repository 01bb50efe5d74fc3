package viewer

import (
	"fmt"
	"runtime/metrics"
	"slices"
	"time"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/internal/memory"
)

const (
	maxClones = 200
	// leastCounted covers the small allocations that the runtime counts only later.
	leastCounted = 256 << 10
	// leastSpacing is the least work between two clones, and so about what a short rewind replays.
	leastSpacing = 50 * time.Millisecond
)

// DefaultBudget returns the bytes that a session may spend on clones.
func DefaultBudget() int64 { return min(1<<30, memory.Available().Bytes/4) }

// A timeline keeps clones of a run, from which any of its ticks can be replayed. Timing
// decides which, and that cannot show in a replay. It belongs to the session's driver.
type timeline struct {
	budget, bytes int64
	clones        []clone // by tick; the first is never dropped
	spacing, work time.Duration
	tooLarge      bool // the world may not fit, which is worth finding out before copying it
}

// A clone is not changed once made.
type clone struct {
	*shoal.World
	bytes int64
}

func allocated() int64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}

// start keeps the first clone, or says why there can be none.
func (t *timeline) start(w *shoal.World) error {
	t.tooLarge = true
	err := t.keep(w)
	if err == nil && len(t.clones) == 0 {
		err = fmt.Errorf("a copy of this world needs more than the %s set aside for copies; watch a smaller one", memory.Format(float64(t.budget)))
	}
	return err
}

// passed counts a new tick that took so long, and keeps a clone if one is due.
func (t *timeline) passed(w *shoal.World, took time.Duration) error {
	if t.work += took; t.work < t.spacing || len(t.clones) == 0 {
		return nil
	}
	return t.keep(w)
}

func (t *timeline) keep(w *shoal.World) error {
	began := time.Now()
	defer func() { t.work, t.spacing = 0, max(leastSpacing, time.Since(began)*100/cloneShare) }()
	room := t.budget
	if len(t.clones) > 0 {
		room -= t.clones[0].bytes
	}
	if t.tooLarge && w.Stats().Bytes > 2*room { // it counts buffers too, which a clone lacks
		return nil
	}
	// Stats leaves out what values point at. The count of allocations has that, and errs on the high side.
	before := allocated()
	twin, err := w.Clone()
	if err != nil {
		return err
	}
	bytes := allocated() - before + leastCounted
	if t.tooLarge = bytes > room; !t.tooLarge {
		t.clones, t.bytes = append(t.clones, clone{twin, bytes}), t.bytes+bytes
	}
	for t.bytes > t.budget || len(t.clones) > maxClones {
		t.drop(t.leastMissed())
	}
	return nil
}

// leastMissed returns the clone whose loss leaves the shortest gap for its age, so that the recent past stays quickest to reach.
func (t *timeline) leastMissed() (least int) {
	newest := t.clones[len(t.clones)-1].Tick()
	loss := func(i int) float64 {
		gap := t.clones[i+1].Tick() - t.clones[i-1].Tick()
		return float64(gap) / float64(2*newest-t.clones[i].Tick()-t.clones[0].Tick())
	}
	least = 1
	for i := 2; i < len(t.clones)-1; i++ {
		if loss(i) < loss(least) {
			least = i
		}
	}
	return least
}

func (t *timeline) drop(i int) {
	t.bytes -= t.clones[i].bytes
	t.clones = slices.Delete(t.clones, i, i+1)
}

// last returns the latest clone that suits, or else the first. There must be one.
func (t *timeline) last(suits func(*shoal.World) bool) *shoal.World {
	for _, c := range slices.Backward(t.clones) {
		if suits(c.World) {
			return c.World
		}
	}
	return t.clones[0].World
}

func (t *timeline) before(tick uint64) *shoal.World {
	return t.last(func(w *shoal.World) bool { return w.Tick() <= tick })
}

// cut drops the clones after a tick.
func (t *timeline) cut(tick uint64) {
	for len(t.clones) > 1 && t.clones[len(t.clones)-1].Tick() > tick {
		t.drop(len(t.clones) - 1)
	}
}
