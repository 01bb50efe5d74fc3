package shoal

import (
	"fmt"
	"math"

	"github.com/shoal-ecs/shoal/internal/buffer"
	"github.com/shoal-ecs/shoal/internal/space"
	"github.com/shoal-ecs/shoal/internal/step"
)

// Survey computes a result of type R for each point of a [Neighbours], from the points near it. One
// system has [Survey.EachPoint] or [Survey.EachPair] as its body, and other systems read the
// results by entity. The results last until that system runs again.
//
// A survey visits the points in the order in which they lie in space, so it is faster than calling
// [NeighboursReader.Near] for each entity. Each point must have an entity of its own, or the system
// fails.
//
// A Survey is an immutable value, safe to copy and to share.
type Survey[R, P any] struct {
	part  *Part
	state *surveyState[R]
	of    Neighbours[P]
}

type surveyState[R any] struct {
	Of      string
	Results space.Results[R]
	Pairs   space.Pairs
}

// surveyDefinition is immutable.
type surveyDefinition[R any] struct{ of string }

func (surveyDefinition[R]) keeping() keeping            { return savedOnly }
func (d surveyDefinition[R]) NewState() *surveyState[R] { return &surveyState[R]{Of: d.of} }

func (d surveyDefinition[R]) Validate(s *surveyState[R], _ func(Entity) bool) error {
	if s.Of != d.of {
		return fmt.Errorf("was of the neighbours %q and is now of %q; define it as it was", s.Of, d.of)
	}
	return wellFormed(s.Pairs.Valid() && s.Results.Valid())
}

func (surveyDefinition[R]) Trim(s *surveyState[R]) {
	s.Results.Trim()
	s.Pairs.Trim()
}

// SurveyPoint is a point, as it was put, with its result so far. A visit function may use it only
// during the call, and may change only the Result.
type SurveyPoint[R, P any] struct {
	Payload P
	At      Vec
	Entity  Entity
	// Result starts as the zero value.
	Result R
}

// NewSurvey returns w's survey with this name, over the points of the given [Neighbours]. A new one
// has no results.
func NewSurvey[R, P any](w *World, name string, of Neighbours[P]) Survey[R, P] {
	of.part.mustBeOf(w)
	id := partID{kind: "survey", name: name}
	p, state := NewPart(w, id.kind, name, surveyDefinition[R]{of.part.name})
	if state.Of != of.part.name {
		panic(fmt.Sprintf("shoal: the world has the %v of other neighbours; give this one its own name", id))
	}
	return Survey[R, P]{p, state, of}
}

// EachPoint gives the system a body that calls visit for each point, in parallel, with the points
// that [NeighboursReader.Near] would find from that point.
func (s Survey[R, P]) EachPoint(sys *System, visit func(t *Task, p *SurveyPoint[R, P], others []Neighbour[P])) {
	type scratch struct {
		point    SurveyPoint[R, P]
		searcher space.Searcher[P]
	}
	u := s.part.Use(sys)
	index, results, scratches := &s.of.state.sorted, &s.state.Results, perWorker[scratch](u)
	s.write(sys, func(t *Task, from, to int) error {
		own, points := &scratches[u.Worker(t).Index()], index.Points()
		// The results go in the order of putting, in which they are likely to be
		// collected. The cache misses of that cost least here, amid other work.
		// That order is not saved, so it serves only in the tick of the putting.
		ranks, fresh := index.Ranks()[:to], s.of.state.filled
		for i := from; i < to; i++ {
			place := i
			if fresh {
				if place = int(ranks[i]); (i-from)%64 == 0 {
					results.Expect(ranks[i:min(i+64, to)])
				}
			}
			p, result := &points[i], &results.Items[place]
			own.point.reset(p)
			visit(t, &own.point, space.Around[Neighbour[P]](&own.searcher, index, from, i, to))
			result.Value, result.Entity = own.point.Result, p.Entity
		}
		return nil
	})
	s.collect(u, func() { results.Begin(len(index.Points())) }, results.Steps(u.Workers())...)
}

func (p *SurveyPoint[R, P]) reset(to *space.Point[P]) {
	var zero R
	p.Payload, p.At, p.Entity, p.Result = to.Payload, Vec(to.At), to.Entity, zero
}

// pairChunk is large enough that a task has several pairs for each point that it
// shares with other tasks.
const pairChunk = 1024

