// Package flocking is Reynolds' boids on a torus: birds close up, fall in line
// and keep their distance.
//
// It has the rules and sizes of JuliaDynamics' ABMFrameworksComparison. That
// suite wakes birds one at a time in random order; here they all steer by the
// flock as it stood at the start of the tick.
package flocking

import (
	"math"

	"github.com/shoal-ecs/shoal"
)

// Bird is a place and a velocity of length 1.
type Bird struct{ At, Velocity shoal.Vec }

const (
	cohesion, matching, separation = 0.03, 0.05, 0.015
	tooClose                       = 1
)

func (p Params) sky() shoal.Box {
	return shoal.Box{Size: shoal.Vec{X: p.Width, Y: p.Height}, Wrap: true}
}

// define adds the model's systems: birds show themselves, and then steer and fly.
func define(w *shoal.World, s *shoal.Schedule, p Params) {
	sky := p.sky()
	flock := shoal.NewNeighbours[shoal.Vec](w, "flock", sky, p.Sight)

	s.Add("show", func(sys *shoal.System) {
		bird, seen := shoal.Read[Bird](sys), flock.Write(sys)
		sys.Each(func(t *shoal.Task) error {
			birds := bird.In(t)
			for i, e := range t.Entities() {
				seen.Put(t, e, birds[i].At, birds[i].Velocity)
			}
			return nil
		})
	})
	s.Add("fly", func(sys *shoal.System) {
		bird, seen := shoal.Write[Bird](sys), flock.Read(sys)
		sys.Each(func(t *shoal.Task) error {
			birds := bird.In(t)
			for i, e := range t.Entities() {
				b := &birds[i]
				b.Velocity = steer(b.Velocity, seen.Near(t, e, b.At))
				b.At = sky.Inside(b.At.Add(b.Velocity))
			}
			return nil
		})
	})
}

// steer returns a bird's new velocity. The others' payloads are their velocities.
func steer(velocity shoal.Vec, others []shoal.Neighbour[shoal.Vec]) shoal.Vec {
	var pull shoal.Vec
	for _, other := range others {
		pull = pull.Add(other.Offset.Scale(cohesion)).Add(other.Payload.Scale(matching))
		if other.Squared < tooClose*tooClose {
			pull = pull.Sub(other.Offset.Scale(separation))
		}
	}
	turned := velocity.Add(pull.Scale(1 / float64(max(len(others), 1))))
	if length := turned.Len(); length > 0 {
		return turned.Scale(1 / length)
	}
	return velocity
}

// populate scatters the birds, with random headings.
func populate(w *shoal.World, p Params) error {
	birds, rng := shoal.NewComponent[Bird](w), w.Rand("populate")
	for range p.Birds {
		at := shoal.Vec{X: rng.Float64() * p.Width, Y: rng.Float64() * p.Height}
		sin, cos := math.Sincos(rng.Float64() * 2 * math.Pi)
		birds.Spawn(w, Bird{at, shoal.Vec{X: cos, Y: sin}})
	}
	return nil
}
