package shoal_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/shoal-ecs/shoal/entity"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
)

// turnOver runs ticks of mixed births and deaths on shards that were filled
// alike, and returns all that can be seen of the world afterwards.
func turnOver(t *testing.T, workers int, singly bool) (seen []any) {
	const shards, rows = 6, 200
	f := newFixture(t)
	shoal.CrampShards(f.World, shards, rows)
	kinds, s := testKinds(f.World), f.schedule(workers)
	packets := kinds[testComponents]
	all := packets.spawnAll(f.World, 0, shards*rows)
	f.SetName(all[len(all)-9], "tied")
	f.childOf().Set(f.World, all[3], all[3*rows+5])
	if singly { // any observer has a barrier take deaths one by one
		f.vel.OnAdd("never", func(shoal.Entity, Velocity) {})
	}
	s.Add("turn over", func(sys *shoal.System) {
		sys.ChunkSize(70)
		eachEntity(sys, func(task *shoal.Task, _ int, e shoal.Entity) {
			r := task.Rand(e, 0)
			if r.IntN(2) == 0 {
				return
			}
			task.Despawn(e)
			switch child := packets.spawn(task, r.IntN(maxValue)); r.IntN(150) {
			case 0:
				task.Despawn(e)
			case 1:
				task.Despawn(child)
			case 2:
				task.Spawn()
			case 3:
				task.Copy(e)
			case 4:
				f.pos.Set(task, child, Position{1, -1})
			case 5:
				task.SetName(child, fmt.Sprint(child))
			}
		})
	})
	for range 6 {
		runTicks(t, s, 1)
		require.NoError(t, shoal.CheckInvariants(f.World))
		for e := range f.Query().Entities() {
			values := readContents(kinds, func(k *testKind) int { return k.ref(e) })
			require.False(t, slices.Contains(values[:], damaged), "%v", e)
			seen = append(seen, e, values)
		}
		seen = append(seen, f.Stats().Applied, f.Stats().Skipped)
	}
	return seen
}

func TestBirthsAndDeathsInBulkEqualTheSingleChanges(t *testing.T) {
	want := turnOver(t, 1, true)
	onWorkers(t, func(t *testing.T, workers int) { assert.Equal(t, want, turnOver(t, workers, false)) })
}

func TestADespawnBeforeItsSpawnIsSkipped(t *testing.T) {
	f := newFixture(t)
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
	f, before := newFixture(t), liveHeap()
	large, unlock := shoal.NewComponent[Large](f.World), f.Lock()
	for range 90 {
		large.Spawn(f.World, Large{})
	}
	unlock()
	f.Query().DespawnAll(f.World)
	require.NoError(t, f.Shrink())
	assert.Less(t, liveHeap()-before, int64(10*len(Large{})))
}
