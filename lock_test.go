package shoal_test

import (
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shoal-ecs/shoal"
)

func TestLocksNest(t *testing.T) {
	f := newFixture(t)
	outer, inner := f.Lock(), f.Lock()
	e := f.Spawn()
	outer()
	outer() // must not release the other lock
	assert.False(t, f.Alive(e))
	inner()
	assert.True(t, f.Alive(e))
}

func TestLockedWorldShowsTheStateBeforeDeferredChanges(t *testing.T) {
	f := newFixture(t)
	all := f.populate(2)
	unlock := f.Lock()
	var other sync.WaitGroup
	other.Go(func() {
		f.Despawn(all[0])
		f.health.Set(f.World, all[1], 9)
		f.pos.Spawn(f.World, Position{})
	})
	other.Wait()
	assert.Equal(t, all, slices.Collect(f.Query().Entities()))
	assert.Equal(t, Health(0), valueOf(t, f.health, all[0]))
	assert.Equal(t, Health(1), *f.health.Ref(all[1]))
	assert.Equal(t, []int{2, 2, 0}, []int{f.Len(), f.health.Count(), f.pos.Count()})
	unlock()
	assert.Equal(t, Health(9), valueOf(t, f.health, all[1]))
	assert.Equal(t, []int{2, 1, 1}, []int{f.Len(), f.health.Count(), f.pos.Count()})
}

func TestEveryWayOutOfALoopUnlocks(t *testing.T) {
	for name, loop := range map[string]func(f fixture){
		"break": func(f fixture) {
			for e := range f.Query().Entities() {
				f.Despawn(e)
				break
			}
		},
		"return": func(f fixture) {
			for c := range f.Query().Chunks() {
				f.Despawn(c.Entities()[0])
				return
			}
		},
		"panic": func(f fixture) {
			for e := range f.Query().Entities() {
				f.Despawn(e)
				panic(errBoom)
			}
		},
	} {
		f := newFixture(t)
		f.populate(3)
		assert.Equal(t, name == "panic", panicOf(func() { loop(f) }) != nil)
		assert.Equal(t, 2, f.Len(), name)
	}
}

func TestLoopsNest(t *testing.T) {
	f := newFixture(t)
	f.populate(3)
	q, pairs := f.Query(f.health), 0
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
	f := newFixture(t)
	s := f.schedule(1)
	unlock := f.Lock()
	assert.ErrorIs(t, s.Run(t.Context(), 1), shoal.ErrLocked)
	_, err := f.Digest()
	assert.ErrorIs(t, err, shoal.ErrLocked)
	unlock()
	runTicks(t, s, 1)
}
