package shoal_test

import (
	"bytes"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
)

func TestReseedIsCarriedAndSafeBesideRand(t *testing.T) {
	w, want := shoal.NewWorld(shoal.Seed(1)), shoal.NewWorld(shoal.Seed(2)).Rand("a")
	var drawing sync.WaitGroup
	drawing.Go(func() { w.Rand("a") })
	require.NoError(t, w.Reseed(2))
	drawing.Wait()

	clone, err := w.Clone()
	require.NoError(t, err)
	restored, loaded := shoal.NewWorld(), shoal.NewWorld()
	require.NoError(t, restored.Restore(w))
	var file bytes.Buffer
	require.NoError(t, w.Save(&file))
	require.NoError(t, loaded.Load(&file))
	for _, carrier := range []*shoal.World{w, clone, restored, loaded} {
		assert.Equal(t, want, carrier.Rand("a"))
	}

	s := shoal.NewSchedule(w)
	s.Add("reseed", func(sys *shoal.System) { sys.Exclusive(func(w *shoal.World) error { return w.Reseed(3) }) })
	assert.ErrorIs(t, s.Run(t.Context(), 1), shoal.ErrRunning)
}
