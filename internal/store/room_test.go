package store

import (
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal/entity"
)

func spawnLowest(s *Store) entity.ID {
	sh := s.LockWithRoom()
	defer sh.Unlock()
	e := sh.Next()
	sh.Spawn(e, Bare, Value{})
	return e
}

func despawn(s *Store, e entity.ID) {
	sh := s.ShardOf(e)
	sh.Lock()
	defer sh.Unlock()
	sh.Despawn(e)
}

func TestAShardThatOpensDuringASpawnIsNotOverlooked(t *testing.T) {
	s := New()
	s.Grow(1)
	low, high := s.Shards()[0], s.Shards()[1]
	victim := low.SpawnAll(s.Kind(Bare), Value{}, low.Free())[7]
	for range 200 {
		// The spawn finds the low shard full, and then waits for the high one.
		high.Lock()
		var group sync.WaitGroup
		group.Go(func() { spawnLowest(s) })
		for s.firstWithRoom() != high {
			runtime.Gosched()
		}
		despawn(s, victim)
		high.Unlock()
		group.Wait()
		require.NoError(t, s.Check())
		if low.Free() > 0 {
			spawnLowest(s)
		}
		victim = low.Last(victim.Index())
		require.True(t, low.Alive(victim), "the lowest index must be taken first")
	}
}
