package processors_test

import (
	"math"
	"testing"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/portable"
	"github.com/shoal-ecs/shoal/terrain"
)

// pinEach pins what many calls give, which share a stream.
func pinEach(t *testing.T, name string, want uint64, call func(r *shoal.Rand, out *results)) {
	pin(t, name, want, func(_ *testing.T, out *results) {
		r := shoal.NewWorld().Rand(name)
		for range 4000 {
			call(&r, out)
		}
	})
}

// number is mostly of moderate size, but may be any float64 at all.
func number(r *shoal.Rand) float64 {
	switch r.IntN(16) {
	case 0:
		return []float64{0, math.Copysign(0, -1), 1, -1, 3, 5e-324, math.Inf(1), math.Inf(-1), math.NaN()}[r.IntN(9)]
	case 1, 2:
		return math.Float64frombits(r.Uint64())
	}
	return math.Ldexp(r.Float64()-0.5, r.IntN(20)-8)
}

func vec(r *shoal.Rand) shoal.Vec { return shoal.Vec{X: number(r), Y: number(r), Z: number(r)} }

func TestFunctions(t *testing.T) {
	pinEach(t, "Exp", 0xb41368687c23ed9f, func(r *shoal.Rand, out *results) { out.add(portable.Exp(number(r))) })
	pinEach(t, "Log", 0x2e32f680bb818daa, func(r *shoal.Rand, out *results) { out.add(portable.Log(number(r))) })
	pinEach(t, "Pow", 0xdf1ad8a3edac3134, func(r *shoal.Rand, out *results) { out.add(portable.Pow(number(r), number(r))) })
	pinEach(t, "Sin", 0x4e024869a01ed92e, func(r *shoal.Rand, out *results) { out.add(portable.Sin(number(r))) })
	pinEach(t, "Cos", 0x0778763c867ce389, func(r *shoal.Rand, out *results) { out.add(portable.Cos(number(r))) })
	pinEach(t, "Atan2", 0xbba0dcabff0cb93e, func(r *shoal.Rand, out *results) { out.add(portable.Atan2(number(r), number(r))) })
	pinEach(t, "Tanh", 0x216aacfccdf80127, func(r *shoal.Rand, out *results) { out.add(portable.Tanh(number(r))) })
}

func TestDraws(t *testing.T) {
	// A sum shows whether a draw ends in a product that its caller can fuse.
	pinEach(t, "NormFloat64", 0x723ad8ca595e93a5, func(r *shoal.Rand, out *results) { out.add(0.1 + r.NormFloat64()) })
	pinEach(t, "ExpFloat64", 0x89c966d84a4d4255, func(r *shoal.Rand, out *results) { out.add(0.1 + r.ExpFloat64()) })
	pinEach(t, "Poisson", 0x0d5c3b2fcf19167c, func(r *shoal.Rand, out *results) { out.add(float64(r.Poisson(math.Ldexp(r.Float64(), r.IntN(31))))) })
	pinEach(t, "Binomial", 0x8d2817c9a0f2c67c, func(r *shoal.Rand, out *results) { out.add(float64(r.Binomial(1<<r.IntN(31), r.Float64()))) })
	pinEach(t, "Choose", 0x9c0b7019e6c8d80d, func(r *shoal.Rand, out *results) { out.add(float64(r.Choose([]float64{0.1, r.Float64(), 0, 0.7}))) })
	pinEach(t, "Shuffle", 0x5dcca78f75a1f5c8, func(r *shoal.Rand, out *results) { r.Shuffle(5, func(i, j int) { out.add(float64(i), float64(j)) }) })
}

func TestDistances(t *testing.T) {
	pin(t, "Distances", 0x329820174d6f18dd, func(_ *testing.T, out *results) {
		w, shape := shoal.NewWorld(), shoal.AxisLattice{Width: 70, Height: 30, Wrap: shoal.WrapX}
		field, r := terrain.NewDistances(w, "exit", shape), w.Rand("costs")
		field.SetGoal(shoal.Cell{}, true)
		for i := range shape.Len() {
			field.SetCost(shape.Cell(i), 0.1+r.Float64())
		}
		for i := range shape.Len() {
			out.add(field.At(shape.Cell(i)))
		}
	})
}

