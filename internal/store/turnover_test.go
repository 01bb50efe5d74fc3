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

// contents returns each entity's values and marks, whatever their rows, and the shard's counts.
func contents(sh *Shard) map[any]any {
	all := map[any]any{"counts": []int{int(sh.Changes), sh.Len(), sh.Free()}}
	for _, t := range sh.Tables() {
		for row, e := range t.Entities {
			values := []any{t.Archetype.Mask}
			for _, c := range t.columns {
				values = append(values, reflect.NewAt(c.typ.Go, c.at(row)).Elem().Interface())
			}
			all[e] = values
		}
	}
	return all
}

func TestTurnoverEqualsTheSingleChangesButForTheOrderOfRows(t *testing.T) {
	bundles := []struct {
		typ   reflect.Type
		value func(int) Value
	}{
		{reflect.TypeFor[mixed](), func(v int) Value { return ValueOf(newMixed(v)) }},
		{reflect.TypeFor[struct{ Label label }](), func(v int) Value { return ValueOf(&newMixed(v).Label) }},
		{reflect.TypeFor[struct{ Badge badge }](), func(int) Value { return ValueOf(&tag) }},
	}
	for seed := range uint64(12) {
		rng, stores := rand.New(rand.NewPCG(seed, 0)), []*Store{New(), New()}
		plain, fast := stores[0].Shards()[0], stores[1].Shards()[0]
		var living []entity.ID
		for round := range 16 {
			bundle, kind := bundles[rng.IntN(1+int(seed)%len(bundles))], Bare
			for _, s := range stores {
				s.Clock, kind = s.Clock+1, s.Bundle(bundle.typ).ID
				if seed%4 == 3 && round == 5 {
					s.Track(s.Component(reflect.TypeFor[label]()))
				}
			}
			var free shard.FreeSet
			free.Freeze(stores[0].Slots())
			cursor, born := free.At(0), make([]entity.ID, rng.IntN(3*BatchSize))
			for i := range born {
				born[i], _ = cursor.Next()
			}
			rng.Shuffle(len(living), reflect.Swapper(living))
			dying := rng.IntN(len(living) + 1)
			for batch := range slices.Chunk(living[:dying], 1+rng.IntN(BatchSize)) {
				require.Equal(t, len(batch), fast.Vacate(batch))
				for _, e := range batch {
					require.True(t, plain.Despawn(e))
				}
			}
			for batch := range slices.Chunk(born, 1+rng.IntN(BatchSize)) {
				values := make([]Value, len(batch))
				for i, e := range batch {
					values[i] = bundle.value(rng.Int())
					plain.Spawn(e, kind, values[i])
				}
				fast.Settle(kind, batch, values)
			}
			fast.Compact()
			living = append(living[dying:], born...)
			require.NoError(t, stores[1].Check(), "seed %d, round %d", seed, round)
			require.Equal(t, contents(plain), contents(fast), "seed %d, round %d", seed, round)
		}
	}
}

func TestVacateStopsAtTheReferencedAndTheDeadAndReopensAFullShard(t *testing.T) {
	s := New()
	sh := s.Shards()[0]
	all := slices.Clone(sh.SpawnAll(s.Kind(Bare), Value{}, sh.Free()))
	require.Nil(t, s.LockWithRoom())
	sh.SetReferenced(all[9], true)
	assert.Equal(t, 1, sh.Vacate([]entity.ID{all[7], all[7], all[8]}))
	assert.Equal(t, 1, sh.Vacate(all[8:11]))
	sh.Compact()
	assert.NoError(t, s.Check())
}

func TestATableThatEmptiesGivesUpItsRoomAndKeepsItsValues(t *testing.T) {
	s := New()
	sh, kind := s.Shards()[0], s.Bundle(reflect.TypeFor[mixed]()).ID
	var all []entity.ID
	for range 3 { // later rounds get the arrays of earlier ones
		for len(all) < 9000 {
			all = append(all, sh.Next())
			sh.Spawn(all[len(all)-1], kind, ValueOf(newMixed(len(all))))
		}
		for len(all) > 100 {
			sh.Vacate(all[len(all)-100:])
			sh.Compact()
			all = all[:len(all)-100]
		}
		require.NoError(t, s.Check())
		assert.Equal(t, fewestSpared, cap(sh.Tables()[0].Entities))
		for i, e := range all {
			require.Equal(t, newMixed(i+1).Label, *Ref[label](s.Component(reflect.TypeFor[label]()), e))
		}
	}
}
