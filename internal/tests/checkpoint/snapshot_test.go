package checkpoint_test

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"runtime"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
	"github.com/shoal-ecs/shoal/internal/tests/probe"
)

func TestCheckpointHasTheOriginalsFuture(t *testing.T) {
	EachCarrier(t, func(t *testing.T, carry CarryFunc) {
		for ticks, workers := range []int{2, 3, 8, 1, 4} {
			w := shoal.NewWorld(shoal.Seed(7))
			if ticks%2 == 1 {
				probe.CrampShards(w, 2, 24)
			}
			original := DefineColony(w, 1).Populate(60)
			RunTicks(t, original.Schedule, ticks)
			var twin *Colony
			carry(w, func(w *shoal.World) { twin = DefineColony(w, workers) })
			require.Equal(t, original.Future(t, 4), twin.Future(t, 4), "after %d ticks", ticks)
			require.True(t, bytes.Equal(SnapshotOf(t, w), SnapshotOf(t, twin.World)), "after %d ticks", ticks)
		}
	})
}

func TestCheckpointKeepsTheLimit(t *testing.T) {
	w := shoal.NewWorld(shoal.Limit(3))
	w.Spawn()
	w.Spawn()
	EachCarrier(t, func(t *testing.T, carry CarryFunc) {
		twin := carry(w, func(*shoal.World) {})
		twin.Spawn()
		assert.ErrorIs(t, PanicOf(func() { twin.Spawn() }), shoal.ErrLimit)
	})

	roomy, tight := shoal.NewWorld(shoal.Limit(4)), shoal.NewWorld(shoal.Limit(1))
	require.NoError(t, roomy.Load(bytes.NewReader(SnapshotOf(t, w))))
	assert.NoError(t, PanicOf(func() { _, _ = roomy.Spawn(), roomy.Spawn() }))
	assert.ErrorIs(t, tight.Load(bytes.NewReader(SnapshotOf(t, w))), shoal.ErrLimit)
	assert.ErrorIs(t, tight.Restore(w), shoal.ErrLimit)
	assert.Zero(t, tight.Len())
}

// An assortment holds every sort of value that can be saved.
type assortment struct {
	Flag   bool
	Small  int8
	Count  int
	Wave   complex128
	Text   string
	Lists  [][]uint16
	Pair   [2]float32
	Table  map[string][]int
	Friend shoal.Entity
	Born   time.Time
	inner  struct{ secret uint }
}

func newAssortment() assortment {
	return assortment{
		true, -3, math.MinInt32, 1 - 2i, "héllo", [][]uint16{nil, {}, {1, 2}}, [2]float32{0.5, float32(math.Inf(-1))},
		map[string][]int{"a": {1}, "b": nil}, shoal.EntityFromBits(1<<32 | 5), time.Date(2001, 2, 3, 4, 5, 6, 7, time.UTC),
		struct{ secret uint }{9},
	}
}

func TestCheckpointSharesNoMemory(t *testing.T) {
	EachCarrier(t, func(t *testing.T, carry CarryFunc) {
		var e shoal.Entity
		define := func(w *shoal.World) {
			shoal.NewComponent[assortment](w)
			shoal.NewResource[assortment](w)
			shoal.NewGrid[assortment](w, "grid", shoal.Lattice{Width: 1, Height: 1})
		}
		places := func(w *shoal.World) []*assortment {
			return []*assortment{
				shoal.NewComponent[assortment](w).Ref(e), shoal.NewResource[assortment](w).Ref(),
				&shoal.NewGrid[assortment](w, "grid", shoal.Lattice{Width: 1, Height: 1}).Cells()[0],
			}
		}
		w := shoal.NewWorld()
		e = shoal.NewComponent[assortment](w).Spawn(w, assortment{})
		w.SetName(e, "first")
		for _, v := range places(w) {
			*v = newAssortment()
		}
		twin := carry(w, define)
		for _, v := range places(w) {
			v.Count, v.Lists[2][0], v.Table["a"][0], v.Table["c"] = 0, 0, 0, nil
		}
		w.Despawn(e)
		shoal.NameType[assortment](w, "other")
		assert.Equal(t, "first", twin.Name(e))
		assert.Contains(t, string(SnapshotOf(t, twin)), "checkpoint_test.assortment")
		for _, v := range places(twin) {
			assert.Equal(t, newAssortment(), *v)
		}
	})
}

