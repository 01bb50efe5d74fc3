package store

import (
	"reflect"
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal/entity"
)

const alikeShards, alikeRows = 8, 100

// alike is a store whose shards were filled alike. Each entity's values are made from its index.
type alike struct {
	*Store
	kind *Kind
}

func newAlike() alike {
	s := New()
	s.Grow(alikeShards - 1)
	a := alike{s, s.Bundle(reflect.TypeFor[mixed]())}
	for _, sh := range s.Shards() {
		a.fill(sh, alikeRows)
	}
	return a
}

func (a alike) fill(sh *Shard, n int) {
	sh.Lock()
	defer sh.Unlock()
	for range n {
		e := sh.Next()
		sh.Spawn(e, a.kind.ID, ValueOf(newMixed(int(e.Index()))))
	}
}

func (a alike) table(shard, number int) *Table { return a.Shards()[shard].Tables()[number] }

func (a alike) carved() (tables int) {
	for _, sh := range a.Shards() {
		for _, t := range sh.Tables() {
			if t.carved {
				tables++
			}
		}
	}
	return tables
}

func (a alike) requireIntact(t *testing.T, entities int) {
	t.Helper()
	runtime.GC()
	require.NoError(t, a.Check())
	require.Equal(t, entities, a.Len())
	for _, sh := range a.Shards() {
		for _, table := range sh.Tables() {
			for _, e := range table.Entities {
				var got mixed
				sh.Read(e, a.kind, ValueOf(&got))
				require.Equal(t, *newMixed(int(e.Index())), got)
			}
		}
	}
}

func TestSlabsServeShardsThatFillAlike(t *testing.T) {
	a := newAlike()
	assert.Equal(t, alikeShards-2, a.carved(), "two tables set the pattern")
	for i, c := range a.table(3, 0).columns {
		assert.Equal(t, uintptr(c.base)+(alikeRows+wobble)*c.size, uintptr(a.table(4, 0).columns[i].base))
	}
	for _, sh := range a.Shards() {
		a.fill(sh, wobble)
	}
	assert.Equal(t, alikeShards-2, a.carved())
	a.requireIntact(t, alikeShards*(alikeRows+wobble))
}

func TestOutgrowingASlabSparesNeighboursAndLeavesNoPointer(t *testing.T) {
	a := newAlike()
	left := Slice[label](a.table(3, 0).Column(a.Component(reflect.TypeFor[label]())), 0, alikeRows)
	a.fill(a.Shards()[3], wobble+1)
	assert.False(t, a.table(3, 0).carved)
	for i := range left {
		assert.True(t, *As[*byte](ValueOf(&left[i])) == nil, "row %d", i)
	}
	a.requireIntact(t, alikeShards*alikeRows+wobble+1)
}

func TestNoSlabsDuringATick(t *testing.T) {
	a := newAlike()
	a.Ticking.Store(true)
	a.Grow(alikeShards)
	a.fill(a.Shards()[alikeShards], alikeRows)
	assert.False(t, a.table(alikeShards, 0).carved)
}

func TestTradedColumnsSurviveShrink(t *testing.T) {
	a := newAlike()
	a.Track(a.Component(reflect.TypeFor[pair]()))
	extra, value := a.Component(reflect.TypeFor[*int]()), new(7)
	for _, sh := range a.Shards() {
		sh.SetAll(sh.Tables()[0], extra.Kind.ID, ValueOf(&value))
	}
	a.requireIntact(t, alikeShards*alikeRows)
	base := a.table(4, 1).columns[0].base
	for _, sh := range a.Shards() {
		assert.Same(t, value, *Ref[*int](extra, sh.Tables()[1].Entities[alikeRows-1]))
		sh.RemoveAll(sh.Tables()[1], extra.Kind.ID)
	}
	require.Equal(t, base, a.table(4, 0).columns[0].base, "the arrays were traded")
	a.requireIntact(t, alikeShards*alikeRows)

	a.Shrink()
	assert.Zero(t, a.carved())
	assert.NotEqual(t, base, a.table(4, 0).columns[0].base)
	assert.Nil(t, a.table(4, 0).Archetype.slabs.byType)
	a.requireIntact(t, alikeShards*alikeRows)
}

func TestRestoreLetsGoOfSlabs(t *testing.T) {
	a := newAlike()
	carved := a.carved()
	a.Shards()[5].DespawnAll(a.table(5, 0))
	var r Restorer
	require.NoError(t, r.Prepare(a.Store, newAlike().Store, new(Team)))
	for n := range r.Begin(false) {
		r.Shard(n)
	}
	r.End()
	assert.Equal(t, carved, a.carved(), "the tables keep their columns")
	assert.Nil(t, a.table(5, 0).Archetype.slabs.latest)
	for _, sh := range a.Shards() {
		a.fill(sh, 1)
	}
	a.requireIntact(t, alikeShards*(alikeRows+1))
}

func TestShardsOfOneSlabChangeSideBySide(t *testing.T) {
	a := newAlike()
	extra := a.Component(reflect.TypeFor[int]()).Kind.ID
	var group sync.WaitGroup
	group.Go(runtime.GC)
	for _, sh := range a.Shards() {
		group.Go(func() {
			for _, e := range append([]entity.ID(nil), sh.Tables()[0].Entities...) {
				sh.Lock()
				sh.Set(e, extra, ValueOf(new(1))) // a new table looks at another shard's
				sh.Unlock()
				a.fill(sh, 2)
			}
		})
	}
	group.Wait()
	a.requireIntact(t, 3*alikeShards*alikeRows)
}
