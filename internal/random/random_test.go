package random_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal/entity"
	"github.com/shoal-ecs/shoal/internal/cpu"
	"github.com/shoal-ecs/shoal/internal/random"
)

func TestFirstFloatsAreThoseOfSingleStreams(t *testing.T) {
	defer func(had bool) { cpu.AVX2 = had }(cpu.AVX2)
	r := rand.New(rand.NewPCG(1, 2))
	for _, cpu.AVX2 = range []bool{cpu.AVX2, false} {
		for _, n := range []int{0, 1, 15, 16, 17, 47, 20_000} {
			key, salt := random.New(r.Uint64(), r.Uint64()), r.Uint64()
			entities, want, got := make([]entity.ID, n), make([]float64, n+1), make([]float64, n+1)
			for i := range entities {
				entities[i] = entity.FromBits(r.Uint64())
				own := key.Derive(entities[i].Bits(), salt)
				want[i] = own.Float64()
			}
			key.FirstFloats(got, entities, salt)
			require.Equal(t, want, got, "%d entities, AVX2 %v", n, cpu.AVX2)
		}
	}
}

func BenchmarkFirstFloats(b *testing.B) {
	entities, out := make([]entity.ID, 1000), make([]float64, 1000)
	for b.Loop() {
		random.New(1, 2).FirstFloats(out, entities, 3)
	}
}
