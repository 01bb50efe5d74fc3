package world_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/entity"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
)

// The names and shapes here are fixed: this must compile as it stands.
func TestCoreAPI(t *testing.T) {
	w := shoal.NewWorld(shoal.Seed(42))
	movers := shoal.NewBundle[Mover](w)
	pos := shoal.NewComponent[Position](w)
	frozen := shoal.NewComponent[Frozen](w)

	e := movers.Spawn(w, Mover{Velocity: Velocity{X: 2}})
	bare := w.Spawn()
	pos.Set(w, e, Position{X: 1, Y: 2})
	frozen.Remove(w, e)
	w.Despawn(bare)

	assert.True(t, w.Alive(e))
	assert.Equal(t, 1, w.Len())
	assert.Equal(t, 1, pos.Count())
	assert.True(t, pos.Has(e))
	p, ok := pos.Get(e)
	assert.True(t, ok)
	assert.Equal(t, Position{X: 1, Y: 2}, p)
	assert.Equal(t, &p, pos.Ref(e))
	assert.Equal(t, uint32(1), e.Index())
	assert.Equal(t, uint32(1), e.Generation())
	assert.Equal(t, e, shoal.EntityFromBits(e.Bits()))

	q := w.Query(pos, shoal.Without(frozen))
	assert.Equal(t, 1, q.Count())
	assert.Equal(t, []entity.ID{e}, slices.Collect(q.Entities()))
	for c := range q.Chunks() {
		assert.Equal(t, []shoal.Entity{e}, c.Entities())
		assert.Equal(t, []Position{p}, pos.In(c))
	}

	unlock := w.Lock()
	unlock()

	var child shoal.Entity
	s := shoal.NewSchedule(w, shoal.Workers(8))
	s.Add("move", func(sys *shoal.System) {
		pos, vel := shoal.Write[Position](sys), shoal.Read[Velocity](sys)
		sys.Where(shoal.Without(frozen))
		sys.Each(func(t *shoal.Task) error {
			p, v := pos.In(t), vel.In(t)
			for i, e := range t.Entities() {
				p[i].X += v[i].X
				if p[i].X > 100 {
					t.Despawn(e)
					child = movers.Spawn(t, Mover{})
					frozen.Set(t, child, Frozen{})
				}
			}
			return nil
		})
	})
	s.Barrier()
	require.NoError(t, s.Run(t.Context(), 100))

	assert.False(t, w.Alive(e))
	assert.True(t, frozen.Has(child))
	assert.Equal(t, 1, w.Len())
	assert.Equal(t, uint64(100), w.Tick())
	_, err := w.Digest()
	assert.NoError(t, err)
}

func TestAnotherWorldsPartsPanic(t *testing.T) {
	f, other := NewFixture(t), NewFixture(t)
	e := f.Pos.Spawn(f.World, Position{})
	for name, misuse := range map[string]func(){
		"Spawn":   func() { f.Movers.Spawn(other.World, Mover{}) },
		"Set":     func() { f.Pos.Set(other.World, e, Position{}) },
		"Remove":  func() { f.Pos.Remove(other.World, e) },
		"Query":   func() { f.Query(other.Pos) },
		"Without": func() { shoal.Without(f.Pos, other.Vel) },
		"Where":   func() { f.Schedule(1).Add("s", func(sys *shoal.System) { sys.Where(other.Pos) }) },
		"Resource": func() {
			f.Schedule(1).Add("s", func(sys *shoal.System) { shoal.NewResource[Health](other.World).Read(sys) })
		},
		"Chunk": func() {
			for c := range f.Query().Chunks() {
				other.Pos.In(c)
			}
		},
	} {
		assert.ErrorContains(t, PanicOf(misuse), "used with another", name)
	}
	s := f.Schedule(1)
	s.Add("s", Once(func(task *shoal.Task) { other.Pos.Set(task, e, Position{}) }))
	assert.ErrorContains(t, s.Run(t.Context(), 1), "used with another")
}

func TestBadArgumentsAreRefused(t *testing.T) {
	f := NewFixture(t)
	assert.ErrorContains(t, PanicOf(func() { shoal.Limit(0) }), "at least 1")
	assert.ErrorContains(t, PanicOf(func() { shoal.Workers(-1) }), "at least 1")
	assert.ErrorContains(t, PanicOf(func() { f.Pos.Spawn(nil, Position{}) }), "Commands must be")
	assert.ErrorContains(t, PanicOf(func() { f.Query(shoal.Component[Health]{}) }), "zero value")
	assert.ErrorContains(t, PanicOf(func() { shoal.AnyOf() }), "at least one")
	assert.ErrorContains(t, PanicOf(func() { shoal.AnyOf(shoal.Without(f.Pos)) }), "not other conditions")
	assert.ErrorContains(t, f.Schedule(1).Run(t.Context(), -2), "shoal.Forever")
}
