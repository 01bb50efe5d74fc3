package random

import (
	"github.com/shoal-ecs/shoal/entity"
	"github.com/shoal-ecs/shoal/internal/cpu"
)

// firstFloatsVector does as much of FirstFloats as fills whole vectors, and returns how much.
func firstFloatsVector(out []float64, entities []entity.ID, counter, tweak, salt uint64) (done int) {
	if done = len(out) &^ 15; done == 0 || !cpu.AVX2 {
		return 0
	}
	firstFloatsAVX2(&out[0], &entities[0], done, counter, tweak, salt)
	return done
}

// firstFloatsAVX2 needs a positive multiple of 16. In memory, a handle is its Bits.
//
//go:noescape
func firstFloatsAVX2(out *float64, entities *entity.ID, n int, counter, tweak, salt uint64)