func refusesToHold[T any](t *testing.T, field string) {
	t.Helper()
	for _, put := range []func(w *shoal.World){
		func(w *shoal.World) { shoal.NewComponent[T](w).Spawn(w, *new(T)) },
		func(w *shoal.World) { shoal.NewResource[T](w) },
		func(w *shoal.World) { shoal.NewMessages[T](w, "post") },
	} {
		var file bytes.Buffer
		w, other := shoal.NewWorld(), shoal.NewWorld()
		put(w)
		stays := other.Spawn()
		_, cloneErr := w.Clone()
		for _, err := range []error{w.Save(&file), cloneErr, other.Restore(w)} {
			assert.ErrorContains(t, err, field)
			assert.ErrorContains(t, err, `shoal:"-"`)
		}
		assert.Zero(t, file.Len())
		assert.True(t, other.Alive(stays))
	}
}

func TestUnsupportedValuesFailBeforeAByteIsWritten(t *testing.T) {
	refusesToHold[struct{ Next *int }](t, "Next is a *int")
	refusesToHold[struct{ Any any }](t, "Any is a interface")
	refusesToHold[struct{ Deep []struct{ Call func() } }](t, "Deep[].Call is a func()")
	refusesToHold[struct{ Lines map[int]chan int }](t, "Lines[] is a chan int")

	w := shoal.NewWorld()
	e := shoal.NewComponent[Parcel](w).Spawn(w, NewParcel(1))
	assert.ErrorContains(t, w.Save(io.Discard), "fixture.Parcel: field Number")
	w.Despawn(e)
	EachCarrier(t, func(t *testing.T, carry CarryFunc) {
		twin := carry(w, func(w *shoal.World) { shoal.NewComponent[Parcel](w) })
		assert.Equal(t, uint32(2), twin.Spawn().Generation(), "a type without values is no obstacle")
	})
}

func TestTransientFields(t *testing.T) {
	type cached struct {
		Kept  int
		Cache *int `shoal:"-"`
	}
	w, own := shoal.NewWorld(), new(2)
	e := shoal.NewComponent[cached](w).Spawn(w, cached{5, new(1)})
	*shoal.NewResource[cached](w).Ref() = cached{6, new(1)}
	assert.Nil(t, shoal.NewResource[cached](CloneOf(t, w)).Ref().Cache)
	EachCarrier(t, func(t *testing.T, carry CarryFunc) {
		twin := carry(w, func(w *shoal.World) {
			shoal.NewComponent[cached](w)
			shoal.NewResource[cached](w).Ref().Cache = own
		})
		assert.Equal(t, cached{Kept: 5}, ValueOf(t, shoal.NewComponent[cached](twin), e))
		assert.Equal(t, cached{6, own}, *shoal.NewResource[cached](twin).Ref())
	})
}

func TestNameTypeLetsATypeBeRenamed(t *testing.T) {
	type (
		place struct{ X, Y float64 }
		owns  struct{}
	)
	f := NewFixture(t)
	e := f.Pos.Spawn(f.World, Position{X: 1, Y: 2})
	f.Likes().Set(f.World, e, e)
	*shoal.NewResource[Position](f.World).Ref() = Position{X: 3, Y: 4}
	shoal.NameType[Likes](f.World, "likes")

	w := shoal.NewWorld()
	places, home, relation := shoal.NewComponent[place](w), shoal.NewResource[place](w), shoal.NewRelation[owns](w, shoal.Unlink)
	shoal.NameType[place](w, "github.com/shoal-ecs/shoal/internal/tests/fixture.Position")
	shoal.NameType[owns](w, "likes")
	require.NoError(t, w.Load(bytes.NewReader(SnapshotOf(t, f.World))))
	assert.Equal(t, []place{{1, 2}, {3, 4}}, []place{ValueOf(t, places, e), *home.Ref()})
	target, _ := relation.Target(e)
	assert.Equal(t, e, target)
	assert.Equal(t, DigestOf(t, f.World), DigestOf(t, w))

	shoal.NameType[Velocity](f.World, "github.com/shoal-ecs/shoal/internal/tests/fixture.Position")
	assert.ErrorContains(t, f.Save(io.Discard), "two types have the name", "though one of them is unused")
	assert.ErrorContains(t, PanicOf(func() { shoal.NameType[place](w, "") }), "empty name")
}

