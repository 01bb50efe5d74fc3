package work

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func exercise(t *testing.T, trial *Trial) {
	t.Helper()
	require.NoError(t, trial.Warm())
	_, err := trial.Time(2)
	require.NoError(t, err)
	_, _, err = trial.OneByOne().Allocs(2)
	require.NoError(t, err)
	require.NoError(t, trial.Check())
}

// idle has the trial count a step without doing its work.
func idle(t *testing.T, trial *Trial) {
	t.Helper()
	trial.run = func(int) error { return nil }
	_, err := trial.Time(1)
	require.NoError(t, err)
}

func TestWorkloadsPassTheirChecksOnlyByWorking(t *testing.T) {
	const n = 303 // no multiple of the lifespan or the workers
	for _, w := range append(All(), Kit()...) {
		for impl, setup := range map[string]Setup{"shoal": w.Shoal, "plain": w.Plain} {
			t.Run(w.Name+"/"+impl, func(t *testing.T) {
				exercise(t, setup(n, 1))
				trial := setup(n, 2)
				exercise(t, trial)
				if !w.Unsized { // one new world is like the last
					idle(t, trial)
					assert.Error(t, trial.Check())
				}
			})
		}
	}
}

func TestScalingWorkloads(t *testing.T) {
	for name, trial := range map[string]*Trial{"shards": Shards(2, 2), "writers": Writers(20, 2), "readers": Readers(20, 2)} {
		t.Run(name, func(t *testing.T) {
			exercise(t, trial)
			idle(t, trial)
			assert.Error(t, trial.Check())
		})
	}
}

func TestWolfsheepMustStayInStep(t *testing.T) {
	pair, err := Wolfsheep("small", [2]int{1, 2})
	require.NoError(t, err)
	require.NoError(t, pair[0].Warm())
	assert.Error(t, pair[0].Check())
	require.NoError(t, pair[1].Warm())
	assert.NoError(t, pair[0].Check())
}

func TestModelsAgreeWithTheirTwinsOnlyByRunning(t *testing.T) {
	for _, m := range Models() {
		t.Run(m.Name, func(t *testing.T) {
			ours, err := m.Shoal("large", 1, 2)
			require.NoError(t, err)
			twin, err := m.Plain("large", 1)
			require.NoError(t, err)
			require.NoError(t, twin.Run(max(5, m.settling)))
			assert.Error(t, m.Agree("large", ours.Metrics(), twin.Metrics()))
			require.NoError(t, ours.Run(max(5, m.settling)))
			assert.NoError(t, m.Agree("large", ours.Metrics(), twin.Metrics()))
		})
	}
}
