package runner

import (
	"fmt"
	"math"
	"os"
	"reflect"
	"runtime/debug"

	"github.com/shoal-ecs/shoal/internal/memory"
)

// heapShare leaves the rest of memory to garbage and the system. A live heap
// beyond it crawls for minutes rather than fails.
const heapShare = 7.0 / 8

// A need is the bytes that a Model's Memory gives for each stage of a world. It is a plain value.
type need struct{ defined, populated, running int64 }

// peak returns the most that a run of so many ticks needs.
func (n need) peak(ticks int) int64 {
	if ticks == 0 {
		n.running = 0
	}
	return max(n.defined, n.populated, n.running)
}

// fits refuses parameters with which so many worlds, each run for so many
// ticks, cannot be in memory at once.
func (m *model) fits(values reflect.Value, ticks, worlds int) error {
	what := m.name + " at this size"
	if worlds > 1 {
		what += fmt.Sprintf(", in %d worlds at once,", worlds)
	}
	return checkRoom(what, float64(m.need(values).peak(ticks))*float64(worlds), "-set a smaller size")
}

// checkRoom refuses in one line, because Go cannot recover once memory has run out.
func checkRoom(what string, bytes float64, remedy string) error {
	if bytes == 0 {
		return nil
	}
	bytes /= heapShare
	if room := memory.Available(); bytes > float64(room.Bytes) {
		return fmt.Errorf("%s needs about %s of memory, more than the %s that %s; %s, or give it more memory",
			what, memory.Format(bytes), memory.Format(float64(room.Bytes)), room.Source, remedy)
	}
	return nil
}

// collectInTime tells the collector how much memory there is, unless the user
// has. It would otherwise let garbage grow to the size of the live heap, and a
// model that fits would run out.
func collectInTime() {
	if os.Getenv("GOMEMLIMIT") == "" && debug.SetMemoryLimit(-1) == math.MaxInt64 {
		room := memory.Available().Bytes
		debug.SetMemoryLimit(int64(heapShare * float64(room)))
	}
}
