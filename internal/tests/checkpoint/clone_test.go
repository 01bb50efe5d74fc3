package checkpoint_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
	"github.com/shoal-ecs/shoal/internal/tests/probe"
	"github.com/shoal-ecs/shoal/shard"
)

func TestRestoreReplaysWithTheSameSchedule(t *testing.T) {
	OnWorkers(t, func(t *testing.T, workers int) {
		for _, ticks := range []int{0, 3} { // before the first tick, no marks are kept yet
			c := DefineColony(shoal.NewWorld(shoal.Seed(5)), workers).Populate(50)
			RunTicks(t, c.Schedule, ticks)
			mark := CloneOf(t, c.World)
			untouched, want := SnapshotOf(t, mark), c.Future(t, 4)
			for range 3 {
				require.NoError(t, c.Restore(mark))
				require.Equal(t, want, c.Future(t, 4))
				require.NoError(t, c.Shrink())
			}
			assert.Equal(t, untouched, SnapshotOf(t, mark))
		}
	})
}

func TestRestoreKeepsWhatWasMadeForTheWorld(t *testing.T) {
	f := NewFixture(t)
	e := f.Pos.Spawn(f.World, Position{X: 1})
	handle, query, score := f.Pos.Handle(e), f.Query(f.Pos), shoal.NewResource[Health](f.World).Ref()
	var heard []shoal.Entity
	f.OnSpawn("births", func(e shoal.Entity) { heard = append(heard, e) })
	f.OnDespawn("deaths", func(e shoal.Entity) { heard = append(heard, e) })
	*score = 1
	mark := CloneOf(t, f.World)

	f.Despawn(e)
	later := f.Movers.Spawn(f.World, Mover{})
	f.SetName(later, "later")
	likes, newcomer := f.Likes(), shoal.NewResource[Position](f.World).Ref()
	likes.Set(f.World, later, later)
	*score, *newcomer, heard = 2, Position{X: 3}, nil
	require.Equal(t, []shoal.Entity{later}, slices.Collect(query.Entities()))

	require.NoError(t, f.Restore(mark))
	assert.Empty(t, heard)
	assert.Equal(t, &Position{X: 1}, handle.Ref())
	assert.Equal(t, []shoal.Entity{e}, slices.Collect(query.Entities()))
	assert.Equal(t, Health(1), *score)
	assert.Zero(t, *newcomer)
	assert.Nil(t, f.Vel.Ref(e))
	assert.Empty(t, slices.Collect(likes.Sources(later)))
	_, named := f.Named("later")
	assert.False(t, named || f.Alive(later))

	f.Despawn(e)
	assert.Equal(t, later, f.Spawn())
	assert.Equal(t, []shoal.Entity{e, later}, heard)
}

func TestRestoreShrinksAGrownWorld(t *testing.T) {
	f := NewFixture(t)
	f.Populate(3)
	mark := CloneOf(t, f.World)
	grow := func() []shoal.Entity {
		handles := make([]shoal.Entity, 2*shard.Size)
		f.Movers.SpawnAll(f.World, make([]Mover, len(handles)), handles)
		return handles
	}
	first := grow()
	grown, last := f.Stats(), first[len(first)-1]
	require.NoError(t, f.Restore(mark))
	require.NoError(t, probe.CheckInvariants(f.World))
	assert.Equal(t, 3, f.Len())
	assert.False(t, f.Alive(last))
	assert.Nil(t, f.Pos.Ref(last))
	assert.Less(t, f.Stats().Bytes, grown.Bytes/2)
	assert.Equal(t, SnapshotOf(t, mark), SnapshotOf(t, f.World))
	assert.True(t, slices.Equal(first, grow()))
}

func TestRestoreFromItselfChangesNothing(t *testing.T) {
	c := SmallColony(t)
	require.NoError(t, c.Restore(c.World))
	assert.Equal(t, SmallColony(t).Future(t, 3), c.Future(t, 3))
}

func TestRestoreRefusesAWorldDefinedOtherwise(t *testing.T) {
	w, from := shoal.NewWorld(), shoal.NewWorld()
	shoal.NewMessages[int](w, "post")
	shoal.NewMessages[string](from, "post")
	w.Spawn()
	before := SnapshotOf(t, w)
	assert.ErrorContains(t, w.Restore(from), `the messages "post" has another type`)
	assert.Equal(t, before, SnapshotOf(t, w))
}

// A brittle fails to marshal if it is 1, and panics if it is 2.
type brittle uint8

func (b brittle) MarshalBinary() ([]byte, error) {
	switch b {
	case 1:
		return nil, ErrBoom
	case 2:
		panic(ErrBoom)
	}
	return nil, nil
}

func (*brittle) UnmarshalBinary([]byte) error { return nil }

func TestAFailureToMarshalReachesTheCallerOfClone(t *testing.T) {
	f := NewFixture(t)
	probe.CrampShards(f.World, 2, 1) // several shards are copied on other goroutines
	values := shoal.NewComponent[brittle](f.World)
	e := values.Spawn(f.World, 1)
	_, err := f.Clone()
	assert.ErrorIs(t, err, ErrBoom)
	values.Set(f.World, e, 2)
	assert.ErrorIs(t, PanicOf(func() { _, _ = f.Clone() }), ErrBoom)
	values.Set(f.World, e, 0)
	assert.Equal(t, 1, CloneOf(t, f.World).Len())
}
