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

func TestAFileIsNoTerminal(t *testing.T) {
	f, err := os.Create(filepath.Join(t.TempDir(), "log"))
	require.NoError(t, err)
	assert.False(t, isTerminal(f))
	require.NoError(t, f.Close())
}
