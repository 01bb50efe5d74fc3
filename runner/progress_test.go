package runner

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
)

func TestProgressIsDrawnAndErased(t *testing.T) {
	for ticks, want := range map[int]string{10: "4/10", shoal.Forever: "4/-"} {
		// The bubble also fails the test if a goroutine outlives stop.
		synctest.Test(t, func(t *testing.T) {
			var screen strings.Builder
			stop := showProgress(&screen, "toy", ticks, func() uint64 { return 4 })
			time.Sleep(3 * redrawEvery)
			stop()
			assert.Contains(t, screen.String(), "toy")
			assert.Contains(t, screen.String(), want)
			assert.Regexp(t, "\r +\r$", screen.String())
		})
	}
}

func TestProgressShowsTheTimeLeft(t *testing.T) {
	assert.Equal(t, "toy   0% |                    | (0/10) [0s]", progressLine("toy", 0, 0, 10, 0))
	assert.Equal(t, "toy  40% |████████            | (4/10) [1m0s:1m30s]", progressLine("toy", 0, 4, 10, time.Minute))
	assert.Equal(t, "toy  90% |██████████████████  | (9/10) [1m0s:1m0s]", progressLine("toy", 8, 9, 10, time.Minute),
		"the ticks before a checkpoint took none of this time")
	assert.Equal(t, "/ toy (4/-) [0s]", progressLine("toy", 0, 4, shoal.Forever, redrawEvery))
}

func TestProgressStaysOnOneLine(t *testing.T) {
	var screen strings.Builder
	showProgress(&screen, strings.Repeat("é", 100), 10, func() uint64 { return 4 })()
	assert.Regexp(t, "^(\ré{79}\r)+\r {79}\r$", screen.String())
}

func TestAFileIsNoTerminal(t *testing.T) {
	f, err := os.Create(filepath.Join(t.TempDir(), "log"))
	require.NoError(t, err)
	assert.False(t, isTerminal(f))
	require.NoError(t, f.Close())
}
