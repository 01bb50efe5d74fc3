package world_test

import (
	"bytes"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
)

func TestSystemCannotAskForABundle(t *testing.T) {
	type Pawn struct{ shoal.Cell }
	w := shoal.NewWorld()
	shoal.NewBundle[Pawn](w)
	for _, setup := range []func(*shoal.System){
		func(sys *shoal.System) { shoal.Read[Pawn](sys) },
		func(sys *shoal.System) { shoal.Write[Pawn](sys) },
		func(sys *shoal.System) { shoal.Lookup[Pawn](sys) },
	} {
		assert.PanicsWithValue(t, `shoal: system "move" asks for world_test.Pawn, which is a bundle; `+
			"ask for each component that it needs, such as shoal.Cell", func() { shoal.NewSchedule(w).Add("move", setup) })
	}
}

func TestVerifyForeverEndsWhenASystemStops(t *testing.T) {
	var w *shoal.World
	require.NoError(t, shoal.Verify(t.Context(), func(workers int) (*shoal.Schedule, error) {
		w = shoal.NewWorld()
		s := shoal.NewSchedule(w, shoal.Workers(workers))
		s.Add("stop", func(sys *shoal.System) {
			sys.Once(func(t *shoal.Task) error {
				if t.Tick() == 3 {
					return shoal.ErrStop
				}
				return nil
			})
		})
		return s, nil
	}, shoal.Forever))
	assert.EqualValues(t, 4, w.Tick())
}

func TestWholeWorldCallsInObserversAndExclusiveSystems(t *testing.T) {
	w := shoal.NewWorld()
	start, err := w.Clone()
	require.NoError(t, err)
	var want error
	calls := 0
	try := func() {
		calls++
		_, digestErr := w.Digest()
		assert.NoError(t, digestErr)
		_, cloneErr := w.Clone()
		for _, err := range []error{cloneErr, w.Shrink(), w.Save(io.Discard), w.Restore(start)} {
			assert.ErrorIs(t, err, want)
		}
		if want != nil {
			assert.ErrorIs(t, w.Load(&bytes.Buffer{}), want)
		}
	}
	w.OnSpawn("try", func(shoal.Entity) { try() })
	w.Spawn()

	want = shoal.ErrRunning
	s := shoal.NewSchedule(w)
	s.Add("spawn", func(sys *shoal.System) {
		sys.Once(func(t *shoal.Task) error { t.Spawn(); return nil })
	})
	s.Add("try", func(sys *shoal.System) {
		sys.Exclusive(func(*shoal.World) error { try(); return nil })
	})
	require.NoError(t, s.Run(t.Context(), 1))
	assert.Equal(t, 3, calls)
}
