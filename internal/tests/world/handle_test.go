package world_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/entity"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
	"github.com/shoal-ecs/shoal/internal/tests/probe"
	"github.com/shoal-ecs/shoal/shard"
)

func TestSlotsCountGenerationsFromOne(t *testing.T) {
	f := NewFixture(t)
	first := f.Spawn()
	f.Despawn(first)
	second := f.Spawn()
	assert.Equal(t, entity.New(1, 1), first)
	assert.Equal(t, entity.New(1, 2), second)
	assert.False(t, f.Alive(first))
	assert.True(t, f.Alive(second))
}

func TestSpawnTakesTheLowestFreeIndex(t *testing.T) {
	f := NewFixture(t)
	all := f.Populate(shard.Size + 10)
	for _, locked := range []bool{false, true} {
		for _, index := range []int{shard.Size + 3, 7, 5000, 2} {
			f.Despawn(all[index-1])
		}
		unlock := func() {}
		if locked {
			unlock = f.Lock()
		}
		for _, index := range []int{2, 7, 5000, shard.Size + 3} {
			all[index-1] = f.Spawn()
			assert.EqualValues(t, index, all[index-1].Index())
		}
		unlock()
	}
	assert.EqualValues(t, shard.Size+11, f.Spawn().Index())
}

func TestSpentSlotIsRetired(t *testing.T) {
	f := NewFixture(t)
	probe.AgeSlot(f.World, 1)
	last := f.Spawn()
	require.Equal(t, entity.New(1, shard.MaxGeneration), last)
	require.True(t, f.Alive(last))
	f.Despawn(last)

	assert.Equal(t, entity.New(2, 1), f.Spawn())
	unlock := f.Lock()
	assert.Equal(t, entity.New(3, 1), f.Spawn())
	unlock()
	s := f.Schedule(1)
	s.Add("spawn", Once(func(task *shoal.Task) { assert.Equal(t, entity.New(4, 1), task.Spawn()) }))
	RunTicks(t, s, 1)
	assert.False(t, f.Alive(last))
}

func TestOnlyALiveHandleReachesAnEntity(t *testing.T) {
	f := NewFixture(t)
	stale := f.Spawn()
	f.Despawn(stale)
	live, dead := f.Health.Spawn(f.World, 7), f.Spawn()
	f.Despawn(dead)
	handles := []shoal.Entity{stale, dead}
	for _, index := range []uint32{0, 1, 2, 3, shard.Size + 1, math.MaxUint32} {
		for _, generation := range []uint32{0, 3, 1 << 31, 1<<31 | 1, 1<<31 | 2, math.MaxUint32} {
			handles = append(handles, entity.New(index, generation))
		}
	}
	handles = append(handles, entity.New(shard.Size+1, live.Generation()))
	change := func(c shoal.Commands) {
		for _, e := range handles {
			f.Health.Set(c, e, 1)
			f.Health.Remove(c, e)
			c.SetName(e, "ghost")
			c.Despawn(e)
		}
	}
	before := DigestOf(t, f.World)

	for _, e := range handles {
		_, ok := f.Health.Get(e)
		assert.False(t, ok || f.Alive(e) || f.Health.Has(e), e)
		assert.Nil(t, f.Health.Ref(e), e)
		assert.Zero(t, f.Mask(e), e)
		assert.Regexp(t, "dead|never issued", f.Describe(e))
	}
	change(f.World)
	unlock := f.Lock()
	change(f.World)
	unlock()
	s := f.Schedule(2)
	s.Add("change", Once(func(task *shoal.Task) { change(task) }))
	RunTicks(t, s, 1)

	assert.Equal(t, before, DigestOf(t, f.World))
	assert.EqualValues(t, 3*4*len(handles), f.Stats().Skipped)
}

func TestDescribe(t *testing.T) {
	f := NewFixture(t)
	e, dead := f.Movers.Spawn(f.World, Mover{}), f.Spawn()
	f.SetName(e, "ada")
	f.Despawn(dead)
	defer f.Lock()()
	assert.Equal(t, `E-00000001:00001 "ada" {fixture.Position, fixture.Velocity}`, f.Describe(e))
	assert.Equal(t, "E-00000002:00001 (dead)", f.Describe(dead))
	assert.Equal(t, "E-00000002:00002 (pending)", f.Describe(f.Spawn()))
	assert.Equal(t, "E-00000002:00003 (never issued)", f.Describe(entity.New(2, 3)))
	assert.Equal(t, "E-00000000:00000 (never issued)", f.Describe(shoal.Entity{}))
}