func TestOtherSearches(t *testing.T) {
	pin(t, "Nearest and Within", 0x2dc0404ce8b742d8, func(t *testing.T, out *results) {
		w, channel := shoal.NewWorld(), shoal.AxisBox{Size: shoal.Vec{X: 7, Y: 5, Z: 3}, Wrap: shoal.WrapX}
		near, r, s := shoal.NewAxisNeighbours[int](w, "near", channel, 0.9), w.Rand("points"), shoal.NewSchedule(w)
		place := func() shoal.Vec { return shoal.Vec{X: r.Float64(), Y: r.Float64(), Z: r.Float64()}.Scale(8) }
		s.Add("search and put", func(sys *shoal.System) {
			in, next := near.Read(sys), near.Write(sys)
			sys.Once(func(t *shoal.Task) error {
				for i := range 500 {
					at := place()
					next.Put(t, shoal.Entity{}, at, i)
					for _, n := range in.Nearest(t, shoal.Entity{}, at, 7) {
						out.add(n.Squared, n.Offset.X, float64(n.Payload))
					}
					for _, n := range in.Within(t, shoal.Entity{}, at, float64(2*r.Float64())) {
						out.add(n.Squared, float64(n.Payload))
					}
				}
				return nil
			})
		})
		must(t, s.Run(t.Context(), 3))
	})
}

func TestArithmetic(t *testing.T) {
	pinEach(t, "Vec", 0x798d3aeffe6dd971, func(r *shoal.Rand, out *results) {
		u, v, box := vec(r), vec(r), shoal.Box{Size: shoal.Vec{X: 0.7, Y: 30, Z: 1e-3}, Wrap: true}
		w, d := u.Scale(number(r)).Add(v).Sub(v.Scale(0.3)), box.Offset(u, v)
		out.add(w.X, w.Y, w.Z, d.X, d.Y, d.Z, u.Dot(v)+1, u.Len())
	})
	pinEach(t, "Summary", 0x1f205eb0c726390b, func(r *shoal.Rand, out *results) {
		var s shoal.Summary
		for range r.IntN(6) {
			s.Add(number(r))
		}
		out.add(s.Sum(), s.Mean(), s.Variance(), s.Min(), s.Max())
	})
	pinEach(t, "Histogram", 0x6c284bf157a57375, func(r *shoal.Rand, out *results) {
		h := shoal.Histogram{Low: -r.Float64(), High: float64(1+r.IntN(30)) / 10, Bins: make([]int, 7)}
		for k := range h.Bins {
			h.Add(h.Low + float64((h.High-h.Low)/7*float64(k))) // on an edge, or just beside it
			h.Add(number(r))
		}
		for _, n := range append(h.Bins, h.Below, h.Above, h.NaN) {
			out.add(float64(n))
		}
	})
}

// Each processor has its own NaN for an invalid operation.
func TestNaNs(t *testing.T) {
	type value struct {
		Wide    float64
		Narrow  float32
		Complex complex128
		Deep    map[int][]float64
	}
	pin(t, "NaNs", 0x3214d250b68b4f96, func(t *testing.T, out *results) {
		w := shoal.NewWorld()
		values := shoal.NewComponent[value](w)
		shoal.NameType[value](w, "value")
		for _, x := range []float64{0, math.Inf(1), math.NaN(), -1} {
			values.Spawn(w, value{x / x, float32(x) - float32(x), complex(math.Sqrt(x), -x), map[int][]float64{1: {min(x, 1), max(-x, 1)}}})
		}
		out.addDigest(t, w)
	})
}

func TestVerifyCountsAllNaNsAsOne(t *testing.T) {
	must(t, shoal.Verify(t.Context(), func(workers int) (*shoal.Schedule, error) {
		w := shoal.NewWorld()
		shoal.NewComponent[shoal.Vec](w).Spawn(w, shoal.Vec{Y: math.Float64frombits(0xfff8<<48 + uint64(workers))})
		return shoal.NewSchedule(w, shoal.Workers(workers)), nil
	}, 1))
}

