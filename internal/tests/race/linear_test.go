package race_test

import (
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/anishathalye/porcupine"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/entity"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
	"github.com/shoal-ecs/shoal/internal/tests/probe"
	"github.com/shoal-ecs/shoal/internal/tests/soak"
)

// A linearState is the life of one handle. Histories are checked handle by handle.
type linearState struct {
	born, alive bool
	values      Contents
}

// A linearCall is one call on one entity.
type linearCall struct {
	op    *linearOp
	kinds []*TestKind
	k     *TestKind
	e     shoal.Entity
	v     int
}

// A linearOp makes a call, and says what that does when calls come one at a time.
type linearOp struct {
	name  string
	reads bool // so it takes no bundle
	do    func(w *shoal.World, c *linearCall) any
	step  func(s *linearState, c *linearCall) any
}

var linearSpawn = &linearOp{
	"spawn", false,
	func(w *shoal.World, c *linearCall) any { c.e = c.k.Spawn(w, c.v); return "new" },
	func(s *linearState, c *linearCall) any {
		if s.born {
			return "issued before"
		}
		*s = linearState{true, true, NoContents().With(c.kinds, c.k, c.v)}
		return "new"
	},
}

var linearOps = []*linearOp{linearSpawn, {
	"despawn", false,
	func(w *shoal.World, c *linearCall) any { w.Despawn(c.e); return nil },
	func(s *linearState, _ *linearCall) any { s.alive, s.values = false, NoContents(); return nil },
}, {
	"set", false,
	func(w *shoal.World, c *linearCall) any { c.k.Set(w, c.e, c.v); return nil },
	func(s *linearState, c *linearCall) any {
		if s.alive {
			s.values = s.values.With(c.kinds, c.k, c.v)
		}
		return nil
	},
}, {
	"remove", false,
	func(w *shoal.World, c *linearCall) any { c.k.Remove(w, c.e); return nil },
	func(s *linearState, c *linearCall) any { s.values = s.values.Without(c.k); return nil },
}, {
	"get", true,
	func(_ *shoal.World, c *linearCall) any { return c.k.Get(c.e) },
	func(s *linearState, c *linearCall) any { return s.values[c.k.Parts[0]] },
}, {
	"has", true,
	func(_ *shoal.World, c *linearCall) any { return c.k.Has(c.e) },
	func(s *linearState, c *linearCall) any { return s.values[c.k.Parts[0]] != Absent },
}, {
	"alive", true,
	func(w *shoal.World, c *linearCall) any { return w.Alive(c.e) },
	func(s *linearState, _ *linearCall) any { return s.alive },
}}

var linearModel = porcupine.Model{
	Init: func() any { return linearState{values: NoContents()} },
	Step: func(state, input, output any) (bool, any) {
		s, c := state.(linearState), input.(*linearCall)
		ok := c.op.step(&s, c) == output
		return ok, s
	},
}

// linearHistory has goroutines fight over a few entities, and returns the calls by handle.
func linearHistory(t *testing.T, seed uint64) map[shoal.Entity][]porcupine.Operation {
	const goroutines, calls = 6, 600
	w := shoal.NewWorld()
	probe.CrampShards(w, 2, 2)
	kinds, all := TestKinds(w), w.Query()
	var clock atomic.Int64
	var targets [3]atomic.Uint64
	var histories [goroutines][]porcupine.Operation
	// A count sends calls down their slow path, and must not show in any other way.
	stop := soak.KeepCalling(func() { all.Count() })
	var group sync.WaitGroup
	for g := range goroutines {
		group.Go(func() {
			rng := NewRNG(seed, g)
			for range calls {
				target := &targets[rng.IntN(len(targets))]
				c := &linearCall{PickFrom(rng, linearOps), kinds, PickFrom(rng, kinds), shoal.EntityFromBits(target.Load()), rng.IntN(MaxValue)}
				switch {
				case c.op.reads:
					c.k = kinds[PickFrom(rng, c.k.Parts)]
				case c.op == linearSpawn && w.Alive(c.e):
					continue
				case rng.IntN(8) == 0:
					c.e = entity.New(c.e.Index(), c.e.Generation()+1) // it may be in the making
				}
				called := clock.Add(1)
				if rng.IntN(4) == 0 {
					runtime.Gosched() // so that calls overlap on one core too
				}
				output := c.op.do(w, c)
				histories[g] = append(histories[g], porcupine.Operation{ClientId: g, Input: c, Call: called, Output: output, Return: clock.Add(1)})
				if c.op == linearSpawn {
					target.Store(c.e.Bits())
				}
			}
		})
	}
	group.Wait()
	stop()
	require.NoError(t, probe.CheckInvariants(w))
	byHandle := map[shoal.Entity][]porcupine.Operation{}
	for _, op := range slices.Concat(histories[:]...) {
		e := op.Input.(*linearCall).e
		byHandle[e] = append(byHandle[e], op)
	}
	soak.Operations.Add(clock.Load() / 2)
	return byHandle
}

func TestRaceLinearizable(t *testing.T) {
	soak.Rounds(t, soak.Seeds(12), func(seed uint64) {
		defer soak.UseProcs(2 + int(seed%7))()
		for _, history := range linearHistory(t, seed) {
			if porcupine.CheckOperations(linearModel, history) {
				continue
			}
			text := ""
			for _, op := range history {
				c := op.Input.(*linearCall)
				text += fmt.Sprintf("\n%d to %d: %s %v %v %d gave %v", op.Call, op.Return, c.op.name, c.e, c.k.Parts, c.v, op.Output)
			}
			t.Fatal("no order of these calls explains their results:", text)
		}
	})
}
