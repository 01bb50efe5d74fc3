package store

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal/entity"
	"github.com/shoal-ecs/shoal/shard"
)

// A type for each way of copying a value.
type (
	label string
	pair  [2]int64
	long  int64
	word  int32
	odd   [3]byte
	badge struct{}
	mixed struct {
		Odd   odd
		Label label
		Pair  pair
		Long  long
		Word  word
		Badge badge
	}
)

func newMixed(v int) *mixed {
	return &mixed{odd{byte(v), 1, byte(v >> 8)}, label(fmt.Sprint("number ", v)), pair{int64(v), int64(-v)}, long(v), word(v), badge{}}
}

// contents lists the tables of a store with their rows, in order.
func contents(s *Store) (all []any) {
	for _, sh := range s.Shards() {
		all = append(all, sh.Changes, sh.Len(), sh.Free())
		for _, t := range sh.Tables() {
			all = append(all, t.Archetype.Mask, cap(t.Entities), slices.Clone(t.Entities))
			for _, c := range t.columns {
				if len(t.Entities) > 0 {
					all = append(all, reflect.SliceAt(c.typ.Go, c.base, len(t.Entities)).Interface())
				}
			}
		}
	}
	return all
}

// turnSingly makes one change the plain way, and returns how many died of it.
func turnSingly(sh *Shard, turn Turn, kind KindID) (deaths int) {
	if !turn.Value.Nil() {
		sh.Spawn(turn.Entity, kind, turn.Value)
	} else if sh.Despawn(turn.Entity) {
		sh.Tie(turn.Entity, false)
		deaths++
	}
	return deaths
}

// randomTurns returns spawns, and despawns of the living, the dead and the newborn.
func randomTurns(rng *rand.Rand, s *Store, known *[]entity.ID, value func(int) Value) []Turn {
	var free shard.FreeSet
	free.Freeze(s.Slots())
	cursor, births := free.At(0), []int{0, 40, 60, 100}[rng.IntN(4)]
	turns := make([]Turn, 1+rng.IntN(3*MaxTurns))
	for i := range turns {
		if len(*known) == 0 || rng.IntN(100) < births {
			e, _ := cursor.Next()
			turns[i], *known = Turn{e, value(rng.Int())}, append(*known, e)
			continue
		}
		reach := []int{2, 20, len(*known)}[rng.IntN(3)]
		at := len(*known) - 1 - rng.IntN(min(reach, len(*known)))
		if turns[i].Entity = (*known)[at]; rng.IntN(20) > 0 {
			*known = slices.Delete(*known, at, at+1)
		}
	}
	return turns
}

func TestTurnoverEqualsTheSingleChangesHoweverItIsCut(t *testing.T) {
	carriers := []struct {
		typ   reflect.Type
		value func(int) Value
	}{
		{reflect.TypeFor[mixed](), func(v int) Value { return ValueOf(newMixed(v)) }},
		{reflect.TypeFor[struct{ Label label }](), func(v int) Value { return ValueOf(&newMixed(v).Label) }},
		{reflect.TypeFor[struct{ Badge badge }](), func(int) Value { return ValueOf(&tag) }},
	}
	var together, total int
	for seed := range uint64(12) {
		rng, plain, fast := rand.New(rand.NewPCG(seed, 0)), New(), New()
		var known []entity.ID
		for round := range 16 {
			carrier := carriers[rng.IntN(1+int(seed)%len(carriers))]
			turns, kind := randomTurns(rng, plain, &known, carrier.value), Bare
			for _, s := range []*Store{plain, fast} {
				s.Clock, kind = s.Clock+1, s.Bundle(carrier.typ).ID
				if seed%4 == 3 && round == 5 {
					s.Track(s.Component(reflect.TypeFor[label]()))
				}
				if e := turns[len(turns)/2].Entity; s.ShardOf(e).Alive(e) {
					s.ShardOf(e).Tie(e, true)
				}
			}
			var want, got int
			for _, turn := range turns {
				want += turnSingly(plain.Shards()[0], turn, kind)
			}
			total += len(turns)
			for sh := fast.Shards()[0]; len(turns) > 0; {
				cut, spawned := turns[:1+rng.IntN(min(len(turns), MaxTurns))], Bare
				if slices.ContainsFunc(cut, func(turn Turn) bool { return !turn.Value.Nil() }) {
					spawned = kind
				}
				done, deaths := sh.Turnover(cut, spawned)
				for _, turn := range cut[:done] {
					require.False(t, sh.Tied(turn.Entity), "nobody would hear of the death of %v", turn.Entity)
				}
				if together += done; done == 0 {
					done, deaths = 1, turnSingly(sh, cut[0], kind)
				}
				got, turns = got+deaths, turns[done:]
			}
			require.NoError(t, fast.Check(), "seed %d, round %d", seed, round)
			require.Equal(t, want, got, "deaths with seed %d, round %d", seed, round)
			require.Equal(t, contents(plain), contents(fast), "seed %d, round %d", seed, round)
		}
	}
	assert.Greater(t, together, total/2, "most turns must take the way under test")
}

func TestTurnoverReopensAFullShard(t *testing.T) {
	s := New()
	sh := s.Shards()[0]
	e := sh.SpawnAll(s.Kind(Bare), Value{}, sh.Free())[7]
	require.Nil(t, s.LockOpen())
	done, deaths := sh.Turnover([]Turn{{Entity: e}, {Entity: e}}, Bare)
	assert.Equal(t, []int{1, 1}, []int{done, deaths})
	assert.NoError(t, s.Check())
}
