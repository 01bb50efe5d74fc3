package shoal_test

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
)

type (
	Position struct{ X, Y float64 }
	Velocity struct{ X, Y float64 }
	Frozen   struct{}
	Health   int
	Mover    struct {
		Position
		Velocity
	}
	ChildOf struct{}
	Likes   struct{}
)

var errBoom = errors.New("boom")

// A fixture is a world with the common types registered.
type fixture struct {
	*shoal.World
	pos    shoal.Component[Position]
	vel    shoal.Component[Velocity]
	frozen shoal.Component[Frozen]
	health shoal.Component[Health]
	movers shoal.Bundle[Mover]
}

// newFixture returns a fixture whose invariants are checked when the test ends.
func newFixture(t *testing.T, options ...shoal.WorldOption) fixture {
	w := shoal.NewWorld(options...)
	t.Cleanup(func() { assert.NoError(t, shoal.CheckInvariants(w)) })
	return fixture{
		w, shoal.NewComponent[Position](w), shoal.NewComponent[Velocity](w),
		shoal.NewComponent[Frozen](w), shoal.NewComponent[Health](w), shoal.NewBundle[Mover](w),
	}
}

// populate spawns n entities whose Health counts up from 0.
func (f fixture) populate(n int) []shoal.Entity {
	entities := make([]shoal.Entity, n)
	for i := range entities {
		entities[i] = f.health.Spawn(f.World, Health(i))
	}
	return entities
}

func (f fixture) childOf() shoal.Relation[ChildOf] {
	return shoal.NewRelation[ChildOf](f.World, shoal.Cascade)
}

func (f fixture) likes() shoal.Relation[Likes] {
	return shoal.NewRelation[Likes](f.World, shoal.Unlink)
}

// sized returns full, or a hundredth of it where the race detector would make that slow.
func sized(full int) int {
	info, _ := debug.ReadBuildInfo()
	if testing.Short() || slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		return full / 100
	}
	return full
}

func (f fixture) schedule(workers int) *shoal.Schedule {
	return shoal.NewSchedule(f.World, shoal.Workers(workers))
}

// onWorkers runs a test inline, on a pair of workers, and on more than most machines have cores.
func onWorkers(t *testing.T, test func(t *testing.T, workers int)) {
	for _, workers := range []int{1, 2, 16} {
		t.Run(fmt.Sprint(workers, " workers"), func(t *testing.T) { test(t, workers) })
	}
}

// sameOnAnyWorkers returns the outcome on one worker, having checked that more give the same.
func sameOnAnyWorkers[T any](t *testing.T, outcome func(workers int) T) T {
	t.Helper()
	want := outcome(1)
	for _, workers := range []int{2, 3, 8, 64} {
		require.Equal(t, want, outcome(workers), "on %d workers", workers)
	}
	return want
}

// once returns the set-up of a one-task system that declares nothing.
func once(body func(*shoal.Task)) func(*shoal.System) {
	return func(sys *shoal.System) {
		sys.Once(func(task *shoal.Task) error {
			body(task)
			return nil
		})
	}
}

// eachEntity gives sys a body that visits its entities one by one.
func eachEntity(sys *shoal.System, visit func(task *shoal.Task, row int, e shoal.Entity)) {
	sys.Each(func(task *shoal.Task) error {
		for row, e := range task.Entities() {
			visit(task, row, e)
		}
		return nil
	})
}

// eachIndex gives sys a body with one task for each index below n.
func eachIndex(sys *shoal.System, n int, visit func(task *shoal.Task, i int) error) {
	sys.ChunkSize(1)
	sys.Range(func() int { return n }, func(task *shoal.Task, from, _ int) error { return visit(task, from) })
}

func idleBody(*shoal.Task) error { return nil }

func runTicks(t *testing.T, s *shoal.Schedule, ticks int) {
	t.Helper()
	require.NoError(t, s.Run(t.Context(), ticks))
}

func digestOf(t *testing.T, w *shoal.World) uint64 {
	t.Helper()
	sum, err := w.Digest()
	require.NoError(t, err)
	return sum
}

