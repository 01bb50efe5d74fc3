package shoal_test

import (
	"runtime"
	"slices"
	"testing"
	"weak"

	"github.com/stretchr/testify/assert"

	"github.com/shoal-ecs/shoal"
)

func TestValuesSurviveStructuralChanges(t *testing.T) {
	f := newFixture(t)
	all := f.populate(100)
	for i, e := range all {
		switch i % 4 {
		case 0:
			f.Despawn(e)
		case 1:
			f.movers.Set(f.World, e, Mover{Position{X: float64(i)}, Velocity{Y: 1}})
			f.vel.Remove(f.World, e)
		case 2:
			f.frozen.Set(f.World, e, Frozen{})
		}
	}
	for i, e := range all {
		if i%4 != 0 {
			assert.Equal(t, Health(i), valueOf(t, f.health, e))
		}
		if i%4 == 1 {
			assert.Equal(t, Position{X: float64(i)}, valueOf(t, f.pos, e))
		}
		assert.Equal(t, i%4 == 2, f.frozen.Has(e))
		assert.Equal(t, i%4 == 2, f.frozen.Ref(e) != nil)
	}
	assert.Equal(t, []int{75, 75, 25, 25, 0}, []int{f.Len(), f.health.Count(), f.pos.Count(), f.frozen.Count(), f.vel.Count()})
}

func TestBundleRemovesThePartsThatAreThere(t *testing.T) {
	f := newFixture(t)
	e := f.populate(1)[0]
	f.vel.Set(f.World, e, Velocity{})
	f.movers.Remove(f.World, e)
	assert.False(t, f.vel.Has(e))
	assert.True(t, f.health.Has(e))
}

func TestBundleNeedsDistinctDeclaredTypes(t *testing.T) {
	w := shoal.NewWorld()
	type twice struct{ From, To Position }
	assert.ErrorContains(t, panicOf(func() { shoal.NewBundle[Position](w) }), "use NewComponent[shoal_test.Position]")
	assert.ErrorContains(t, panicOf(func() { shoal.NewBundle[Health](w) }), "use NewComponent")
	assert.ErrorContains(t, panicOf(func() { shoal.NewBundle[twice](w) }), "From and To")
}

func TestMaskHasABitPerComponent(t *testing.T) {
	f := newFixture(t)
	a, b := f.pos.Spawn(f.World, Position{}), f.frozen.Spawn(f.World, Frozen{})
	f.frozen.Set(f.World, a, Frozen{})
	assert.NotEqual(t, f.Mask(a), f.Mask(b))
	f.pos.Set(f.World, b, Position{})
	assert.Equal(t, f.Mask(a), f.Mask(b))
	assert.Equal(t, []int{f.pos.Bit(), f.frozen.Bit()}, slices.Collect(f.Mask(a).Bits()))
	for _, bit := range []int{-1, f.vel.Bit(), 1000} {
		assert.False(t, f.Mask(a).Has(bit))
	}
}

func TestComponentHandleFollowsItsValue(t *testing.T) {
	f := newFixture(t)
	e := f.health.Spawn(f.World, 1)
	h := f.health.Handle(e)
	assert.Equal(t, e, h.Entity())
	s := f.schedule(2)
	s.Add("freeze", once(func(task *shoal.Task) { f.frozen.Set(task, e, Frozen{}) }))
	runTicks(t, s, 2)
	*h.Ref() += 4
	assert.Equal(t, Health(5), valueOf(t, f.health, e))

	f.health.Remove(f.World, e)
	assert.Nil(t, h.Ref())
	f.health.Set(f.World, e, 9)
	assert.Equal(t, Health(9), *h.Ref())
	f.Despawn(e)
	f.populate(1)
	assert.Nil(t, h.Ref())
	assert.Nil(t, shoal.Handle[Health]{}.Ref())
}

func TestCollectorSeesExactlyTheLiveValues(t *testing.T) {
	type bag struct {
		Size  int
		Items [1]any
	}
	f := newFixture(t)
	bags := shoal.NewComponent[bag](f.World)
	item := new([64]int)
	watched := weak.Make(item)
	unlock := f.Lock()
	e := bags.Spawn(f.World, bag{Items: [1]any{item}})
	runtime.GC()
	assert.NotNil(t, watched.Value(), "held by a deferred command")
	unlock()
	f.frozen.Set(f.World, e, Frozen{})
	runtime.GC()
	assert.NotNil(t, watched.Value(), "held by a column")
	f.Despawn(e)
	runtime.GC()
	assert.Nil(t, watched.Value())
}
