package group

import (
	"math"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shoal-ecs/shoal/entity"
	"github.com/shoal-ecs/shoal/scheduler"
)

func TestAFarKeyCostsNoTable(t *testing.T) {
	var (
		p             Post[int]
		before, after runtime.MemStats
	)
	runtime.ReadMemStats(&before)
	p.Begin(1)
	p.Send(new(scheduler.Worker), entity.New(math.MaxUint32, 1), 1) // a spawn could have this handle, so End keeps it
	p.End(1)
	_, tasks, letters := p.seal()
	runtime.ReadMemStats(&after)
	assert.Equal(t, []int{1, 1}, []int{tasks, letters})
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(2*slabBytes))
}

func TestAFarBucketKeepsItsItemsWhenTheTableReachesIt(t *testing.T) {
	var q queue[int]
	w, keys := new(scheduler.Worker), []int{2000, 500, 1400, 2000, 3000, 2000, 1 << 20}
	for range 2 {
		q.begin(1, math.MaxUint32, 0)
		want, got := map[uint32][]int{}, map[uint32][]int{}
		for i, key := range keys {
			q.Put(w, key, i)
			want[uint32(key)] = append(want[uint32(key)], i)
		}
		q.seal()
		for _, bucket := range q.buckets(nil) {
			for _, items := range q.read(w.Index(), bucket) {
				got[bucket] = append(got[bucket], items...)
			}
		}
		assert.Equal(t, want, got)
		assert.Len(t, q.desks[0].far, 1)
	}
}

func TestThereAreBucketsForManyWorkers(t *testing.T) {
	var s Sorter[int]
	for _, keys := range []int{1 << 20, 1<<20 + 1, 250_000} {
		s.Begin(64, keys, 1_000_000)
		buckets, _ := s.Seal()
		assert.GreaterOrEqual(t, buckets, 3*64, "%d keys", keys)
	}
}
