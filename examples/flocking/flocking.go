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
	"github.com/shoal-ecs/shoal/portable"
)

// Bird is a place and a velocity of length 1.
type Bird struct{ At, Velocity shoal.Vec }

const (
	cohesion, matching, separation = 0.03, 0.05, 0.015
	tooClose                       = 1
)

// define adds the model's systems: birds show themselves, steer and fly.
func define(w *shoal.World, s *shoal.Schedule, p Params) {
	sky := shoal.Box{Size: shoal.Vec{X: p.Width, Y: p.Height}, Wrap: true}
	flock := shoal.NewNeighbours[shoal.Vec](w, "flock", sky, p.Sight)
	turns := shoal.NewSurvey[shoal.Vec](w, "turns", flock)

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
	s.Add("steer", func(sys *shoal.System) { turns.EachPoint(sys, steer) })
	s.Add("fly", func(sys *shoal.System) {
		bird, turn := shoal.Write[Bird](sys), turns.Read(sys)
		sys.Each(func(t *shoal.Task) error {
			birds := bird.In(t)
			for i, e := range t.Entities() {
				velocity, _ := turn.For(e)
				birds[i] = Bird{sky.Inside(birds[i].At.Add(velocity)), velocity}
			}
			return nil
		})
	})
}

// steer works out a bird's new velocity. Each payload is an old one.
func steer(_ *shoal.Task, b *shoal.SurveyPoint[shoal.Vec, shoal.Vec], others []shoal.Neighbour[shoal.Vec]) {
	var towards, along, away shoal.Vec
	for i := range others {
		towards, along = towards.Add(others[i].Offset), along.Add(others[i].Payload)
		if others[i].Squared < tooClose*tooClose {
			away = away.Sub(others[i].Offset)
		}
	}
	pull := towards.Scale(cohesion).Add(along.Scale(matching)).Add(away.Scale(separation))
	b.Result = b.Payload
	if turned := b.Payload.Add(pull.Scale(1 / float64(max(len(others), 1)))); turned.Len() > 0 {
		b.Result = turned.Scale(1 / turned.Len())
	}
}

// populate scatters the birds, with random headings.
func populate(w *shoal.World, p Params) error {
	birds, rng := shoal.NewComponent[Bird](w), w.Rand("populate")
	for range p.Birds {
		at := shoal.Vec{X: rng.Float64() * p.Width, Y: rng.Float64() * p.Height}
		heading := rng.Float64() * 2 * math.Pi
		birds.Spawn(w, Bird{at, shoal.Vec{X: portable.Cos(heading), Y: portable.Sin(heading)}})
	}
	return nil
}
