package work

import (
	"math/rand/v2"

	"github.com/shoal-ecs/shoal"
)

// MoverBytes is the size of the components of an entity in [Move] and [Churn].
const MoverBytes = 32

// Components and bundles are plain values.
type (
	vec      struct{ X, Y float64 }
	position vec
	velocity vec
	// extra is a different component for each T.
	extra[T any] vec

	mover struct {
		P position
		V velocity
	}
	ten struct {
		P position
		V velocity
		A extra[[1]byte]
		B extra[[2]byte]
		C extra[[3]byte]
		D extra[[4]byte]
		E extra[[5]byte]
		F extra[[6]byte]
		G extra[[7]byte]
		H extra[[8]byte]
	}
	eleven struct {
		P position
		V velocity
		A extra[[1]byte]
		B extra[[2]byte]
		C extra[[3]byte]
		D extra[[4]byte]
		E extra[[5]byte]
		F extra[[6]byte]
		G extra[[7]byte]
		H extra[[8]byte]
		I extra[[9]byte]
	}
)

// place and speed tell entities apart, and are whole so that their sums are exact.
func place(i int) position { return position{X: float64(i)} }
func speed(i int) velocity { return velocity{1, float64(i % 7)} }

func newMover(i int) mover   { return mover{place(i), speed(i)} }
func newTen(i int) ten       { return ten{P: place(i), V: speed(i)} }
func newEleven(i int) eleven { return eleven{P: place(i), V: speed(i)} }

// shuffled returns the numbers up to n in an order that is the same on every run.
func shuffled(n int) []int { return rand.New(rand.NewPCG(1, 2)).Perm(n) }

// A scene is a world and the entities that a workload follows. It belongs to its trial.
type scene struct {
	w       *shoal.World
	pos     shoal.Component[position]
	vel     shoal.Component[velocity]
	movers  shoal.Bundle[mover]
	handles []shoal.Entity
}

func newScene() *scene {
	w := shoal.NewWorld()
	return &scene{w: w, pos: shoal.NewComponent[position](w), vel: shoal.NewComponent[velocity](w), movers: shoal.NewBundle[mover](w)}
}

func populated[T any](n int, value func(i int) T) *scene {
	s := newScene()
	bundle := shoal.NewBundle[T](s.w)
	s.handles = make([]shoal.Entity, n)
	for i := range n {
		s.handles[i] = bundle.Spawn(s.w, value(i))
	}
	return s
}

// get returns the values of the i-th entity, and zeros for those it lacks.
func (s *scene) get(i int) mover {
	p, _ := s.pos.Get(s.handles[i])
	v, _ := s.vel.Get(s.handles[i])
	return mover{p, v}
}

// vary gives e one of 256 sets of further components, by the low bits of variant.
func (s *scene) vary(e shoal.Entity, variant int) {
	for bit, add := range [...]func(*shoal.World, shoal.Entity){
		addExtra[[1]byte], addExtra[[2]byte], addExtra[[3]byte], addExtra[[4]byte],
		addExtra[[5]byte], addExtra[[6]byte], addExtra[[7]byte], addExtra[[8]byte],
	} {
		if variant>>bit&1 != 0 {
			add(s.w, e)
		}
	}
}

func addExtra[T any](w *shoal.World, e shoal.Entity) {
	shoal.NewComponent[extra[T]](w).Set(w, e, extra[T]{})
}

// allMatch checks that the entities up to n have the values that want gives.
func allMatch(n int, get, want func(i int) mover) error {
	return each(n, func(i int) error { return expect("values", get(i), want(i)) })
}
