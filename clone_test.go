package shoal_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/shard"
)

func TestRestoreReplaysWithTheSameSchedule(t *testing.T) {
	onWorkers(t, func(t *testing.T, workers int) {
		for _, ticks := range []int{0, 3} { // before the first tick, no marks are kept yet
			c := defineColony(shoal.NewWorld(shoal.Seed(5)), workers).populate(50)
			runTicks(t, c.schedule, ticks)
			mark := cloneOf(t, c.World)
			untouched, want := snapshotOf(t, mark), c.future(t, 4)
			for range 3 {
				require.NoError(t, c.Restore(mark))
				require.Equal(t, want, c.future(t, 4))
				require.NoError(t, c.Shrink())
			}
			assert.Equal(t, untouched, snapshotOf(t, mark))
		}
	})
}

func TestRestoreKeepsWhatWasMadeForTheWorld(t *testing.T) {
	f := newFixture(t)
	e := f.pos.Spawn(f.World, Position{X: 1})
	handle, query, score := f.pos.Handle(e), f.Query(f.pos), shoal.NewResource[Health](f.World).Ref()
	var heard []shoal.Entity
	f.OnSpawn("births", func(e shoal.Entity) { heard = append(heard, e) })
	f.OnDespawn("deaths", func(e shoal.Entity) { heard = append(heard, e) })
	*score = 1
	mark := cloneOf(t, f.World)

	f.Despawn(e)
	later := f.movers.Spawn(f.World, Mover{})
	f.SetName(later, "later")
	likes, newcomer := f.likes(), shoal.NewResource[Position](f.World).Ref()
	likes.Set(f.World, later, later)
	*score, *newcomer, heard = 2, Position{X: 3}, nil
	require.Equal(t, []shoal.Entity{later}, slices.Collect(query.Entities()))

	require.NoError(t, f.Restore(mark))
	assert.Empty(t, heard)
	assert.Equal(t, &Position{X: 1}, handle.Ref())
	assert.Equal(t, []shoal.Entity{e}, slices.Collect(query.Entities()))
	assert.Equal(t, Health(1), *score)
	assert.Zero(t, *newcomer)
	assert.Nil(t, f.vel.Ref(e))
	assert.Empty(t, slices.Collect(likes.Sources(later)))
	_, named := f.Named("later")
	assert.False(t, named || f.Alive(later))

	f.Despawn(e)
	assert.Equal(t, later, f.Spawn())
	assert.Equal(t, []shoal.Entity{e, later}, heard)
}

func TestRestoreShrinksAGrownWorld(t *testing.T) {
	f := newFixture(t)
	f.populate(3)
	mark := cloneOf(t, f.World)
	grow := func() []shoal.Entity {
		handles := make([]shoal.Entity, 2*shard.Size)
		f.movers.SpawnAll(f.World, make([]Mover, len(handles)), handles)
		return handles
	}
	first := grow()
	grown, last := f.Stats(), first[len(first)-1]
	require.NoError(t, f.Restore(mark))
	require.NoError(t, shoal.CheckInvariants(f.World))
	assert.Equal(t, 3, f.Len())
	assert.False(t, f.Alive(last))
	assert.Nil(t, f.pos.Ref(last))
	assert.Less(t, f.Stats().Bytes, grown.Bytes/2)
	assert.Equal(t, snapshotOf(t, mark), snapshotOf(t, f.World))
	assert.True(t, slices.Equal(first, grow()))
}

func TestRestoreFromItselfChangesNothing(t *testing.T) {
	c := smallColony(t)
	require.NoError(t, c.Restore(c.World))
	assert.Equal(t, smallColony(t).future(t, 3), c.future(t, 3))
}

func TestRestoreRefusesAWorldDefinedOtherwise(t *testing.T) {
	w, from := shoal.NewWorld(), shoal.NewWorld()
	shoal.NewMessages[int](w, "post")
	shoal.NewMessages[string](from, "post")
	w.Spawn()
	before := snapshotOf(t, w)
	assert.ErrorContains(t, w.Restore(from), `the messages "post" has another type`)
	assert.Equal(t, before, snapshotOf(t, w))
}

// A brittle fails to marshal if it is 1, and panics if it is 2.
type brittle uint8

func (b brittle) MarshalBinary() ([]byte, error) {
	switch b {
	case 1:
		return nil, errBoom
	case 2:
		panic(errBoom)
	}
	return nil, nil
}

func (*brittle) UnmarshalBinary([]byte) error { return nil }

func TestAFailureToMarshalReachesTheCallerOfClone(t *testing.T) {
	f := newFixture(t)
	shoal.CrampShards(f.World, 2, 1) // several shards are copied on other goroutines
	values := shoal.NewComponent[brittle](f.World)
	e := values.Spawn(f.World, 1)
	_, err := f.Clone()
	assert.ErrorIs(t, err, errBoom)
	values.Set(f.World, e, 2)
	assert.ErrorIs(t, panicOf(func() { _, _ = f.Clone() }), errBoom)
	values.Set(f.World, e, 0)
	assert.Equal(t, 1, cloneOf(t, f.World).Len())
}
