package shard_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal/entity"
	"github.com/shoal-ecs/shoal/shard"
)

func newShard(number int) *shard.Shard {
	s := new(shard.Shard)
	s.Init(number)
	return s
}

func fill(s *shard.Shard) (all []entity.ID) {
	for s.Free() > 0 {
		e := s.Next()
		s.Occupy(e, 1)
		all = append(all, e)
	}
	return all
}

func TestSlotLifeCycle(t *testing.T) {
	s := newShard(2)
	e := s.Next()
	require.Equal(t, entity.New(2*shard.Size, 1), e)
	assert.False(t, s.Alive(e) || s.Alive(s.Last(e.Index())))
	s.Occupy(e, 5)
	assert.True(t, s.Alive(e))
	assert.EqualValues(t, 5, s.Place(e))
	s.Move(e, 6)
	assert.EqualValues(t, 6, s.Place(e))
	assert.Equal(t, 1, s.Len())

	s.Release(e)
	for _, stale := range []entity.ID{e, entity.New(e.Index(), 1<<31|1)} {
		assert.False(t, s.Alive(stale))
		assert.Zero(t, s.Place(stale))
	}
	assert.Zero(t, s.Len())
	assert.Equal(t, e, s.Last(e.Index()))
	s.Discard(s.Next())
	assert.Equal(t, entity.New(e.Index(), 3), s.Next())
}

func TestNextIsTheLowestFreeSlotButNeverZero(t *testing.T) {
	s := newShard(0)
	require.Len(t, fill(s), shard.Size-1)
	for _, index := range []uint32{shard.Size - 1, 4096, 64, 63, 1} {
		s.Release(entity.New(index, 1))
		assert.Equal(t, entity.New(index, 2), s.Next())
	}
}

func TestNextSeesSlotsFreedInBulk(t *testing.T) {
	s, other := newShard(1), newShard(1)
	all := fill(s)
	fill(other)
	s.ReleaseAll([]entity.ID{all[9000], all[70], all[5000]})
	other.Assign(s)
	for _, s := range []*shard.Shard{s, other} {
		assert.Equal(t, entity.New(all[70].Index(), 2), s.Next())
	}
	s.ReleaseAll(all[3:4])
	s.ReleaseAll(all[9001:9002])
	other.Assign(s)
	for _, s := range []*shard.Shard{s, other} {
		assert.Equal(t, entity.New(all[3].Index(), 2), s.Next())
	}
}

func TestLastGenerationRetiresTheSlot(t *testing.T) {
	s := newShard(0)
	lived := entity.New(1, shard.MaxGeneration)
	s.Occupy(lived, 1)
	s.Release(lived)
	s.Discard(entity.New(2, shard.MaxGeneration))
	assert.Equal(t, entity.New(3, 1), s.Next())
	assert.Len(t, fill(s), shard.Size-3)
}
