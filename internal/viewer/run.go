package viewer

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"time"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/internal/picture"
)

// A run is a subject with its past. It belongs to the session's driver.
type run struct {
	*Subject
	id         string
	everything *shoal.Query
	timeline   timeline
	series     series

	first, frontier uint64 // the earliest and the latest tick reached
	frontierSum     uint64 // of the world at the frontier, if it has been left; else 0
	failure         string // of the tick after the frontier
	broken          bool   // the world holds part of a failed tick
	notices         []string

	sample *Sample
	frame  *Frame
}

// A Frame is the picture of one tick. It is immutable.
type Frame struct {
	*picture.Scene
	Tick uint64
}

func newRun(subject *Subject, budget int64) *run {
	tick := subject.World.Tick()
	r := &run{Subject: subject, id: rand.Text(), everything: subject.World.Query(), first: tick, frontier: tick}
	r.timeline.budget = budget
	if r.Measure == nil {
		r.Measure = func() map[string]float64 { return map[string]float64{"entities": float64(r.World.Len())} }
	}
	if err := r.timeline.start(r.World); err != nil {
		r.notice("This run cannot be rewound: %v", err)
	}
	return r
}

func (r *run) notice(format string, args ...any) {
	const most = 8
	if text := fmt.Sprintf(format, args...); !slices.Contains(r.notices, text) && len(r.notices) < most {
		r.notices = append(r.notices, text)
	}
}

func (r *run) tick() uint64    { return r.World.Tick() }
func (r *run) canRewind() bool { return len(r.timeline.clones) > 0 }

// standsAt reports whether the world is that of a tick, as nearly as it can be.
func (r *run) standsAt(tick uint64) bool { return r.tick() == tick && (!r.broken || !r.canRewind()) }

// atEnd reports whether there is no tick after this one.
func (r *run) atEnd() bool { return r.tick() >= r.frontier && (r.Stopped || r.failure != "") }

// advance runs a tick, for the first time or again.
func (r *run) advance(ctx context.Context) {
	from, began := r.tick(), time.Now()
	err := r.Schedule.Run(context.WithoutCancel(ctx), 1)
	took := time.Since(began)
	switch tick := r.tick(); {
	case err != nil: // a check may fail after the tick has been counted
		r.failure, r.broken, r.frontier, r.frontierSum, r.Stopped = err.Error(), true, from, 0, false
		r.timeline.cut(from)
		r.series.keep(func(s *Sample) bool { return s.Tick <= from })
	case tick > r.frontier:
		r.frontier, r.frontierSum, r.Stopped = tick, 0, r.Schedule.Stopped()
		if err := r.timeline.passed(r.World, took); err != nil {
			r.notice("Rewinding will be slow, since the world can no longer be copied: %v", err)
		}
	case tick == r.frontier:
		r.checkReplay(r.frontierSum)
	default:
		if kept := r.timeline.before(tick); kept.Tick() == tick {
			r.checkReplay(sumOf(kept))
		}
	}
}

// sumOf returns 0 for a world that has no checksum.
func sumOf(w *shoal.World) uint64 {
	sum, _ := w.Checksum()
	return sum
}

func (r *run) checkReplay(want uint64) {
	if want != 0 && want != sumOf(r.World) {
		r.notice("A replay differs from the first run, so the past shown here may be wrong. The model probably keeps " +
			"state outside its world, such as in a variable that a system captures; verify -replay names the place.")
	}
}

// restore goes to one of the timeline's clones. If that fails, so does all rewinding.
func (r *run) restore(kept *shoal.World) {
	if r.tick() == r.frontier && !r.broken && r.frontierSum == 0 {
		r.frontierSum = sumOf(r.World)
	}
	if err := r.World.Restore(kept); err != nil {
		r.notice("This run cannot be rewound: %v", err)
		r.timeline, r.frontier, r.frontierSum = timeline{}, r.tick(), 0
	}
	r.broken = false
}

// approach takes one step towards a goal, and reports whether there was one to take.
func (r *run) approach(ctx context.Context, goal uint64) bool {
	if r.canRewind() {
		if kept := r.timeline.before(goal); r.broken || r.tick() > max(goal, r.first) || kept.Tick() > r.tick()+1 {
			r.restore(kept)
			return true
		}
	}
	if r.tick() >= goal || r.atEnd() {
		return false
	}
	r.advance(ctx)
	return true
}

// guard calls the model's code, whose panic should not cost the user the run.
func guard(f func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	return f()
}

func (r *run) needsSample() bool { return r.sample == nil || r.sample.Tick != r.tick() }
func (r *run) needsFrame() bool  { return r.Draw != nil && (r.frame == nil || r.frame.Tick != r.tick()) }

func (r *run) measure() {
	var metrics map[string]float64
	if err := guard(func() error { metrics = r.Measure(); return nil }); err != nil {
		r.notice("The model's Metrics failed: %v", err)
	}
	r.sample = newSample(r.tick(), metrics)
	r.series.add(r.sample)
}

func (r *run) draw() {
	frame := &Frame{Tick: r.tick()}
	if err := guard(func() (err error) { frame.Scene, err = picture.Record(r.Draw); return err }); err != nil {
		r.notice("The model's Draw failed: %v", err)
	} else if frame.Cut {
		r.notice("The picture shows only its first %d shapes.", picture.MaxShapes)
	}
	r.frame = frame
}
