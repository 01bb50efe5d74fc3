package bench

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal/bench/internal/work"
)

func BenchmarkWork(b *testing.B) {
	for _, w := range append(work.All(), work.Kit()...) {
		for _, n := range w.Sizes() {
			for workers := 1; workers == 1 || w.Parallel && workers <= runtime.GOMAXPROCS(0); workers++ {
				name := fmt.Sprintf("job=%s/n=%s/workers=%d", w.Name, work.SizeName(n), workers)
				measure(b, name+"/impl=shoal", "entity", func() *work.Trial { return w.Shoal(n, workers) })
				if workers == 1 || w.Split {
					measure(b, name+"/impl=plain", "entity", func() *work.Trial { return w.Plain(n, workers) })
				}
			}
		}
	}
}

func BenchmarkRunPerTick(b *testing.B) {
	for workers := 1; workers <= runtime.GOMAXPROCS(0); workers++ {
		measure(b, fmt.Sprintf("n=1k/workers=%d", workers), "entity", func() *work.Trial {
			return work.Move(work.Small, workers).OneByOne()
		})
	}
}

func BenchmarkShards(b *testing.B) {
	for goroutines := 1; goroutines <= runtime.GOMAXPROCS(0); goroutines++ {
		measure(b, fmt.Sprintf("goroutines=%d", goroutines), "entity", func() *work.Trial {
			return work.Shards(goroutines, goroutines)
		})
	}
}

func BenchmarkSystems(b *testing.B) {
	for _, n := range []int{100, 1000} {
		for workers := 1; workers <= runtime.GOMAXPROCS(0); workers++ {
			name := fmt.Sprintf("/systems=%d/workers=%d", n, workers)
			measure(b, "access=write"+name, "system", func() *work.Trial { return work.Writers(n, workers) })
			measure(b, "access=read"+name, "system", func() *work.Trial { return work.Readers(n, workers) })
		}
	}
}

func BenchmarkRelations(b *testing.B) {
	for _, n := range []int{1 << 14, 1 << 20} {
		size := work.SizeName(n)
		for workers := 1; workers <= runtime.GOMAXPROCS(0); workers++ {
			measure(b, fmt.Sprintf("job=relink/n=%s/workers=%d", size, workers), "link", func() *work.Trial {
				return work.Relink(n, workers)
			})
		}
		measure(b, "job=cascade-chain/n="+size, "entity", func() *work.Trial { return work.Cascade(n, 1) })
		measure(b, "job=cascade-star/n="+size, "entity", func() *work.Trial { return work.Cascade(n, n) })
	}
}

// measure runs a sub-benchmark whose op is one step. It uses b.N, not b.Loop,
// so that a schedule takes all its ticks in one Run.
func measure(b *testing.B, name, unit string, setup func() *work.Trial) {
	var trial *work.Trial // kept while the testing package looks for b.N
	b.Run(name, func(b *testing.B) {
		if trial == nil {
			trial = setup()
			require.NoError(b, trial.Warm())
			runtime.GC()
		}
		b.ReportAllocs()
		b.ResetTimer()
		elapsed, err := trial.Time(b.N)
		b.StopTimer()
		require.NoError(b, err)
		perStep := float64(elapsed) / float64(b.N)
		b.ReportMetric(perStep/float64(trial.Units), "ns/"+unit)

		// Stopping b's timer round each preparation would stop the world and take
		// far longer than a small step, so the figures that include it are replaced.
		if trial.Prepares() {
			const steps = 8
			objects, bytes, err := trial.Allocs(steps)
			require.NoError(b, err)
			b.ReportMetric(perStep, "ns/op")
			b.ReportMetric(float64(objects)/steps, "allocs/op")
			b.ReportMetric(float64(bytes)/steps, "B/op")
		}
		require.NoError(b, trial.Check())
	})
}
