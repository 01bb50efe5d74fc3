package race_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
	"github.com/shoal-ecs/shoal/internal/tests/probe"
	"github.com/shoal-ecs/shoal/internal/tests/soak"
	"github.com/shoal-ecs/shoal/terrain"
)

// A walker has a place in both kinds of space. Places are whole eighths, so that distances are exact.
type walker struct {
	At   shoal.Vec
	Cell shoal.Cell
	N    uint64
}

// A meadow is a world of walkers, whose systems compare the kit's answers with those of plain loops.
// During a run only the exclusive system "census" changes it.
type meadow struct {
	t       *testing.T
	w       *shoal.World
	s       *shoal.Schedule
	rng     *rand.Rand // for setting up
	box     shoal.AxisBox
	shape   shoal.AxisLattice
	walkers shoal.Component[walker]

	entities []shoal.Entity
	census   []walker // as entities
}

// expect takes no lock while all is well, since one would hide races.
func expect[T comparable](m *meadow, what string, where any, want, got T) {
	if want != got {
		m.t.Errorf("tick %d: %s of %v: got %v, want %v", m.w.Tick(), what, where, got, want)
	}
}

func (m *meadow) newWalker(n uint64) walker {
	within := func(size float64, bits uint64) float64 { return float64(bits%uint64(8*size)) / 8 }
	at := shoal.Vec{X: within(m.box.Size.X, n>>8), Y: within(m.box.Size.Y, n>>24)}
	return walker{at, m.shape.Cell(int(n >> 40 % uint64(m.shape.Len()))), n}
}

// add adds a system with a random chunk size.
func (m *meadow) add(name string, setUp func(sys *shoal.System)) {
	m.s.Add(name, func(sys *shoal.System) {
		sys.ChunkSize(PickFrom(m.rng, []int{3, 16, 50}))
		setUp(sys)
	})
}

type walkerFunc = func(task *shoal.Task, e shoal.Entity, own walker)

// eachWalker adds a system that calls what setUp returns for each walker.
func (m *meadow) eachWalker(name string, setUp func(sys *shoal.System) walkerFunc) {
	m.add(name, func(sys *shoal.System) {
		own, visit := shoal.Read[walker](sys), setUp(sys)
		sys.Each(func(task *shoal.Task) error {
			dawdle()
			for row, e := range task.Entities() {
				visit(task, e, own.In(task)[row])
			}
			return nil
		})
	})
}

// sum adds up what of returns for each walker.
func (m *meadow) sum(of func(e shoal.Entity, w walker) uint64) (total uint64) {
	for i, e := range m.entities {
		total += of(e, m.census[i])
	}
	return total
}

func when(holds bool, n uint64) uint64 {
	if holds {
		return n
	}
	return 0
}

func plus(a, b uint64) uint64 { return a + b }

// move leaves the population alone in two ticks of three, so that a survey can keep its lists of pairs.
func (m *meadow) move() {
	m.add("move", func(sys *shoal.System) {
		own := shoal.Write[walker](sys)
		sys.Spawns(func(entities int) int { return entities / 16 })
		sys.Each(func(task *shoal.Task) error {
			rows, draws, cells := own.In(task), task.Float64s(1), shoal.Scratch[shoal.Cell](task, len(task.Entities()))
			for i := range rows {
				expect(m, "the scratch memory", i, shoal.Cell{}, cells[i])
				cells[i] = rows[i].Cell
			}
			m.shape.Wander(task, cells, 2)
			for i, e := range task.Entities() {
				first, second, w := task.Rand(e, 1), task.Rand(e, 2), &rows[i]
				expect(m, "the draw", e, first.Float64(), draws[i])
				expect(m, "the step", e, m.shape.RandomNeighbour(w.Cell, &second), cells[i])
				w.Cell, w.N = cells[i], Stir(w.N, first.Uint64())
				w.At.X = math.Mod(w.At.X+float64(w.N>>32%2)/8, m.box.Size.X)
				if task.Tick()%3 == 0 && draws[i] < 0.1 {
					task.Despawn(e)
					m.walkers.Spawn(task, m.newWalker(w.N))
				}
			}
			return nil
		})
	})
	m.s.Add("census", func(sys *shoal.System) {
		sys.Exclusive(func(w *shoal.World) error {
			m.entities, m.census = nil, nil
			for c := range w.Query(m.walkers).Chunks() {
				m.entities, m.census = append(m.entities, c.Entities()...), append(m.census, m.walkers.In(c)...)
			}
			return nil
		})
	})
}

