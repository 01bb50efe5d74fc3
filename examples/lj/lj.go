// Package lj is the Lennard-Jones melt that LAMMPS uses as a benchmark: a
// periodic fcc crystal, integrated by velocity Verlet, with σ = ε = mass = 1.
package lj

import (
	"fmt"
	"math"

	"github.com/shoal-ecs/shoal"
)

const cutoff, skin, startTemperature, dt = 2.5, 0.3, 1.44, 0.005

// Motion is where an atom is and where it is going.
type Motion struct {
	At, Velocity, Force shoal.Vec
	// Drift is not used: the survey of pairs tracks how far atoms have come.
	// The field is part of the layout of checkpoints.
	Drift shoal.Vec
}

// Potential is an atom's half of the energy of its pairs.
type Potential float64

// atom is the bundle for an atom.
type atom struct {
	Motion
	Potential
}

// spacing is the side of a unit cell, which holds four atoms: the cube root of 4/0.8442,
// for that density. Checkpoints hold the box that it gives, so its last bit must stay.
const spacing float64 = 1.6795961913825073

func (p Params) atoms() int { return 4 * p.Cells * p.Cells * p.Cells }

func (p Params) box() shoal.Box {
	side := float64(float64(p.Cells) * spacing)
	return shoal.Box{Size: shoal.Vec{X: side, Y: side, Z: side}, Wrap: true}
}

// define adds the model's systems: atoms move, push each other in pairs, and speed up.
func define(w *shoal.World, s *shoal.Schedule, p Params) {
	registerRetired(w, p)
	box := p.box()
	space := shoal.NewNeighbours[struct{}](w, "space", box, cutoff)
	loads := shoal.NewSurvey[load](w, "loads", space)

	s.Add("move", func(sys *shoal.System) {
		motion, points := shoal.Write[Motion](sys), space.Write(sys)
		sys.Each(func(t *shoal.Task) error {
			motions := motion.In(t)
			for i, e := range t.Entities() {
				m := &motions[i]
				m.Velocity = m.Velocity.Add(m.Force.Scale(dt / 2))
				m.At = box.Inside(m.At.Add(m.Velocity.Scale(dt)))
				points.Put(t, e, m.At, struct{}{})
			}
			return nil
		})
	})
	s.Add("interact", func(sys *shoal.System) { loads.EachPair(sys, skin, interact, load.plus) })
	s.Add("push", func(sys *shoal.System) {
		motion, potential, felt := shoal.Write[Motion](sys), shoal.Write[Potential](sys), loads.Read(sys)
		sys.Each(func(t *shoal.Task) error {
			motions, energy := motion.In(t), potential.In(t)
			for i, e := range t.Entities() {
				m := &motions[i]
				l, _ := felt.For(e)
				m.Force, energy[i] = l.force, l.energy
				m.Velocity = m.Velocity.Add(m.Force.Scale(dt / 2))
			}
			return nil
		})
	})
}

// A load is the force on an atom from some of its pairs, and its half of their energy.
type load struct {
	force  shoal.Vec
	energy Potential
}

func (l load) plus(m load) load { return load{l.force.Add(m.force), l.energy + m.energy} }

// interact adds a pair's loads to its two atoms. The offset leads from a to b.
func interact(_ *shoal.Task, a, b *shoal.SurveyPoint[load, struct{}], offset shoal.Vec, squared float64) {
	r2 := 1 / squared
	r6 := float64(r2 * r2 * r2)
	force, energy := offset.Scale(48*r2*r6*(r6-0.5)), Potential(2*r6*(r6-1))
	a.Result = load{a.Result.force.Sub(force), a.Result.energy + energy}
	b.Result = load{b.Result.force.Add(force), b.Result.energy + energy}
}

// populate builds the crystal, and gives it random velocities with no net momentum.
func populate(w *shoal.World, p Params) error {
	box := p.box()
	if side := box.Size.X; side < 2*cutoff {
		return fmt.Errorf("%d cells make a box of %.2f, less than twice the cutoff of %v; give at least 3", p.Cells, side, cutoff)
	}
	var sites []shoal.Vec
	for c := range p.Cells * p.Cells * p.Cells {
		corner := shoal.Vec{X: float64(c % p.Cells), Y: float64(c / p.Cells % p.Cells), Z: float64(c / p.Cells / p.Cells)}
		for _, basis := range []shoal.Vec{{}, {X: 0.5, Y: 0.5}, {X: 0.5, Z: 0.5}, {Y: 0.5, Z: 0.5}} {
			sites = append(sites, corner.Add(basis).Scale(spacing))
		}
	}
	// In a perfect crystal the forces cancel, and every atom has the energy of the first.
	var first, other shoal.SurveyPoint[load, struct{}]
	for _, site := range sites[1:] {
		if d := box.Offset(sites[0], site); d.Len() <= cutoff {
			interact(nil, &first, &other, d, d.Dot(d))
		}
	}
	atoms, rng := shoal.NewBundle[atom](w), w.Rand("populate")
	for i, v := range velocities(len(sites), &rng) {
		atoms.Spawn(w, atom{Motion{At: sites[i], Velocity: v}, first.Result.energy})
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
		kinetic += float64(v[i].Dot(v[i]) / 2)
	}
	for i := range v {
		v[i] = v[i].Scale(math.Sqrt(startTemperature / temperature(kinetic, n)))
	}
	return v
}

// temperature counts 3N−3 degrees of freedom, as the net momentum is fixed.
func temperature(kinetic float64, atoms int) float64 { return 2 * kinetic / float64(3*atoms-3) }
