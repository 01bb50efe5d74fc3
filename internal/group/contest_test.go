package group_test

import (
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shoal-ecs/shoal/entity"
	"github.com/shoal-ecs/shoal/internal/group"
	"github.com/shoal-ecs/shoal/scheduler"
)

func TestContestVisitsEachKeyOnceWithAllItsEntries(t *testing.T) {
	var c group.Contest[string]
	for _, size := range sizes {
		keys := randomKeys(size.keys, size.items)
		got, want := map[string][]int{}, map[string][]int{}
		for i, key := range keys {
			want[fmt.Sprint(key)] = append(want[fmt.Sprint(key)], i)
		}
		var mu sync.Mutex
		visit := func(entries []*group.Entry[string]) {
			var members []int
			for _, entry := range entries {
				if i := int(entry.Entity.Index()); entry.Mark == (i%2 == 0) {
					members = append(members, i)
				}
			}
			slices.Sort(members)
			mu.Lock()
			defer mu.Unlock()
			assert.Nil(t, got[entries[0].Key])
			got[entries[0].Key] = members
		}
		c.Begin(size.workers, size.items)
		inStages(t, size.workers, size.items,
			func(w *scheduler.Worker, i int) { c.Put(w, fmt.Sprint(keys[i]), entity.New(uint32(i), 1), i%2 == 0) },
			c.Seal,
			func(w *scheduler.Worker, bucket int) { c.Groups(w, bucket, visit) })
		assert.Equal(t, want, got)
	}
}