// inHalves has one system write half of the walkers to a part, and another add the rest.
func inHalves[W any](m *meadow, name string, write, add func(*shoal.System) W, put func(W, *shoal.Task, shoal.Entity, walker)) {
	for half, declare := range []func(*shoal.System) W{write, add} {
		m.eachWalker(fmt.Sprint(name, half), func(sys *shoal.System) walkerFunc {
			out := declare(sys)
			return func(task *shoal.Task, e shoal.Entity, own walker) {
				if own.N>>33%2 == uint64(half) {
					put(out, task, e, own)
				}
			}
		})
	}
}

func (m *meadow) search() {
	const radius = 2
	space := shoal.NewAxisNeighbours[uint64](m.w, "space", m.box, radius)
	inHalves(m, "place", space.Write, space.Add, func(out shoal.NeighboursWriter[uint64], task *shoal.Task, e shoal.Entity, own walker) {
		out.Put(task, e, own.At, own.N)
	})
	payloads := func(found []shoal.Neighbour[uint64]) (total uint64) {
		for _, n := range found {
			total += n.Payload
		}
		return total
	}
	type point = shoal.SurveyPoint[uint64, uint64]
	points, pairs := shoal.NewSurvey[uint64](m.w, "points", space), shoal.NewSurvey[uint64](m.w, "pairs", space)
	m.add("survey points", func(sys *shoal.System) {
		points.EachPoint(sys, func(_ *shoal.Task, p *point, others []shoal.Neighbour[uint64]) { p.Result = payloads(others) })
	})
	m.add("survey pairs", func(sys *shoal.System) {
		pairs.EachPair(sys, PickFrom(m.rng, []float64{0, 0.3, 1}), func(_ *shoal.Task, a, b *point, _ shoal.Vec, _ float64) {
			a.Result, b.Result = a.Result+b.Payload, b.Result+a.Payload
		}, plus)
	})
	m.eachWalker("search", func(sys *shoal.System) walkerFunc {
		in, surveys := space.Read(sys), []shoal.SurveyReader[uint64]{points.Read(sys), pairs.Read(sys)}
		return func(task *shoal.Task, e shoal.Entity, own walker) {
			var others []shoal.Neighbour[uint64]
			for i, other := range m.census {
				if d := m.box.Offset(own.At, other.At); m.entities[i] != e {
					others = append(others, shoal.Neighbour[uint64]{Payload: other.N, Squared: d.X*d.X + d.Y*d.Y, Entity: m.entities[i]})
				}
			}
			slices.SortFunc(others, func(a, b shoal.Neighbour[uint64]) int {
				return cmp.Or(cmp.Compare(a.Squared, b.Squared), cmp.Compare(a.Entity.Bits(), b.Entity.Bits()))
			})
			within := func(r float64) (total uint64) {
				for i := 0; i < len(others) && others[i].Squared <= r*r; i++ {
					total += others[i].Payload
				}
				return total
			}
			expect(m, "Near", e, within(radius), payloads(in.Near(task, e, own.At)))
			expect(m, "Within", e, within(float64(own.N>>35%5)), payloads(in.Within(task, e, own.At, float64(own.N>>35%5))))
			expect(m, "Nearest", e, payloads(others[:4]), payloads(in.Nearest(task, e, own.At, 4)))
			for _, survey := range surveys {
				got, _ := survey.For(e)
				expect(m, "a survey", e, within(radius), got)
			}
		}
	})
}

func (m *meadow) occupy() {
	rooms := shoal.NewAxisOccupants(m.w, "rooms", m.shape)
	inHalves(m, "enter", rooms.Write, rooms.Add, func(out shoal.OccupantsWriter, task *shoal.Task, e shoal.Entity, own walker) {
		out.Put(task, e, own.Cell)
	})
	totals := shoal.NewTotals(m.w, "totals", 0, plus)
	m.eachWalker("greet", func(sys *shoal.System) walkerFunc {
		in, out := rooms.Read(sys), totals.Write(sys)
		return func(task *shoal.Task, _ shoal.Entity, own walker) {
			for _, other := range in.At(own.Cell) {
				out.Send(task, other, own.N)
			}
		}
	})
	m.eachWalker("hear", func(sys *shoal.System) walkerFunc {
		in := totals.Read(sys)
		return func(_ *shoal.Task, e shoal.Entity, own walker) {
			want := m.sum(func(_ shoal.Entity, other walker) uint64 { return when(other.Cell == own.Cell, other.N) })
			expect(m, "the total", e, want, in.For(e))
		}
	})
}

