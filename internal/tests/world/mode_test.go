package world_test

import (
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/entity"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
)

func TestIdleWorldAppliesAnyGoroutinesChangesAtOnce(t *testing.T) {
	f := NewFixture(t)
	var all sync.WaitGroup
	for g := range Health(4) {
		all.Go(func() {
			for range 50 {
				e := f.Health.Spawn(f.World, g)
				got, ok := f.Health.Get(e)
				assert.True(t, ok && got == g)
			}
		})
	}
	all.Wait()
	assert.Equal(t, 200, f.Len())
}

func TestRunningWorldRefusesDirectCalls(t *testing.T) {
	f := NewFixture(t)
	e := f.Populate(1)[0]
	resource := shoal.NewResource[Health](f.World)
	calls := map[string]func(){
		"Spawn":       func() { f.Spawn() },
		"Despawn":     func() { f.Despawn(e) },
		"Set":         func() { f.Health.Set(f.World, e, 1) },
		"Remove":      func() { f.Health.Remove(f.World, e) },
		"SetName":     func() { f.SetName(e, "x") },
		"Get":         func() { f.Health.Get(e) },
		"Get unknown": func() { f.Health.Get(entity.New(1<<20, 1)) },
		"Has":         func() { f.Health.Has(e) },
		"Count":       func() { f.Health.Count() },
		"Ref":         func() { f.Health.Ref(e) },
		"Lock":        func() { f.Lock() },
		"Query.Count": func() { f.Query().Count() },
		"Query loop":  func() { _ = slices.Collect(f.Query().Chunks()) },
		"Resource":    func() { resource.Ref() },
	}
	try := func() {
		for name, call := range calls {
			assert.Regexp(t, `use its Task.*World\.Between`, PanicOf(call), name)
		}
		assert.True(t, f.Alive(e))
		assert.Equal(t, 1, f.Len())
		_, err := f.Digest()
		assert.ErrorIs(t, err, shoal.ErrRunning)
		assert.ErrorIs(t, f.Schedule(1).Run(t.Context(), 1), shoal.ErrRunning)
	}
	s := f.Schedule(2)
	s.Add("misuse", Once(func(*shoal.Task) {
		try()
		var outsider sync.WaitGroup
		outsider.Go(try)
		outsider.Wait()
	}))
	RunTicks(t, s, 1)
	assert.Equal(t, Health(0), *f.Health.Ref(e))
}
