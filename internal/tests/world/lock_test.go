package world_test

import (
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
)

func TestLocksNest(t *testing.T) {
	f := NewFixture(t)
	outer, inner := f.Lock(), f.Lock()
	e := f.Spawn()
	outer()
	outer() // must not release the other lock
	assert.False(t, f.Alive(e))
	inner()
	assert.True(t, f.Alive(e))
}

func TestLockedWorldShowsTheStateBeforeDeferredChanges(t *testing.T) {
	f := NewFixture(t)
	all := f.Populate(2)
	unlock := f.Lock()
	var other sync.WaitGroup
	other.Go(func() {
		f.Despawn(all[0])
		f.Health.Set(f.World, all[1], 9)
		f.Pos.Spawn(f.World, Position{})
	})
	other.Wait()
	assert.Equal(t, all, slices.Collect(f.Query().Entities()))
	assert.Equal(t, Health(0), ValueOf(t, f.Health, all[0]))
	assert.Equal(t, Health(1), *f.Health.Ref(all[1]))
	assert.Equal(t, []int{2, 2, 0}, []int{f.Len(), f.Health.Count(), f.Pos.Count()})
	unlock()
	assert.Equal(t, Health(9), ValueOf(t, f.Health, all[1]))
	assert.Equal(t, []int{2, 1, 1}, []int{f.Len(), f.Health.Count(), f.Pos.Count()})
}

func TestEveryWayOutOfALoopUnlocks(t *testing.T) {
	for name, loop := range map[string]func(f Fixture){
		"break": func(f Fixture) {
			for e := range f.Query().Entities() {
				f.Despawn(e)
				break
			}
		},
		"return": func(f Fixture) {
			for c := range f.Query().Chunks() {
				f.Despawn(c.Entities()[0])
				return
			}
		},
		"panic": func(f Fixture) {
			for e := range f.Query().Entities() {
				f.Despawn(e)
				panic(ErrBoom)
			}
		},
	} {
		f := NewFixture(t)
		f.Populate(3)
		assert.Equal(t, name == "panic", PanicOf(func() { loop(f) }) != nil)
		assert.Equal(t, 2, f.Len(), name)
	}
}

func TestLoopsNest(t *testing.T) {
	f := NewFixture(t)
	f.Populate(3)
	q, pairs := f.Query(f.Health), 0
	for range q.Entities() {
		for e := range q.Entities() {
			f.Despawn(e)
			pairs++
		}
	}
	assert.Equal(t, 9, pairs)
	assert.Zero(t, f.Len())
}

func TestLockedWorldCannotRunOrDigest(t *testing.T) {
	f := NewFixture(t)
	s := f.Schedule(1)
	unlock := f.Lock()
	assert.ErrorIs(t, s.Run(t.Context(), 1), shoal.ErrLocked)
	_, err := f.Digest()
	assert.ErrorIs(t, err, shoal.ErrLocked)
	unlock()
	RunTicks(t, s, 1)
}
