package world_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
	"github.com/shoal-ecs/shoal/shard"
)

func TestNamesAreUnique(t *testing.T) {
	f := NewFixture(t)
	a, b := f.Spawn(), f.Spawn()
	f.SetName(a, "king")
	f.SetName(b, "heir")
	f.SetName(b, "king")
	assert.Equal(t, "heir", f.Name(b), "a clash keeps the old name")
	holder, _ := f.Named("king")
	assert.Equal(t, a, holder)

	f.Despawn(a)
	assert.Empty(t, f.Name(f.Spawn()), "the slot's next entity inherits nothing")
	f.SetName(b, "king")
	assert.Equal(t, "king", f.Name(b))
	_, ok := f.Named("heir")
	assert.False(t, ok)

	f.SetName(b, "")
	_, ok = f.Named("king")
	assert.False(t, ok)
}

func TestNameClashesAcrossShardsResolveInTheFixedOrder(t *testing.T) {
	OnWorkers(t, func(t *testing.T, workers int) {
		f := NewFixture(t)
		all := f.Populate(shard.Size + 40)
		old, heirs := all[0], all[shard.Size-20:]
		slices.Reverse(heirs) // the later shard comes first
		f.SetName(old, "king")
		s := f.Schedule(workers)
		s.Add("succession", func(sys *shoal.System) {
			EachIndex(sys, len(heirs), func(task *shoal.Task, i int) error {
				task.SetName(heirs[i], "king")
				if i == 9 {
					task.Despawn(old)
				}
				return nil
			})
		})
		RunTicks(t, s, 1)
		holder, _ := f.Named("king")
		assert.Equal(t, heirs[10], holder)
	})
}