// pair has the frozen walkers offered, and the others ask.
func (m *meadow) pair() {
	const keys = 7
	pairs, frozen := shoal.NewPairs[uint64](m.w, "pairs"), shoal.NewComponent[Frozen](m.w)
	for side, term := range []shoal.Term{frozen, shoal.Without(frozen)} {
		m.add(fmt.Sprint("seek ", side), func(sys *shoal.System) {
			own, out := shoal.Read[walker](sys), pairs.Write(sys)
			sys.Where(term)
			sys.Each(func(task *shoal.Task) error {
				wishes := shoal.Scratch[uint64](task, len(task.Entities()))
				for i, w := range own.In(task) {
					wishes[i] = w.N % keys
				}
				[]func(*shoal.Task, []uint64){out.OfferAll, out.AskAll}[side](task, wishes)
				return nil
			})
		})
	}
	m.add("meet", func(sys *shoal.System) {
		in, others, tags := pairs.Read(sys), shoal.Lookup[walker](sys), shoal.Lookup[Frozen](sys)
		offered := func(e shoal.Entity) bool { return tags.Ref(e) != nil }
		Once(func(*shoal.Task) {
			var offers, asks, paired [keys]int
			for i, e := range m.entities {
				key := m.census[i].N % keys
				if offered(e) {
					offers[key]++
				} else {
					asks[key]++
				}
				if partner, ok := in.Partner(e); ok {
					back, _ := in.Partner(partner)
					paired[key]++
					expect(m, "the partner", e, [3]any{e, key, !offered(e)}, [3]any{back, others.Ref(partner).N % keys, offered(partner)})
				}
			}
			for key := range keys {
				expect(m, "the paired", key, 2*min(offers[key], asks[key]), paired[key])
			}
		})(sys)
	})
}

// rank checks that no thing is overfull, and that all which a walker prefers to its prize are full.
func (m *meadow) rank() {
	claims := shoal.NewRankedClaims[uint64](m.w, "things")
	room := func(key uint64) int { return int(key % 4) }
	wishes := func(w walker) []uint64 { return []uint64{w.N % 7, w.N % 23, w.N % 61} }
	m.eachWalker("wish", func(sys *shoal.System) walkerFunc {
		out := claims.Write(sys)
		out.Room(room)
		return func(task *shoal.Task, e shoal.Entity, own walker) { out.Ask(task, e, wishes(own)...) }
	})
	m.add("win", func(sys *shoal.System) {
		in := claims.Read(sys)
		Once(func(*shoal.Task) {
			taken := map[uint64]int{}
			for _, e := range m.entities {
				if key, won := in.Won(e); won {
					taken[key]++
				}
			}
			for i, e := range m.entities {
				lost := wishes(m.census[i])
				if key, won := in.Won(e); won {
					expect(m, "whether it was wished and had room, the prize", e, true, slices.Contains(lost, key) && taken[key] <= room(key))
					lost = lost[:max(slices.Index(lost, key), 0)]
				}
				for _, key := range lost {
					expect(m, "the winners", key, room(key), taken[key])
				}
			}
		})(sys)
	})
}

// grow edits a grid one walker at a time, and then replaces it row by row.
func (m *meadow) grow() {
	grass, plain := shoal.NewAxisGrid[uint8](m.w, "grass", m.shape), shoal.Lattice{Width: m.shape.Width, Height: m.shape.Height}
	var want []uint8 // guarded by the systems' access to the grid
	m.add("foresee", func(sys *shoal.System) {
		in := grass.Read(sys)
		Once(func(*shoal.Task) {
			trodden := slices.Clone(in.Cells())
			for _, w := range m.census {
				trodden[m.shape.Index(w.Cell)]++
			}
			want = slices.Clone(trodden)
			for i := range want {
				for c := range plain.Moore(plain.Cell(i), 1) {
					want[i] += uint8(when(trodden[plain.Index(c)] == 1, 1))
				}
				want[i] %= 3
			}
		})(sys)
	})
	m.add("tread", func(sys *shoal.System) {
		own, editor := shoal.Read[walker](sys), grass.Edit(sys)
		sys.OneAtATime(func(task *shoal.Task) error {
			editor.Cells(task)[m.shape.Index(own.In(task)[0].Cell)]++
			return nil
		})
	})
	m.add("grow", func(sys *shoal.System) {
		in := grass.Read(sys)
		grass.UpdateRows(sys, func(task *shoal.Task, y int, row []uint8) error {
			cells := shoal.Scratch[shoal.Cell](task, len(row))
			for x := range cells {
				cells[x] = shoal.Cell{X: x, Y: y}
			}
			for x, n := range shoal.CountAround(plain, in.Cells(), cells, 1, 1) {
				row[x] = (in.Row(y)[x] + uint8(n)) % 3
			}
			return nil
		})
	})
	m.add("graze", func(sys *shoal.System) {
		in := grass.Read(sys)
		EachIndex(sys, m.shape.Len(), func(task *shoal.Task, i int) error {
			cells := slices.Collect(m.shape.Moore(m.shape.Cell(i), 1))
			for j, got := range in.AtAll(task, cells) {
				expect(m, "the grass", cells[j], want[m.shape.Index(cells[j])], got)
			}
			return nil
		})
	})
}