func TestRegistrationOrderDoesNotShowInASnapshot(t *testing.T) {
	SameOnAnyWorkers(t, func(workers int) []byte {
		c := DefineColony(shoal.NewWorld(), workers).Populate(30)
		RunTicks(t, c.Schedule, 3)
		return SnapshotOf(t, c.World)
	})
}

func spawnNamed[T any](w *shoal.World) {
	shoal.NameType[T](w, "T")
	shoal.NewComponent[T](w).Spawn(w, *new(T))
}

func registerNamed[T any](w *shoal.World) {
	shoal.NameType[T](w, "T")
	shoal.NewComponent[T](w)
}

func TestLoadSaysWhatDiffers(t *testing.T) {
	type define = func(*shoal.World)
	grid := func(width int) define {
		return func(w *shoal.World) { shoal.NewGrid[int](w, "heat", shoal.Lattice{Width: width, Height: 1}) }
	}
	bins := func(n int) define { return func(w *shoal.World) { shoal.NewHistogram(w, "ages", 0, 1, n) } }
	likes := func(d shoal.OnDeath) define { return func(w *shoal.World) { shoal.NewRelation[Likes](w, d) } }
	bytesGrid := func(w *shoal.World) { shoal.NewGrid[byte](w, "heat", shoal.Lattice{Width: 2, Height: 1}) }
	for want, c := range map[string]struct{ saved, now define }{
		"the component T, and the world does not":         {spawnNamed[Position], grid(1)},
		"the grid heat, and the world does not":           {grid(1), bins(1)},
		"field X was float64 and is now float32":          {spawnNamed[Position], registerNamed[struct{ X, Y float32 }]},
		"field Y was removed; field Z was added":          {spawnNamed[Position], registerNamed[struct{ X, Z float64 }]},
		"in the order X, Y and now has Y, X":              {spawnNamed[Position], registerNamed[struct{ Y, X float64 }]},
		"field Cells[] was int and is now uint8":          {grid(2), bytesGrid},
		"{Width:2 Height:1 Wrap:false} and is now {Width": {grid(2), grid(3)},
		"Bins:2} and is now {Low:0 High:1 Bins:3}":        {bins(2), bins(3)},
		"had the other OnDeath":                           {likes(shoal.Unlink), likes(shoal.Cascade)},
		"the world has had entities":                      {spawnNamed[Position], spawnNamed[Position]},
	} {
		from, w := shoal.NewWorld(shoal.Seed(1)), shoal.NewWorld()
		c.saved(from)
		c.now(w)
		before := SnapshotOf(t, w)
		assert.ErrorContains(t, w.Load(bytes.NewReader(SnapshotOf(t, from))), want)
		assert.Equal(t, before, SnapshotOf(t, w), want)
	}
}

func TestLoadReadsNoFurtherThanTheSnapshot(t *testing.T) {
	file := SnapshotOf(t, SmallColony(t).World)
	in, w := bytes.NewBufferString(string(file)+"more"), DefineColony(shoal.NewWorld(), 1).World
	require.NoError(t, w.Load(iotest.OneByteReader(in)))
	assert.Equal(t, "more", in.String())
	assert.Equal(t, file, SnapshotOf(t, w))
}

// A smallDisk fails once it has taken so many bytes.
type smallDisk struct{ room int }

func (d *smallDisk) Write(b []byte) (int, error) {
	if len(b) > d.room {
		return d.room, ErrBoom
	}
	d.room -= len(b)
	return len(b), nil
}

