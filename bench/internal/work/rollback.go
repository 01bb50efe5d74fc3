package work

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"reflect"

	"github.com/shoal-ecs/shoal"
)

// RollbackFrames is how far the battle is rolled back.
const RollbackFrames = 8

// A Bookkeeping is something that a server does beside its ticks, and what it is measured against.
// It is a plain value.
type Bookkeeping struct {
	Name        string
	Shoal, Base Setup
}

// Rollbacks returns the copies and hashes of a world, over a plain copy of its components and
// handles into memory that is there; and a whole rollback of the battle, over its ticks alone.
// Units are steps, so that times are those of one call.
func Rollbacks() []Bookkeeping {
	movers := func(n, _ int) *shoal.World { return populated(n, newMover).w }
	moverBytes := func(n, _ int) *Trial { return copyInto(n * (MoverBytes + 8)) }
	fought := func(n, workers int) *shoal.World { return joinBattle(n, workers).World }
	return []Bookkeeping{
		{"flat-restore", restoring(movers), moverBytes},
		{"restore", restoring(fought), battleBytes},
		{"digest", hashing(fought, (*shoal.World).Digest), battleBytes},
		{"checksum", hashing(fought, (*shoal.World).Checksum), battleBytes},
		{"replay", replay, battleTicks},
	}
}

// joinBattle returns a battle in which as many shells land as are fired.
func joinBattle(n, workers int) *battle {
	b := newBattle(n, workers)
	if err := b.schedule.Run(context.Background(), 2*shellLife); err != nil {
		panic(err)
	}
	return b
}

// battleBytes leaves out links, slots, marks and what is in the slices.
func battleBytes(n, _ int) *Trial {
	tanks, size := n*10/41, func(v any) int { return int(reflect.TypeOf(v).Size()) }
	return copyInto(8*n + tanks*(tankParts*size(joint{})+size(cargo{})+size(gun{})) + (n-tankParts*tanks)*size(shell{}))
}

func copyInto(size int) *Trial {
	from, to := bytes.Repeat([]byte{1}, size), make([]byte, size)
	return &Trial{Units: 1, run: repeat(func() { copy(to, from) }), check: func(int) error { return expect("equal bytes", bytes.Equal(to, from), true) }}
}

func fallible(step func() error) func(int) error {
	return func(steps int) (err error) {
		for i := 0; i < steps && err == nil; i++ {
			err = step()
		}
		return err
	}
}

func restoring(build func(n, workers int) *shoal.World) Setup {
	return func(n, workers int) *Trial {
		w, keep := build(n, workers), shoal.NewWorld(shoal.ReuseSlices())
		return &Trial{Units: 1, warmUp: 1, run: fallible(func() error { return keep.Restore(w) }), check: func(int) error { return sameDigest(keep, w) }}
	}
}

func hashing(build func(n, workers int) *shoal.World, hash func(*shoal.World) (uint64, error)) Setup {
	return func(n, workers int) *Trial {
		w, last := build(n, workers), uint64(0)
		return &Trial{Units: 1, run: fallible(func() (err error) {
			last, err = hash(w)
			return err
		}), check: func(int) error {
			want, err := hash(build(n, 1))
			return errors.Join(err, expect("hash", last, want))
		}}
	}
}

// battleTicks has the ticks of a rollback in one Run, with nothing between them.
func battleTicks(n, workers int) *Trial {
	b := joinBattle(n, workers)
	return &Trial{
		Units: 1, check: func(int) error { return b.check() },
		run: fallible(func() error { return b.schedule.Run(context.Background(), RollbackFrames) }),
	}
}

// replay goes back to the oldest frame of a ring. It then runs each tick again,
// keeps the frame, and compares its checksum with the first time.
func replay(n, workers int) *Trial {
	b := joinBattle(n, workers)
	var ring [1 + RollbackFrames]*shoal.World
	var sums [1 + RollbackFrames]uint64
	for i := range ring {
		ring[i] = shoal.NewWorld(shoal.ReuseSlices())
	}
	err := ring[0].Restore(b.World)
	return &Trial{Units: 1, warmUp: 2, check: func(int) error { return b.check() }, run: fallible(func() error {
		err = errors.Join(err, b.Restore(ring[0]))
		for i := 1; i < len(ring) && err == nil; i++ {
			err = errors.Join(b.schedule.Run(context.Background(), 1), ring[i].Restore(b.World))
			sum, sumErr := b.Checksum()
			sums[i] = cmp.Or(sums[i], sum)
			err = errors.Join(err, sumErr, expect("checksum", sum, sums[i]))
		}
		return err
	})}
}
