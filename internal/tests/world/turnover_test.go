package world_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/entity"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
	"github.com/shoal-ecs/shoal/internal/tests/probe"
)

// turnOver runs ticks of mixed births and deaths on shards that were filled
// alike, and returns all that can be seen of the world afterwards.
func turnOver(t *testing.T, workers int, singly bool) (seen []any) {
	const shards, rows = 6, 200
	f := NewFixture(t)
	probe.CrampShards(f.World, shards, rows)
	kinds, s := TestKinds(f.World), f.Schedule(workers)
	packets := kinds[TestComponents]
	all := packets.SpawnAll(f.World, 0, shards*rows)
	f.SetName(all[len(all)-9], "tied")
	f.ChildOf().Set(f.World, all[3], all[3*rows+5])
	if singly { // any observer has a barrier take deaths one by one
		f.Vel.OnAdd("never", func(shoal.Entity, Velocity) {})
	}
	s.Add("turn over", func(sys *shoal.System) {
		sys.ChunkSize(70)
		EachEntity(sys, func(task *shoal.Task, _ int, e shoal.Entity) {
			r := task.Rand(e, 0)
			if r.IntN(2) == 0 {
				return
			}
			task.Despawn(e)
			switch child := packets.Spawn(task, r.IntN(MaxValue)); r.IntN(150) {
			case 0:
				task.Despawn(e)
			case 1:
				task.Despawn(child)
			case 2:
				task.Spawn()
			case 3:
				task.Copy(e)
			case 4:
				f.Pos.Set(task, child, Position{X: 1, Y: -1})
			case 5:
				task.SetName(child, fmt.Sprint(child))
			}
		})
	})
	for range 6 {
		RunTicks(t, s, 1)
		require.NoError(t, probe.CheckInvariants(f.World))
		for e := range f.Query().Entities() {
			values := ReadContents(kinds, func(k *TestKind) int { return k.Ref(e) })
			require.False(t, slices.Contains(values[:], Damaged), "%v", e)
			seen = append(seen, e, values)
		}
		seen = append(seen, f.Stats().Applied, f.Stats().Skipped)
	}
	return seen
}

func TestBirthsAndDeathsInBulkEqualTheSingleChanges(t *testing.T) {
	want := turnOver(t, 1, true)
	OnWorkers(t, func(t *testing.T, workers int) { assert.Equal(t, want, turnOver(t, workers, false)) })
}

func TestADespawnBeforeItsSpawnIsSkipped(t *testing.T) {
	f := NewFixture(t)
	old, next := f.Spawn(), entity.New(2, 1)
	unlock := f.Lock()
	f.Despawn(next)
	require.Equal(t, next, f.Spawn())
	short := f.Spawn()
	f.Despawn(old)
	f.Despawn(short)
	last := f.Spawn()
	unlock()
	assert.ElementsMatch(t, []shoal.Entity{next, last}, slices.Collect(f.Query().Entities()))
	assert.Equal(t, int64(1), f.Stats().Skipped)
}

func TestShrinkFreesTheValuesOfBirthsInBulk(t *testing.T) {
	type Large [1 << 16]byte
	f, before := NewFixture(t), LiveHeap()
	large, unlock := shoal.NewComponent[Large](f.World), f.Lock()
	for range 90 {
		large.Spawn(f.World, Large{})
	}
	unlock()
	f.Query().DespawnAll(f.World)
	require.NoError(t, f.Shrink())
	assert.Less(t, LiveHeap()-before, int64(10*len(Large{})))
}
