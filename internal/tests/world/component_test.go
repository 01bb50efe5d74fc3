package world_test

import (
	"runtime"
	"slices"
	"testing"
	"weak"

	"github.com/stretchr/testify/assert"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
)

func TestValuesSurviveStructuralChanges(t *testing.T) {
	f := NewFixture(t)
	all := f.Populate(100)
	for i, e := range all {
		switch i % 4 {
		case 0:
			f.Despawn(e)
		case 1:
			f.Movers.Set(f.World, e, Mover{Position: Position{X: float64(i)}, Velocity: Velocity{Y: 1}})
			f.Vel.Remove(f.World, e)
		case 2:
			f.Frozen.Set(f.World, e, Frozen{})
		}
	}
	for i, e := range all {
		if i%4 != 0 {
			assert.Equal(t, Health(i), ValueOf(t, f.Health, e))
		}
		if i%4 == 1 {
			assert.Equal(t, Position{X: float64(i)}, ValueOf(t, f.Pos, e))
		}
		assert.Equal(t, i%4 == 2, f.Frozen.Has(e))
		assert.Equal(t, i%4 == 2, f.Frozen.Ref(e) != nil)
	}
	assert.Equal(t, []int{75, 75, 25, 25, 0}, []int{f.Len(), f.Health.Count(), f.Pos.Count(), f.Frozen.Count(), f.Vel.Count()})
}

func TestBundleRemovesThePartsThatAreThere(t *testing.T) {
	f := NewFixture(t)
	e := f.Populate(1)[0]
	f.Vel.Set(f.World, e, Velocity{})
	f.Movers.Remove(f.World, e)
	assert.False(t, f.Vel.Has(e))
	assert.True(t, f.Health.Has(e))
}

func TestBundleNeedsDistinctDeclaredTypes(t *testing.T) {
	w := shoal.NewWorld()
	type twice struct{ From, To Position }
	assert.ErrorContains(t, PanicOf(func() { shoal.NewBundle[Position](w) }), "use NewComponent[fixture.Position]")
	assert.ErrorContains(t, PanicOf(func() { shoal.NewBundle[Health](w) }), "use NewComponent")
	assert.ErrorContains(t, PanicOf(func() { shoal.NewBundle[twice](w) }), "From and To")
}

func TestMaskHasABitPerComponent(t *testing.T) {
	f := NewFixture(t)
	a, b := f.Pos.Spawn(f.World, Position{}), f.Frozen.Spawn(f.World, Frozen{})
	f.Frozen.Set(f.World, a, Frozen{})
	assert.NotEqual(t, f.Mask(a), f.Mask(b))
	f.Pos.Set(f.World, b, Position{})
	assert.Equal(t, f.Mask(a), f.Mask(b))
	assert.Equal(t, []int{f.Pos.Bit(), f.Frozen.Bit()}, slices.Collect(f.Mask(a).Bits()))
	for _, bit := range []int{-1, f.Vel.Bit(), 1000} {
		assert.False(t, f.Mask(a).Has(bit))
	}
}

func TestComponentHandleFollowsItsValue(t *testing.T) {
	f := NewFixture(t)
	e := f.Health.Spawn(f.World, 1)
	h := f.Health.Handle(e)
	assert.Equal(t, e, h.Entity())
	s := f.Schedule(2)
	s.Add("freeze", Once(func(task *shoal.Task) { f.Frozen.Set(task, e, Frozen{}) }))
	RunTicks(t, s, 2)
	*h.Ref() += 4
	assert.Equal(t, Health(5), ValueOf(t, f.Health, e))

	f.Health.Remove(f.World, e)
	assert.Nil(t, h.Ref())
	f.Health.Set(f.World, e, 9)
	assert.Equal(t, Health(9), *h.Ref())
	f.Despawn(e)
	f.Populate(1)
	assert.Nil(t, h.Ref())
	assert.Nil(t, shoal.Handle[Health]{}.Ref())
}

func TestCollectorSeesExactlyTheLiveValues(t *testing.T) {
	type bag struct {
		Size  int
		Items [1]any
	}
	f := NewFixture(t)
	bags := shoal.NewComponent[bag](f.World)
	item := new([64]int)
	watched := weak.Make(item)
	unlock := f.Lock()
	e := bags.Spawn(f.World, bag{Items: [1]any{item}})
	runtime.GC()
	assert.NotNil(t, watched.Value(), "held by a deferred command")
	unlock()
	f.Frozen.Set(f.World, e, Frozen{})
	runtime.GC()
	assert.NotNil(t, watched.Value(), "held by a column")
	f.Despawn(e)
	runtime.GC()
	assert.Nil(t, watched.Value())
}