// flee checks that each distance is that of the cheapest step, which only the right ones all are.
func (m *meadow) flee() {
	exits := terrain.NewDistances(m.w, "exits", m.shape)
	exit := m.shape.Cell(m.rng.IntN(m.shape.Len()))
	exits.SetGoal(exit, true)
	m.eachWalker("dig", func(sys *shoal.System) walkerFunc {
		out := exits.Write(sys)
		return func(task *shoal.Task, _ shoal.Entity, own walker) {
			if own.N>>36%4 == 0 && own.Cell != exit {
				out.SetCost(task, own.Cell, []float64{1, 2, 5, terrain.Wall}[own.N>>40%4])
			}
		}
	})
	m.add("flee", func(sys *shoal.System) {
		in := exits.Read(sys)
		EachIndex(sys, m.shape.Len(), func(_ *shoal.Task, i int) error {
			from, want := m.shape.Cell(i), math.Inf(1)
			for to := range m.shape.Moore(from, 1) {
				if in.Cost(shoal.Cell{X: from.X, Y: to.Y}) == terrain.Wall || in.Cost(shoal.Cell{X: to.X, Y: from.Y}) == terrain.Wall {
					continue
				}
				length := math.Sqrt(float64(when(from.X != to.X, 1) + when(from.Y != to.Y, 1)))
				want = min(want, in.At(to)+length*(in.Cost(from)+in.Cost(to))/2)
			}
			if from == exit {
				want = 0
			}
			if got := in.At(from); !(math.Abs(got-want) < 1e-9) {
				expect(m, "the distance", from, want, got)
			}
			return nil
		})
	})
}

func newMeadow(t *testing.T, seed uint64, workers int) *meadow {
	w, rng := shoal.NewWorld(shoal.Seed(seed), shoal.ReuseSlices()), NewRNG(seed, 0)
	probe.CrampShards(w, 2, 40)
	m := &meadow{t: t, w: w, s: shoal.NewSchedule(w, shoal.Workers(workers)), rng: rng, walkers: shoal.NewComponent[walker](w)}
	m.box = shoal.AxisBox{Size: shoal.Vec{X: float64(5 + rng.IntN(20)), Y: float64(5 + rng.IntN(20))}, Wrap: shoal.Axes(rng.IntN(4))}
	m.shape = shoal.AxisLattice{Width: 3 + rng.IntN(12), Height: 3 + rng.IntN(12), Wrap: shoal.Axes(rng.IntN(4))}
	for range 20 + rng.IntN(100) {
		if e := m.walkers.Spawn(w, m.newWalker(rng.Uint64())); rng.IntN(2) == 0 {
			shoal.NewComponent[Frozen](w).Set(w, e, Frozen{})
		}
	}
	m.move()
	parts := []func(){m.search, m.occupy, m.pair, m.rank, m.grow, m.flee}
	for _, i := range rng.Perm(len(parts)) {
		parts[i]()
	}
	return m
}

func TestRaceKitAgainstPlainLoops(t *testing.T) {
	soak.Rounds(t, soak.Seeds(6), func(seed uint64) {
		const ticks = 4
		rng, alone := NewRNG(seed, 1), newMeadow(t, seed, 1)
		RunTicks(t, alone.s, ticks)
		defer soak.UseProcs(PickFrom(rng, []int{1, 2, 4, 16}))()
		m := newMeadow(t, seed, PickFrom(rng, []int{2, 3, 8, 64}))
		RunTicks(t, m.s, 1+rng.IntN(2))
		mark := CloneOf(t, m.w)
		require.NoError(t, m.w.Reseed(seed+1))
		RunTicks(t, m.s, 2)
		require.NoError(t, m.w.Restore(mark))
		if rng.IntN(2) == 0 {
			require.NoError(t, m.w.Shrink())
		}
		RunTicks(t, m.s, ticks-int(m.w.Tick()))
		require.NoError(t, probe.CheckInvariants(m.w))
		require.Empty(t, DiffOf(t, alone.w, m.w))
		require.Equal(t, ChecksumOf(t, alone.w), ChecksumOf(t, m.w))
		neverRan, neverMatched := m.s.Unused()
		require.Empty(t, neverRan)
		require.Subset(t, []string{"seek 0", "seek 1"}, neverMatched, "only a side of the pairs may be empty")
		soak.Operations.Add((2*ticks + 2) * int64(len(m.entities)))
	})
}