func valueOf[T any](t *testing.T, c shoal.Component[T], e shoal.Entity) T {
	t.Helper()
	v, ok := c.Get(e)
	require.True(t, ok, "%v has no %T", e, v)
	return v
}

// panicOf returns what f panics with, as an error, or nil.
func panicOf(f func()) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			var ok bool
			if err, ok = cause.(error); !ok {
				err = errors.New(fmt.Sprint(cause))
			}
		}
	}()
	f()
	return nil
}

// assertUniform fails if counts are too uneven, or too even, for equally likely
// outcomes: if their χ² is over 4.5 standard deviations out, by Wilson and Hilferty.
func assertUniform(t *testing.T, counts []int) {
	t.Helper()
	var total, chi2 float64
	for _, n := range counts {
		total += float64(n)
	}
	mean := total / float64(len(counts))
	for _, n := range counts {
		chi2 += (float64(n) - mean) * (float64(n) - mean) / mean
	}
	freedom := float64(len(counts) - 1)
	variance := 2 / (9 * freedom)
	z := (math.Cbrt(chi2/freedom) - 1 + variance) / math.Sqrt(variance)
	assert.Less(t, math.Abs(z), 4.5, "counts: %v", counts)
}

// A Parcel holds every sort of pointer, to memory that nothing else keeps alive.
type Parcel struct {
	Number *[4]int
	Text   string
	List   []int
	Boxed  any
	Table  map[int]int
	Call   func() int
}

func newParcel(v int) Parcel {
	return Parcel{&[4]int{v, v, v, v}, fmt.Sprint("parcel ", v), []int{v, v}, [2]int{v, v}, map[int]int{0: v}, func() int { return v }}
}

// number returns what the parcel was made from, or damaged.
func (p Parcel) number() int {
	if p.Number == nil {
		return damaged
	}
	v := p.Number[0]
	return intact(v, *p.Number == [4]int{v, v, v, v} && p.Text == fmt.Sprint("parcel ", v) &&
		slices.Equal(p.List, []int{v, v}) && p.Boxed == [2]int{v, v} && p.Table[0] == v && p.Call() == v)
}

// Values under test are made from a number below maxValue. These stand in for one.
const (
	maxValue = 1 << 16
	absent   = -1
	damaged  = -2
)

func intact(v int, ok bool) int {
	if !ok {
		return damaged
	}
	return v
}

// A testKind is a component or a bundle behind functions that take numbers for values.
type testKind struct {
	parts     []int // its components, as positions in the list of kinds
	tag       bool
	term      shoal.Term
	spawn     func(c shoal.Commands, v int) shoal.Entity
	spawnAll  func(c shoal.Commands, v, n int) []shoal.Entity // with the values from v up
	set       func(c shoal.Commands, e shoal.Entity, v int)
	setAll    func(c shoal.Commands, q *shoal.Query, v int)
	remove    func(c shoal.Commands, e shoal.Entity)
	removeAll func(c shoal.Commands, q *shoal.Query)

	// For components only.
	get, ref        func(e shoal.Entity) int
	at              func(c shoal.Chunk, row int) int
	has             func(e shoal.Entity) bool
	touch           func(c shoal.Commands, e shoal.Entity)
	onAdd, onRemove func(observe func(e shoal.Entity, v int))
	dynamic         func(e shoal.Entity) int // get, by run-time type
	count           func() int
}

// stored returns what reading gives after setting v.
func (k *testKind) stored(v int) int {
	if k.tag {
		return 0
	}
	return v
}

type changer[T any] interface {
	shoal.Term
	Spawn(shoal.Commands, T) shoal.Entity
	SpawnAll(shoal.Commands, []T, []shoal.Entity)
	Set(shoal.Commands, shoal.Entity, T)
	SetAll(shoal.Commands, *shoal.Query, T)
	Remove(shoal.Commands, shoal.Entity)
	RemoveAll(shoal.Commands, *shoal.Query)
}

