package conformance_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
)

// A part's state may be overwritten in place, under the buffers and caches of its systems.
func TestRollingBackInPlaceKeepsEveryChecksum(t *testing.T) {
	eachKind(t, 0, oneTick, func(t *testing.T, k kind) {
		untouched, r := newRig(t, k, shoal.Workers(3)), newRig(t, k, shoal.Workers(1))
		wantSeen, seen := eventful(untouched), eventful(r)
		var want []uint64
		for range 9 {
			RunTicks(t, untouched.s, 1)
			want = append(want, ChecksumOf(t, untouched.World))
		}
		ring := [3]*shoal.World{shoal.NewWorld(), shoal.NewWorld(shoal.ReuseSlices()), CloneOf(t, untouched.World)}
		for step := uint64(1); r.Tick() < 9; step++ {
			tick := r.Tick()
			require.NoError(t, ring[tick%3].Restore(r.World))
			RunTicks(t, r.s, 1)
			require.Equal(t, want[tick], ChecksumOf(t, r.World), "tick %d", tick)
			require.Equal(t, (*wantSeen)[tick], (*seen)[len(*seen)-1], "tick %d", tick)
			if step%5 == 0 {
				require.NoError(t, r.Shrink())
			}
			var loaded *shoal.World
			Carriers["Load"](t, r.World, func(w *shoal.World) {
				loaded = w
				eventful(rig{Fixture{World: w}, k.define(w), shoal.NewSchedule(w)})
			})
			require.Equal(t, want[tick], ChecksumOf(t, loaded), "tick %d, loaded", tick)
			if step%3 == 0 {
				require.NoError(t, r.Restore(ring[(tick-step/3%3)%3]))
			}
		}
	})
}
