package cluster

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnlyDeathsAloneCondemnARun(t *testing.T) {
	f := newFake(t, "ledger", 1)
	l := newLedger(f.Sweep, 4)
	l.draw()
	start := func(id int, alone bool) verdict {
		v, err := l.start(attempt{Key: "1", ID: strconv.Itoa(id), Alone: alone})
		require.NoError(t, err)
		return v
	}
	for range 3 { // a new queue wipes the slate
		l.reissue()
		for id := range sharedTries {
			assert.Equal(t, proceed, start(id, false))
			assert.Equal(t, proceed, start(id, false), "a repeated question")
		}
	}
	for id := 100; id < 110; id++ { // these die before their other runs have ended
		assert.Equal(t, goAlone, start(id, false))
	}
	for id := sharedTries; id < maxTries; id++ {
		assert.Equal(t, proceed, start(id, true))
	}
	assert.Empty(t, f.failed)
	assert.Equal(t, settled, start(maxTries, false))
	assert.Contains(t, f.failed["1"], "4 workers died")
}

func TestLedgerTakesOnlyItsOwnRunsAndForgetsThem(t *testing.T) {
	const runs, window = 100, 4
	f := newFake(t, "ledger", runs)
	l := newLedger(f.Sweep, window)
	require.NoError(t, l.finish(attempt{Key: "../../elsewhere"}, strings.NewReader("x")))
	for batch := l.draw(); len(batch) > 0; batch = l.draw() {
		require.Len(t, batch, window)
		for _, run := range batch {
			for range 2 { // the first answer is lost
				require.NoError(t, l.finish(attempt{Key: run.Key, ID: "a"}, strings.NewReader("x")))
			}
			assert.Len(t, f.results[run.Key], 1)
		}
	}
	assert.Len(t, f.results, runs)
	assert.Len(t, l.finished, window)
}