func kindOf[T any](p changer[T], build func(int) T, parts ...int) *testKind {
	return &testKind{
		parts: parts, term: p, remove: p.Remove, removeAll: p.RemoveAll,
		spawn:  func(c shoal.Commands, v int) shoal.Entity { return p.Spawn(c, build(v)) },
		set:    func(c shoal.Commands, e shoal.Entity, v int) { p.Set(c, e, build(v)) },
		setAll: func(c shoal.Commands, q *shoal.Query, v int) { p.SetAll(c, q, build(v)) },
		spawnAll: func(c shoal.Commands, v, n int) []shoal.Entity {
			values, handles := make([]T, n), make([]shoal.Entity, n)
			for i := range values {
				values[i] = build(v + i)
			}
			p.SpawnAll(c, values, handles)
			return handles
		},
	}
}

func componentKind[T any](w *shoal.World, part int, build func(int) T, read func(T) int) *testKind {
	p := shoal.NewComponent[T](w)
	k := kindOf(p, build, part)
	k.tag, k.has, k.count = reflect.TypeFor[T]().Size() == 0, p.Has, p.Count
	k.touch = p.Touch
	k.onAdd = func(observe func(shoal.Entity, int)) {
		p.OnAdd("add", func(e shoal.Entity, v T) { observe(e, read(v)) })
	}
	k.onRemove = func(observe func(shoal.Entity, int)) {
		p.OnRemove("remove", func(e shoal.Entity, v T) { observe(e, read(v)) })
	}
	k.dynamic = func(e shoal.Entity) int {
		if v, ok := shoal.NewDynamic(w, reflect.TypeFor[T]()).Get(e); ok {
			return read(v.Interface().(T))
		}
		return absent
	}
	k.at = func(c shoal.Chunk, row int) int {
		if column := p.In(c); column != nil {
			return read(column[row])
		}
		return absent
	}
	k.get = func(e shoal.Entity) int {
		if v, ok := p.Get(e); ok {
			return read(v)
		}
		return absent
	}
	k.ref = func(e shoal.Entity) int {
		if v := p.Ref(e); v != nil {
			return read(*v)
		}
		return absent
	}
	return k
}

// testComponents is how many of testKinds are components. Bundles follow them.
const testComponents = 6

// testKinds registers a component for each way of copying values, and two bundles.
func testKinds(w *shoal.World) []*testKind {
	type (
		word   uint32
		triple [3]byte
		packet struct {
			Parcel
			Health
			Frozen
		}
		marker struct {
			A triple
			B Position
			C word
		}
	)
	position := func(v int) Position { return Position{float64(v), float64(-v)} }
	bytes := func(v int) triple { return triple{byte(v), byte(v >> 8), byte(v >> 16)} }
	return []*testKind{
		componentKind(w, 0, func(v int) Health { return Health(v) }, func(h Health) int { return int(h) }),
		componentKind(w, 1, newParcel, Parcel.number),
		componentKind(w, 2, func(int) Frozen { return Frozen{} }, func(Frozen) int { return 0 }),
		componentKind(w, 3, position, func(p Position) int { return intact(int(p.X), p.X == -p.Y) }),
		componentKind(w, 4, bytes, func(b triple) int { return int(b[0]) | int(b[1])<<8 | int(b[2])<<16 }),
		componentKind(w, 5, func(v int) word { return word(v) }, func(v word) int { return int(v) }),
		kindOf(shoal.NewBundle[packet](w), func(v int) packet { return packet{Parcel: newParcel(v), Health: Health(v)} }, 0, 1, 2),
		kindOf(shoal.NewBundle[marker](w), func(v int) marker { return marker{bytes(v), position(v), word(v)} }, 3, 4, 5),
	}
}

// A contents is an entity's value of each component of testKinds, or absent.
type contents [testComponents]int

func noContents() contents { return contents(slices.Repeat([]int{absent}, testComponents)) }

func (c contents) with(kinds []*testKind, k *testKind, v int) contents {
	for _, part := range k.parts {
		c[part] = kinds[part].stored(v)
	}
	return c
}

func (c contents) without(k *testKind) contents {
	for _, part := range k.parts {
		c[part] = absent
	}
	return c
}

// readContents calls read for each component.
func readContents(kinds []*testKind, read func(k *testKind) int) (c contents) {
	for part := range c {
		c[part] = read(kinds[part])
	}
	return c
}
