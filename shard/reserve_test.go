package shard_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal/entity"
	"github.com/shoal-ecs/shoal/shard"
)

func TestFreeSetRanksSlotsByIndex(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	shards := []*shard.Shard{newShard(0), newShard(1), newShard(2), newShard(3)}
	var want []entity.ID
	for n, s := range shards {
		for _, e := range fill(s) {
			if n%2 == 0 && r.IntN(50) == 0 { // the odd shards stay full
				s.Release(e)
				want = append(want, entity.New(e.Index(), 2))
			}
		}
	}
	for i := range uint32(200) {
		want = append(want, entity.New(4*shard.Size+i, 1))
	}
	var free shard.FreeSet
	free.Freeze(shards)
	walker := free.At(0)
	for rank, e := range want {
		jumper := free.At(int64(rank))
		walked, _ := walker.Next()
		jumped, _ := jumper.Next()
		require.Equal(t, []entity.ID{e, e}, []entity.ID{walked, jumped}, "rank %d", rank)
	}
}

func TestIndicesEndAtTwoToThe32(t *testing.T) {
	var free shard.FreeSet
	free.Freeze([]*shard.Shard{newShard(0)})
	c := free.At(math.MaxUint32 - 1)
	e, ok := c.Next()
	assert.True(t, ok)
	assert.Equal(t, entity.New(math.MaxUint32, 1), e)
	for _, past := range []shard.Cursor{c, free.At(math.MaxUint32), free.At(1 << 40)} {
		_, ok = past.Next()
		assert.False(t, ok)
	}
}
