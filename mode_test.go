package shoal_test

import (
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/entity"
)

func TestIdleWorldAppliesAnyGoroutinesChangesAtOnce(t *testing.T) {
	f := newFixture(t)
	var all sync.WaitGroup
	for g := range Health(4) {
		all.Go(func() {
			for range 50 {
				e := f.health.Spawn(f.World, g)
				got, ok := f.health.Get(e)
				assert.True(t, ok && got == g)
			}
		})
	}
	all.Wait()
	assert.Equal(t, 200, f.Len())
}

func TestRunningWorldRefusesDirectCalls(t *testing.T) {
	f := newFixture(t)
	e := f.populate(1)[0]
	resource := shoal.NewResource[Health](f.World)
	calls := map[string]func(){
		"Spawn":       func() { f.Spawn() },
		"Despawn":     func() { f.Despawn(e) },
		"Set":         func() { f.health.Set(f.World, e, 1) },
		"Remove":      func() { f.health.Remove(f.World, e) },
		"SetName":     func() { f.SetName(e, "x") },
		"Get":         func() { f.health.Get(e) },
		"Get unknown": func() { f.health.Get(entity.New(1<<20, 1)) },
		"Has":         func() { f.health.Has(e) },
		"Count":       func() { f.health.Count() },
		"Ref":         func() { f.health.Ref(e) },
		"Lock":        func() { f.Lock() },
		"Query.Count": func() { f.Query().Count() },
		"Query loop":  func() { _ = slices.Collect(f.Query().Chunks()) },
		"Resource":    func() { resource.Ref() },
	}
	try := func() {
		for name, call := range calls {
			assert.Regexp(t, `use its Task.*World\.Between`, panicOf(call), name)
		}
		assert.True(t, f.Alive(e))
		assert.Equal(t, 1, f.Len())
		_, err := f.Digest()
		assert.ErrorIs(t, err, shoal.ErrRunning)
		assert.ErrorIs(t, f.schedule(1).Run(t.Context(), 1), shoal.ErrRunning)
	}
	s := f.schedule(2)
	s.Add("misuse", once(func(*shoal.Task) {
		try()
		var outsider sync.WaitGroup
		outsider.Go(try)
		outsider.Wait()
	}))
	runTicks(t, s, 1)
	assert.Equal(t, Health(0), *f.health.Ref(e))
}
