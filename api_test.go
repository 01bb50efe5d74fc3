package shoal_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/entity"
)

// The names and shapes here are fixed: this must compile as it stands.
func TestCoreAPI(t *testing.T) {
	w := shoal.NewWorld(shoal.Seed(42))
	movers := shoal.NewBundle[Mover](w)
	pos := shoal.NewComponent[Position](w)
	frozen := shoal.NewComponent[Frozen](w)

	e := movers.Spawn(w, Mover{Velocity: Velocity{X: 2}})
	bare := w.Spawn()
	pos.Set(w, e, Position{1, 2})
	frozen.Remove(w, e)
	w.Despawn(bare)

	assert.True(t, w.Alive(e))
	assert.Equal(t, 1, w.Len())
	assert.Equal(t, 1, pos.Count())
	assert.True(t, pos.Has(e))
	p, ok := pos.Get(e)
	assert.True(t, ok)
	assert.Equal(t, Position{1, 2}, p)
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
	f, other := newFixture(t), newFixture(t)
	e := f.pos.Spawn(f.World, Position{})
	for name, misuse := range map[string]func(){
		"Spawn":   func() { f.movers.Spawn(other.World, Mover{}) },
		"Set":     func() { f.pos.Set(other.World, e, Position{}) },
		"Remove":  func() { f.pos.Remove(other.World, e) },
		"Query":   func() { f.Query(other.pos) },
		"Without": func() { shoal.Without(f.pos, other.vel) },
		"Where":   func() { f.schedule(1).Add("s", func(sys *shoal.System) { sys.Where(other.pos) }) },
		"Resource": func() {
			f.schedule(1).Add("s", func(sys *shoal.System) { shoal.NewResource[Health](other.World).Read(sys) })
		},
		"Chunk": func() {
			for c := range f.Query().Chunks() {
				other.pos.In(c)
			}
		},
	} {
		assert.ErrorContains(t, panicOf(misuse), "used with another", name)
	}
	s := f.schedule(1)
	s.Add("s", once(func(task *shoal.Task) { other.pos.Set(task, e, Position{}) }))
	assert.ErrorContains(t, s.Run(t.Context(), 1), "used with another")
}

func TestBadArgumentsAreRefused(t *testing.T) {
	f := newFixture(t)
	assert.ErrorContains(t, panicOf(func() { shoal.Limit(0) }), "at least 1")
	assert.ErrorContains(t, panicOf(func() { shoal.Workers(-1) }), "at least 1")
	assert.ErrorContains(t, panicOf(func() { f.pos.Spawn(nil, Position{}) }), "Commands must be")
	assert.ErrorContains(t, panicOf(func() { f.Query(shoal.Component[Health]{}) }), "zero value")
	assert.ErrorContains(t, panicOf(func() { shoal.AnyOf() }), "at least one")
	assert.ErrorContains(t, panicOf(func() { shoal.AnyOf(shoal.Without(f.pos)) }), "not other conditions")
	assert.ErrorContains(t, f.schedule(1).Run(t.Context(), -2), "shoal.Forever")
}
