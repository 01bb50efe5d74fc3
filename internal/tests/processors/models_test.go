// These tests pin results that every processor must give; .ci/processors runs them
// on each. A release may change a value, but on all processors alike. They use no
// test library, which would have to be built for every target.
package processors_test

import (
	"encoding/binary"
	"hash/fnv"
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/examples/flocking"
	"github.com/shoal-ecs/shoal/examples/life"
	"github.com/shoal-ecs/shoal/examples/lj"
	"github.com/shoal-ecs/shoal/examples/schelling"
	"github.com/shoal-ecs/shoal/examples/sir"
	"github.com/shoal-ecs/shoal/examples/sugarscape"
	"github.com/shoal-ecs/shoal/examples/wolfsheep"
	"github.com/shoal-ecs/shoal/internal/cpu"
	"github.com/shoal-ecs/shoal/runner"
)

// Each bundled model has a line, with its parameters, its ticks, and the hash of its digest and metrics.
func TestModels(t *testing.T) {
	pinModel(t, flocking.Model, flocking.Model.Defaults, 20, 0x6dffa983613bf03f)
	pinModel(t, life.Model, life.Model.Defaults, 100, 0xb71232fa7ec186a4)
	pinModel(t, lj.Model, lj.Params{Cells: 5}, 20, 0xbdb1067e180989ef)
	pinModel(t, schelling.Model, schelling.Model.Defaults, 5, 0x418df67208ff37ed)
	pinModel(t, sir.Model, sir.Params{Nodes: 3000, Degree: 10, Infected: 10, Transmission: 0.1, Recovery: 0.2, Rewire: 0.2}, 20, 0x86cb39641a8bff91)
	pinModel(t, sugarscape.Model, sugarscape.Model.Defaults, 20, 0x25e07d84bc4f737d)
	pinModel(t, wolfsheep.Model, wolfsheep.Model.Defaults, 30, 0x1ab489c46eb7cc37)
}

func pinModel[P any](t *testing.T, m runner.Model[P], p P, ticks int, want uint64) {
	pin(t, m.Name, want, func(t *testing.T, out *results) {
		w := shoal.NewWorld(shoal.Seed(1))
		s := shoal.NewSchedule(w, shoal.Workers(2))
		if m.Define != nil {
			m.Define(w, s, p)
		} else {
			must(t, m.Build(w, s, p))
		}
		must(t, m.Populate(w, p))
		must(t, s.Run(t.Context(), ticks))
		out.addDigest(t, w)
		metrics := m.Metrics(w, p)
		for _, name := range slices.Sorted(maps.Keys(metrics)) {
			out.add(metrics[name])
		}
	})
}

// pin checks the hash of what work gives, with and without the loops in assembly.
func pin(t *testing.T, name string, want uint64, work func(t *testing.T, out *results)) {
	t.Run(name, func(t *testing.T) {
		defer func(had bool) { cpu.AVX2 = had }(cpu.AVX2)
		for _, cpu.AVX2 = range slices.Compact([]bool{cpu.AVX2, false}) {
			var out results
			work(t, &out)
			h := fnv.New64a()
			_, _ = h.Write(out)
			if got := h.Sum64(); got != want {
				t.Errorf("%s gives %#016x, not %#016x (AVX2 %v)", name, got, want, cpu.AVX2)
			}
		}
	})
}

// results are the bits of some numbers. They belong to one goroutine.
type results []byte

func (r *results) add(numbers ...float64) {
	for _, x := range numbers {
		if math.IsNaN(x) {
			x = math.NaN()
		}
		*r = binary.LittleEndian.AppendUint64(*r, math.Float64bits(x))
	}
}

func (r *results) addDigest(t *testing.T, w *shoal.World) {
	digest, err := w.Digest()
	must(t, err)
	*r = binary.LittleEndian.AppendUint64(*r, digest)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
