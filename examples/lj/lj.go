// Package lj is the Lennard-Jones melt that LAMMPS uses as a benchmark: a
// periodic fcc crystal, integrated by velocity Verlet, with σ = ε = mass = 1.
//
// Each atom lists those within the cutoff and a skin. The lists serve until
// some atom has drifted half the skin, since no unlisted pair can have come
// within the cutoff before then.
package lj

import (
	"fmt"
	"math"
	"slices"

	"github.com/shoal-ecs/shoal"
)

const density, cutoff, skin, startTemperature, dt = 0.8442, 2.5, 0.3, 1.44, 0.005

// room is the starting capacity of an atom's list, which holds about 78.
const room = 96

// Motion is where an atom is and where it is going.
type Motion struct {
	At, Velocity, Force shoal.Vec
	// Drift is how far it has come since the lists were made.
	Drift shoal.Vec
}

// serial is an atom's place in the table of positions.
type serial int32

// roster lists the atoms that may be within the cutoff.
type roster []serial

// Potential is an atom's half of the energy of its pairs.
type Potential float64

// atom is the bundle for an atom.
type atom struct {
	Motion
	serial
	roster
	Potential
}

// spacing is the side of a unit cell, which holds four atoms.
func spacing() float64 { return math.Cbrt(4 / density) }

func (p Params) atoms() int { return 4 * p.Cells * p.Cells * p.Cells }

func (p Params) box() shoal.Box {
	side := float64(p.Cells) * spacing()
	return shoal.Box{Size: shoal.Vec{X: side, Y: side, Z: side}, Wrap: true}
}

// define adds the model's systems: atoms move, renew their lists if need be, and feel forces.
func define(w *shoal.World, s *shoal.Schedule, p Params) {
	box := p.box()
	positions := shoal.NewGrid[shoal.Vec](w, "positions", shoal.Lattice{Width: p.atoms(), Height: 1})
	space := shoal.NewNeighbours[serial](w, "atoms", box, cutoff+skin)
	drift := shoal.NewReduction(w, "largest squared drift", 0, math.Max)
	whenListsAreStale := func(sys *shoal.System) {
		squared := drift.Read(sys)
		sys.When(func() bool { return w.Tick() == 0 || *squared > skin*skin/4 })
	}

	s.Add("move", func(sys *shoal.System) {
		motion, number := shoal.Write[Motion](sys), shoal.Read[serial](sys)
		table, drifts := positions.Write(sys), drift.Write(sys)
		sys.Each(func(t *shoal.Task) error {
			motions, largest := motion.In(t), drifts.In(t)
			for i, n := range number.In(t) {
				m := &motions[i]
				m.Velocity = m.Velocity.Add(m.Force.Scale(dt / 2))
				step := m.Velocity.Scale(dt)
				m.At, m.Drift = box.Inside(m.At.Add(step)), m.Drift.Add(step)
				*largest = max(*largest, m.Drift.Dot(m.Drift))
				table.Set(t, shoal.Cell{X: int(n)}, m.At)
			}
			return nil
		})
	})
	s.Add("sort", func(sys *shoal.System) {
		motion, number, points := shoal.Write[Motion](sys), shoal.Read[serial](sys), space.Write(sys)
		whenListsAreStale(sys)
		sys.Each(func(t *shoal.Task) error {
			m, n := motion.In(t), number.In(t)
			for i, e := range t.Entities() {
				points.Put(t, e, m[i].At, n[i])
				m[i].Drift = shoal.Vec{}
			}
			return nil
		})
	})
	s.Add("list", func(sys *shoal.System) {
		motion, nearby, points := shoal.Read[Motion](sys), shoal.Write[roster](sys), space.Read(sys)
		whenListsAreStale(sys)
		sys.ChunkSize(256)
		sys.Each(func(t *shoal.Task) error {
			m, lists := motion.In(t), nearby.In(t)
			for i, e := range t.Entities() {
				list := lists[i][:0]
				for _, other := range points.Near(t, e, m[i].At) {
					list = append(list, other.Payload)
				}
				lists[i] = list
			}
			return nil
		})
	})
	s.Add("push", func(sys *shoal.System) {
		motion, potential := shoal.Write[Motion](sys), shoal.Write[Potential](sys)
		nearby, table := shoal.Read[roster](sys), positions.Read(sys)
		sys.ChunkSize(256)
		sys.Each(func(t *shoal.Task) error {
			motions, energy, all := motion.In(t), potential.In(t), table.Cells()
			buffer := make([]pair, 0, room)
			for i, list := range nearby.In(t) {
				m := &motions[i]
				buffer = slices.Grow(buffer, len(list))
				m.Force, energy[i] = interact(measure(buffer, m.At, list, all, box.Size.X))
				m.Velocity = m.Velocity.Add(m.Force.Scale(dt / 2))
			}
			return nil
		})
	})
}