// EachPair gives the system a body that calls visit once for each pair of points within the radius,
// in parallel. Either point of a pair may be passed as a. The offset is the shortest vector from a
// to b, and squared is the square of its length.
//
// Each task has its own Result for a point, for visit to add to. The results of several tasks are
// then combined with add, in a fixed order. Adding a zero R must change nothing.
//
// The survey lists the pairs within the radius plus skin. It reuses the lists until a point moves
// by half the skin, is added or is removed. Any skin from 0 up finds the same pairs; about a tenth
// of the radius suits points that move slowly.
func (s Survey[R, P]) EachPair(sys *System, skin float64,
	visit func(t *Task, a, b *SurveyPoint[R, P], offset Vec, squared float64), add func(a, b R) R,
) {
	u := s.part.Use(sys)
	if !(skin >= 0) || math.IsInf(skin, 0) {
		u.refuse("has a skin of %v; give a finite number from 0 up", skin)
	}
	index, results, pairs := &s.of.state.sorted, &s.state.Results, &s.state.Pairs
	workers, scratches := u.Workers(), perWorker[pairVisitor[SurveyPoint[R, P]]](u)
	shares := BufferOf(u, func(*space.Shares[R]) {})
	s.write(sys, func(t *Task, from, to int) error {
		own, points := &scratches[u.Worker(t).Index()], index.Points()
		task, _ := t.position()
		indices := space.Open(&own.walker, pairs, index, task, from, to)
		own.visit, own.members = visit, buffer.Resize(own.members, len(indices))
		members := own.members
		for i, at := range indices {
			members[i].reset(&points[at])
		}
		for i := range to - from {
			for listed := own.walker.Listed(i); len(listed) > 0; listed = listed[min(len(listed), space.BatchSize):] {
				own.visitPairs(t, &members[i], own.walker.Measure(i, listed))
			}
		}
		for i, at := range indices {
			if i < to-from {
				results.Items[at] = space.Result[R]{Value: members[i].Result, Entity: points[at].Entity}
			} else {
				shares.Put(u.Worker(t).Index(), task, at, members[i].Result)
			}
		}
		return nil
	})
	u.preferChunkSize(pairChunk)
	u.dependsOn(s.of.part.Use(sys))
	u.Before(step.Serial(s.of.ensure()))
	u.Before(space.PairSteps(pairs, workers, s.of.metric(), skin, index)...)
	s.collect(u, func() {
		space.BeginPairs(pairs, u.tasks(), results)
		shares.Begin(workers)
	}, shares.Step(results, add))
}

// collect has begin called before the body, and steps after it. The results are
// written in place, so a failure in between leaves none.
func (s Survey[R, P]) collect(u *Use, begin func(), steps ...step.Step) {
	var unfinished bool
	u.OnStart(func() {
		unfinished = true
		begin()
	})
	u.After(append(steps, step.Serial(func() { unfinished = false }))...)
	u.OnEnd(func(bool) {
		if unfinished {
			unfinished, s.state.Results = false, space.Results[R]{}
		}
	})
}

// A pairVisitor is a worker's scratch space for [Survey.EachPair].
type pairVisitor[T any] struct {
	visit   func(t *Task, a, b *T, offset Vec, squared float64)
	members []T
	walker  space.Walker
}

// visitPairs is apart because a loop has to reload its variables after each call.
//
//go:noinline
func (v *pairVisitor[T]) visitPairs(t *Task, a *T, n int) {
	for k := range min(n, space.BatchSize) {
		b := &v.walker.Batch
		v.visit(t, a, &v.members[b.Member[k]], Vec{b.X[k], b.Y[k], b.Z[k]}, b.Squared[k])
	}
}

// write gives the system a body that ranges over the points, and replaces the results.
func (s Survey[R, P]) write(sys *System, body func(t *Task, from, to int) error) {
	s.of.part.Use(sys).Read().OnStart(s.of.ensure())
	mustNotDoBoth(s.part.Use(sys).fills(true, func() int { return len(s.state.Results.Items) }))
	sys.Range(func() int { return len(s.of.state.Index.Items) }, body)
}

func mustNotDoBoth(u *Use) {
	if u.reads && u.writes {
		u.refuse("reads the %v while it replaces the results; read them in another system, and put them in the payloads", u.part)
	}
}

// Read declares that the system reads the results.
func (s Survey[R, P]) Read(sys *System) SurveyReader[R] {
	u := s.part.Use(sys).Read()
	mustNotDoBoth(u)
	// This comes before the conditions, which may read too. It counts as a write, or no reader would wait for it.
	type readers struct{ any bool }
	if earlier := sharedOf[readers](u); !earlier.any {
		u.onAccept(func() { earlier.any = true })
		u.Before(step.Serial(s.state.Results.Ensure))
	}
	u.onEarlyRead(s.state.Results.Ensure)
	return SurveyReader[R]{u, &s.state.Results}
}

// SurveyReader gives the results of a [Survey]. It is an immutable value, for use only in the body
// of the system that obtained it.
type SurveyReader[R any] struct {
	use     *Use
	results *space.Results[R]
}

// For returns the result for e's point, and whether it had one.
func (r SurveyReader[R]) For(e Entity) (result R, ok bool) {
	r.use.MustHold()
	if found := r.results.For(e); found != nil {
		return *found, true
	}
	return result, false
}
