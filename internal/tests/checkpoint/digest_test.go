package checkpoint_test

import (
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
)

func TestDigestSeesEveryPartOfTheState(t *testing.T) {
	f := NewFixture(t)
	all := f.Populate(2)
	grid := shoal.NewGrid[int8](f.World, "g", shoal.Lattice{Width: 2, Height: 2})
	var bare shoal.Entity
	seen := map[uint64]bool{DigestOf(t, f.World): true}
	for i, change := range []func(){
		func() { *f.Health.Ref(all[0]), *f.Health.Ref(all[1]) = 1, 0 },
		func() { f.Frozen.Set(f.World, all[0], Frozen{}) },
		func() { f.Pos.Set(f.World, all[0], Position{}) },
		func() { f.Pos.Remove(f.World, all[0]); f.Vel.Set(f.World, all[0], Velocity{}) },
		func() { bare = f.Spawn() },
		func() { f.Despawn(bare); f.Spawn() },
		func() { f.SetName(all[0], "a") },
		func() { *shoal.NewResource[Health](f.World).Ref() = 1 },
		func() { grid.Cells()[0] = 1 },
		func() { slices.Reverse(grid.Cells()) },
	} {
		change()
		sum := DigestOf(t, f.World)
		assert.False(t, seen[sum], "change %d", i)
		seen[sum] = true
	}
}

func TestDigestIgnoresRegistrationAndRowOrder(t *testing.T) {
	a, b := NewFixture(t), shoal.NewWorld()
	shoal.NewResource[Position](b)
	health, pos := shoal.NewComponent[Health](b), shoal.NewComponent[Position](b)
	all := a.Populate(3)
	for _, e := range all {
		a.Pos.Set(a.World, e, Position{X: 1})
		b.Spawn()
	}
	for i, e := range slices.Backward(all) {
		pos.Set(b, e, Position{X: 1})
		health.Set(b, e, Health(i))
	}
	b.Despawn(b.Spawn())
	assert.Equal(t, DigestOf(t, a.World), DigestOf(t, b))
}

func TestDigestIgnoresPaddingAndAddresses(t *testing.T) {
	type padded struct {
		Flag  bool
		Count *int
		Stock map[string]int
		Cache func() `shoal:"-"`
	}
	digest := func(padding byte, count int) uint64 {
		w := shoal.NewWorld()
		c := shoal.NewComponent[padded](w)
		e := c.Spawn(w, padded{true, &count, map[string]int{"a": 1, "b": 2, "c": 3}, func() {}})
		(*[2]byte)(unsafe.Pointer(c.Ref(e)))[1] = padding // the byte after Flag
		return DigestOf(t, w)
	}
	assert.Equal(t, digest(0, 1), digest(0xff, 1))
	assert.NotEqual(t, digest(0, 1), digest(0, 2))
}

func TestDigestNamesWhatItCannotHash(t *testing.T) {
	type brain struct{ Think func() }
	f := NewFixture(t)
	e := shoal.NewComponent[brain](f.World).Spawn(f.World, brain{func() {}})
	_, err := f.Digest()
	assert.Regexp(t, "brain.*Think", err)
	f.Despawn(e)
	DigestOf(t, f.World)
	shoal.NewResource[brain](f.World).Ref().Think = func() {}
	_, err = f.Digest()
	assert.Regexp(t, "resource.*brain.*Think", err)
}