// A particle has an int, so that its size differs between processors.
type particle struct {
	At     shoal.Vec
	Rank   int
	Push   float64
	Chosen bool
}

func TestKit(t *testing.T) {
	flat, deep := shoal.Vec{X: 41.3, Y: 37.1}, shoal.Vec{X: 11.3, Y: 9.7, Z: 13.1}
	pin(t, "torus", 0xd2d3ceb66b0c3303, kit(shoal.Box{Size: flat, Wrap: true}, 0))
	pin(t, "room", 0x6d16cf12d2f8378d, kit(shoal.Box{Size: deep}, 0))
	// Cells are then hashed, and the numbers of the strays' fit no integer.
	pin(t, "strays", 0xa41c2f1250385bf7, kit(shoal.Box{Size: deep}, 1e30))
}

// kit has what neighbours, surveys, totals, claims and reductions give depend on their order.
func kit(box shoal.Box, stray float64) func(*testing.T, *results) {
	return func(t *testing.T, out *results) {
		w := shoal.NewWorld()
		s, r := shoal.NewSchedule(w, shoal.Workers(2)), w.Rand("kit")
		particles, plus := shoal.NewComponent[particle](w), func(a, b float64) float64 { return a + b }
		for i := range 1500 {
			at := shoal.Vec{X: float64(r.Float64() * box.Size.X), Y: float64(r.Float64() * box.Size.Y), Z: float64(r.Float64() * box.Size.Z)}
			if i%100 == 0 {
				at = at.Add(shoal.Vec{X: 1, Y: -1}.Scale(stray * r.NormFloat64()))
			}
			particles.Spawn(w, particle{At: at, Rank: i - 700})
		}
		near, pushes := shoal.NewNeighbours[int](w, "near", box, 1.3), shoal.NewTotals(w, "pushes", 0, plus)
		energy, summary := shoal.NewSurvey[float64](w, "energy", near), shoal.NewSummary(w, "summary")
		seats := shoal.NewClaims[shoal.Cell](w, "seats")
		each := func(sys *shoal.System, visit func(t *shoal.Task, e shoal.Entity, p *particle)) {
			column := shoal.Write[particle](sys)
			sys.Each(func(t *shoal.Task) error {
				for i, e := range t.Entities() {
					visit(t, e, &column.In(t)[i])
				}
				return nil
			})
		}
		s.Add("show", func(sys *shoal.System) {
			points, claims := near.Write(sys), seats.Write(sys)
			each(sys, func(t *shoal.Task, e shoal.Entity, p *particle) {
				points.Put(t, e, p.At, p.Rank)
				claims.Ask(t, e, shoal.Cell{X: p.Rank % 7 << 28, Y: p.Rank % 11})
			})
		})
		s.Add("pairs", func(sys *shoal.System) {
			energy.EachPair(sys, 0.2, func(_ *shoal.Task, a, b *shoal.SurveyPoint[float64, int], offset shoal.Vec, squared float64) {
				a.Result, b.Result = a.Result+squared, b.Result+offset.X
			}, plus)
		})
		s.Add("push", func(sys *shoal.System) {
			points, sent := near.Read(sys), pushes.Write(sys)
			each(sys, func(t *shoal.Task, e shoal.Entity, p *particle) {
				for _, other := range points.Near(t, e, p.At) {
					p.Push += other.Offset.Y + float64(other.Payload)
					sent.Send(t, other.Entity, other.Squared)
				}
			})
		})
		s.Add("move", func(sys *shoal.System) {
			felt, got, claims, all := energy.Read(sys), pushes.Read(sys), seats.Read(sys), summary.Write(sys)
			each(sys, func(t *shoal.Task, e shoal.Entity, p *particle) {
				own, _ := felt.For(e)
				_, p.Chosen = claims.Won(e)
				p.At = box.Inside(p.At.Add(shoal.Vec{X: own, Y: got.For(e)}.Scale(0.002)))
				all.In(t).Add(p.Push)
			})
		})
		must(t, s.Run(t.Context(), 4))
		out.addDigest(t, w)
		out.add(summary.Value().Mean(), summary.Value().Variance())
	}
}
