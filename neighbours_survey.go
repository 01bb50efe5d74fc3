package shoal

import (
	"fmt"
	"math"

	"github.com/shoal-ecs/shoal/internal/space"
)

// Survey works out a result of type R for each point of a [Neighbours], from the
// points near it. One system has [Survey.EachPoint] or [Survey.EachPair] as its
// body, and others collect the results by entity. They last until it runs again.
//
// It takes the points in the order in which they lie in space, so it is faster
// than calling [NeighboursReader.Near] for each entity. Each point must have an
// entity of its own, or the system fails.
//
// A Survey is an immutable value, safe to copy and to share.
type Survey[R, P any] struct {
	holding *holding
	state   *surveyState[R]
	of      Neighbours[P]
}

type surveyState[R any] struct {
	Of      string
	Results space.Results[R]
	Pairs   space.Pairs
}

func (s *surveyState[R]) trim() {
	s.Results.Trim()
	s.Pairs.Trim()
}

// SurveyPoint is a point, as it was put, with its result so far. It is lent to a
// function for one call, which may change only the Result.
type SurveyPoint[R, P any] struct {
	Payload P
	At      Vec
	Entity  Entity
	// Result starts as the zero value.
	Result R
}

// NewSurvey returns w's survey with this name, of these neighbours. A new one has no results.
func NewSurvey[R, P any](w *World, name string, of Neighbours[P]) Survey[R, P] {
	w.mustOwn(of.holding.world, of.holding.kind)
	id := holdingID{kind: "survey", name: name}
	h, state := hold(w, id, derived, func(s *surveyState[R]) { s.Of = of.holding.name })
	if state.Of != of.holding.name {
		panic(fmt.Sprintf("shoal: the world has the %v of other neighbours; give this one its own name", id))
	}
	return Survey[R, P]{h, state, of}
}

// EachPoint gives the system a body that calls visit for each point, in parallel,
// with what [NeighboursReader.Near] would find from there.
func (s Survey[R, P]) EachPoint(sys *System, visit func(t *Task, p *SurveyPoint[R, P], others []Neighbour[P])) {
	type scratch struct {
		point    SurveyPoint[R, P]
		searcher space.Searcher[P]
	}
	index, results, scratches := &s.of.state.sorted, &s.state.Results, perWorker[scratch](sys)
	s.write(sys, func(t *Task, from, to int) error {
		own, points := &scratches[t.worker.Index()], index.Points()
		// The results go in the order of putting, in which they are likely to be
		// collected. The cache misses of that cost least here, amid other work.
		ranks := index.Ranks()[:to]
		for i := from; i < to; i++ {
			if (i-from)%64 == 0 {
				results.Expect(ranks[i:min(i+64, to)])
			}
			p, result := &points[i], &results.Items[ranks[i]]
			own.point.reset(p)
			visit(t, &own.point, space.Around[Neighbour[P]](&own.searcher, index, from, i, to))
			result.Value, result.Entity = own.point.Result, p.Entity
		}
		return nil
	})
	sys.starts = append(sys.starts, func() { results.Begin(len(index.Points())) })
	sys.stepsAfter(s.holding, results.Steps(sys.schedule.workers)...)
}

func (p *SurveyPoint[R, P]) reset(to *space.Point[P]) {
	var zero R
	p.Payload, p.At, p.Entity, p.Result = to.Payload, Vec(to.At), to.Entity, zero
}

// pairChunk is large enough that a task has several pairs for each point that it
// shares with other tasks.
const pairChunk = 1024

// EachPair gives the system a body that calls visit once for each pair of points
// within the radius, in parallel. Either may be a. The offset is the shortest way
// from a to b, and squared is the square of its length.
//
// Each task has its own Result for a point, for visit to add to. Those of several
// tasks are then combined with add, in a fixed order. Adding a zero R must change nothing.
//
// The pairs within the radius plus skin are listed, and the lists are kept until
// a point has moved half the skin, come or gone. Any skin from 0 up finds the same
// pairs; about a tenth of the radius suits points that move slowly.
func (s Survey[R, P]) EachPair(sys *System, skin float64,
	visit func(t *Task, a, b *SurveyPoint[R, P], offset Vec, squared float64), add func(a, b R) R,
) {
	if !(skin >= 0) || math.IsInf(skin, 0) {
		sys.refuse("has a skin of %v; give a finite number from 0 up", skin)
	}
	index, results, pairs := &s.of.state.sorted, &s.state.Results, &s.state.Pairs
	workers, scratches := sys.schedule.workers, perWorker[pairVisitor[SurveyPoint[R, P]]](sys)
	shares := writerOf(sys, s.holding, func(*space.Shares[R]) {})
	s.write(sys, func(t *Task, from, to int) error {
		own, points := &scratches[t.worker.Index()], index.Points()
		indices := space.Open(&own.walker, pairs, index, t.number, from, to)
		own.visit, own.members = visit, space.Resize(own.members, len(indices))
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
				shares.Put(t.worker.Index(), t.number, at, members[i].Result)
			}
		}
		return nil
	})
	if sys.chunkSize == 0 {
		sys.ChunkSize(pairChunk)
	}
	for _, step := range append([]space.Step{space.Serial(s.of.ensure())}, space.PairSteps(pairs, workers, s.of.metric(), skin, index)...) {
		job := jobOf(s.holding, step)
		job.Reads = []int{s.of.holding.key}
		sys.before = append(sys.before, job)
	}
	sys.starts = append(sys.starts, func() {
		space.BeginPairs(pairs, sys.tasks, results)
		shares.Begin(workers)
	})
	sys.stepsAfter(s.holding, shares.Step(results, add))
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
	sys.readHolding(s.of.holding)
	sys.writeHolding(s.holding)
	s.mustNotDoBoth(sys)
	sys.starts = append(sys.starts, s.of.ensure())
	sys.Range(func() int { return len(s.of.state.Index.Items) }, body)
}

func (s Survey[R, P]) mustNotDoBoth(sys *System) {
	if sys.hasSeen(s.holding) && sys.hasWritten(s.holding) {
		sys.refuse("reads the %v while it replaces the results; read them in another system, and put them in the payloads", s.holding)
	}
}

// Read declares that the system collects the results.
func (s Survey[R, P]) Read(sys *System) SurveyReader[R] {
	sys.readHolding(s.holding)
	s.mustNotDoBoth(sys)
	sys.starts = append(sys.starts, s.state.Results.Ensure)
	return SurveyReader[R]{&s.state.Results}
}

// SurveyReader gives the results of a [Survey]. It is an immutable value, for the
// body of the system that asked for it.
type SurveyReader[R any] struct{ results *space.Results[R] }

// For returns the result for e's point, and whether it had one.
func (r SurveyReader[R]) For(e Entity) (R, bool) { return load(r.results.For(e)) }