func TestSaveAndLoadReportErrorsOfTheirStreams(t *testing.T) {
	c := SmallColony(t)
	file := SnapshotOf(t, c.World)
	for _, n := range []int{0, 5, 14, 100, len(file) - 1} {
		assert.ErrorIs(t, c.Save(&smallDisk{n}), ErrBoom, n)
		in := io.MultiReader(bytes.NewReader(file[:n]), iotest.ErrReader(ErrBoom))
		assert.ErrorIs(t, DefineColony(shoal.NewWorld(), 1).Load(in), ErrBoom, n)
	}
}

func bytesAllocatedBy(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestSaveStreams(t *testing.T) {
	f := NewFixture(t)
	f.Movers.SpawnAll(f.World, make([]Mover, 100_000), nil) // 4 MB
	assert.Less(t, bytesAllocatedBy(func() { require.NoError(t, f.Save(io.Discard)) }), uint64(1<<19))
}

func TestCheckpointsNeedAWorldAtRest(t *testing.T) {
	w, other := shoal.NewWorld(), shoal.NewWorld()
	file := SnapshotOf(t, w)
	refused := func(want error, when string) {
		var out bytes.Buffer
		_, cloneErr := w.Clone()
		for i, err := range []error{w.Save(&out), w.Load(bytes.NewReader(file)), cloneErr, w.Restore(other), other.Restore(w)} {
			assert.ErrorIs(t, err, want, fmt.Sprint(when, ", call ", i))
		}
		assert.Zero(t, out.Len())
	}
	unlock := w.Lock()
	refused(shoal.ErrLocked, "locked")
	unlock()

	var calls int
	inTick := func(when string) {
		calls++
		refused(shoal.ErrRunning, when)
	}
	w.OnSpawn("observer", func(shoal.Entity) { inTick("observer") })
	s := shoal.NewSchedule(w)
	s.Add("task", Once(func(task *shoal.Task) {
		inTick("task")
		task.Spawn()
	}))
	s.Add("exclusive", func(sys *shoal.System) {
		sys.Exclusive(func(*shoal.World) error {
			inTick("exclusive")
			return nil
		})
	})
	RunTicks(t, s, 1)
	assert.Equal(t, 3, calls)
	assert.NoError(t, w.Save(io.Discard))
}

func TestATagMayGainATransientField(t *testing.T) {
	type cached struct {
		Cache *int `shoal:"-"`
	}
	tagged, w := shoal.NewWorld(), shoal.NewWorld()
	spawnNamed[Frozen](tagged)
	registerNamed[cached](w)
	file := SnapshotOf(t, tagged)
	require.NoError(t, w.Load(bytes.NewReader(file)))
	assert.Equal(t, &cached{}, shoal.NewComponent[cached](w).Ref(shoal.EntityFromBits(1<<32|1)))
	assert.Equal(t, file, SnapshotOf(t, w))
}

func TestMarksAreKeptForATypeThatNoEntityHasHadYet(t *testing.T) {
	// The world knows both watchers by one name, so a value is no news to the second once the first has run.
	define := func(w *shoal.World) (future func() ([]shoal.Entity, uint64)) {
		health, first, second := shoal.NewComponent[Health](w), shoal.NewSchedule(w), shoal.NewSchedule(w)
		AddWatcher(first, "watch", shoal.Added(shoal.NewComponent[Position](w)))
		take := AddWatcher(second, "watch", shoal.Added(health))
		return func() ([]shoal.Entity, uint64) {
			health.Spawn(w, 1)
			RunTicks(t, first, 1)
			RunTicks(t, second, 1)
			return take(), ChecksumOf(t, w)
		}
	}
	EachCarrier(t, func(t *testing.T, carry CarryFunc) {
		w := shoal.NewWorld()
		original, s := define(w), shoal.NewSchedule(w)
		AddWatcher(s, "watch", shoal.Added(shoal.NewComponent[Health](w)))
		AddWatcher(s, "watch what cannot be saved", shoal.Added(shoal.NewComponent[Parcel](w)))
		RunTicks(t, s, 1)
		var twin func() ([]shoal.Entity, uint64)
		carry(w, func(w *shoal.World) { twin = define(w) })
		wantSeen, wantSum := original()
		seen, sum := twin()
		assert.Equal(t, wantSeen, seen)
		assert.Equal(t, wantSum, sum)
	})
}
