package processors_test

import (
	"encoding/binary"
	"math"
	"math/big"
	"testing"

	"github.com/shoal-ecs/shoal"
)

// A pack has every sort of value that a checksum treats in a way of its own, and padding that varies.
type pack struct {
	Open   bool
	Weight float64
	Count  int
	Label  string
	Ints   []int
	Parts  []particle
	Floats [2][]float32
	ByName map[string]uint
	Big    big.Int
}

func TestChecksum(t *testing.T) {
	type holds struct{}
	for _, workers := range []int{1, 3} {
		pin(t, "Checksum", 0x013b579dd2ef831f, func(t *testing.T, out *results) {
			w := shoal.NewWorld(shoal.Seed(5))
			s, particles, packs := shoal.NewSchedule(w, shoal.Workers(workers)), shoal.NewComponent[particle](w), shoal.NewComponent[pack](w)
			held, heat := shoal.NewRelation[holds](w, shoal.Cascade), shoal.NewGrid[float32](w, "heat", shoal.Lattice{Width: 40, Height: 40})
			var e shoal.Entity
			for i := range 17_000 {
				before, zero := e, float64(i%2)
				if e = particles.Spawn(w, particle{Rank: -i, Push: zero / zero}); i%500 == 499 {
					packs.Set(w, e, pack{
						true, math.Sqrt(-zero), -i, "pack", []int{-1, i}, []particle{{Rank: i, Chosen: true}},
						[2][]float32{nil, {float32(zero) / float32(zero)}}, map[string]uint{"a": 1, "b": 2}, *big.NewInt(int64(i) << 40),
					})
					held.Set(w, e, before)
				}
			}
			w.SetName(e, "last")
			heat.Cells()[3] = 0.1
			s.Add("churn", func(sys *shoal.System) {
				sys.Where(shoal.Changed(shoal.Read[particle](sys)))
				sys.Each(func(t *shoal.Task) error {
					for _, e := range t.Entities() {
						if e.Index()%9 == uint32(t.Tick()) {
							t.Despawn(e)
							particles.Spawn(t, particle{Rank: int(e.Index())})
						}
					}
					return nil
				})
			})
			for range 3 {
				must(t, s.Run(t.Context(), 1))
				sum, err := w.Checksum()
				must(t, err)
				*out = binary.LittleEndian.AppendUint64(*out, sum)
			}
		})
	}
}