// A pair is the offset from another atom, and 1 over its squared length, or 0 beyond the cutoff.
type pair struct {
	offset  shoal.Vec
	inverse float64
}

// measure fills in a pair for each of the others. It is apart from interact
// because the processor overlaps more rounds of two short loops than of one long one.
func measure(pairs []pair, at shoal.Vec, others roster, positions []shoal.Vec, side float64) []pair {
	pairs, halfSquared := pairs[:len(others)], side*side/4
	for i, n := range others {
		d := at.Sub(positions[n])
		squared := d.Dot(d)
		if squared > halfSquared { // the way round the box may be shorter
			d = shoal.Vec{X: shortest(d.X, side), Y: shortest(d.Y, side), Z: shortest(d.Z, side)}
			squared = d.Dot(d)
		}
		// A factor of 0 or 1 is cheaper than a branch that cannot be predicted.
		within := 0
		if squared < cutoff*cutoff {
			within = 1
		}
		pairs[i] = pair{d, float64(within) / squared}
	}
	return pairs
}

// interact returns the force on an atom from its pairs, and its share of their energy.
func interact(pairs []pair) (force shoal.Vec, _ Potential) {
	energy := 0.0
	for _, p := range pairs {
		r6 := p.inverse * p.inverse * p.inverse
		force = force.Add(p.offset.Scale(r6 * p.inverse * (r6 - 0.5)))
		energy += r6 * (r6 - 1)
	}
	return force.Scale(48), Potential(2 * energy)
}

// shortest is [shoal.Box.Offset] along one axis, small enough to inline in the inner loop.
func shortest(d, side float64) float64 { return d - side*float64(int(2*d/side)) }

// populate builds the crystal, and gives it random velocities with no net momentum.
func populate(w *shoal.World, p Params) error {
	side := p.box().Size.X
	if side < 2*cutoff {
		return fmt.Errorf("%d cells make a box of %.2f, less than twice the cutoff of %v; give at least 3", p.Cells, side, cutoff)
	}
	var sites []shoal.Vec
	var others roster
	for c := range p.Cells * p.Cells * p.Cells {
		corner := shoal.Vec{X: float64(c % p.Cells), Y: float64(c / p.Cells % p.Cells), Z: float64(c / p.Cells / p.Cells)}
		for _, basis := range []shoal.Vec{{}, {X: 0.5, Y: 0.5}, {X: 0.5, Z: 0.5}, {Y: 0.5, Z: 0.5}} {
			others, sites = append(others, serial(len(sites))), append(sites, corner.Add(basis).Scale(spacing()))
		}
	}
	// In a perfect crystal the forces cancel, and every atom has the energy of the first.
	_, energy := interact(measure(make([]pair, len(sites)), sites[0], others[1:], sites, side))
	atoms, rng := shoal.NewBundle[atom](w), w.Rand("populate")
	for i, v := range velocities(len(sites), &rng) {
		atoms.Spawn(w, atom{Motion{At: sites[i], Velocity: v}, serial(i), make(roster, 0, room), energy})
	}
	return nil
}

func velocities(n int, rng *shoal.Rand) []shoal.Vec {
	v, sum, kinetic := make([]shoal.Vec, n), shoal.Vec{}, 0.0
	for i := range v {
		v[i] = shoal.Vec{X: rng.NormFloat64(), Y: rng.NormFloat64(), Z: rng.NormFloat64()}
		sum = sum.Add(v[i])
	}
	for i := range v {
		v[i] = v[i].Sub(sum.Scale(1 / float64(n)))
		kinetic += v[i].Dot(v[i]) / 2
	}
	for i := range v {
		v[i] = v[i].Scale(math.Sqrt(startTemperature / temperature(kinetic, n)))
	}
	return v
}

// temperature counts 3N−3 degrees of freedom, as the net momentum is fixed.
func temperature(kinetic float64, atoms int) float64 { return 2 * kinetic / float64(3*atoms-3) }
