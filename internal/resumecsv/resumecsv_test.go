package resumecsv_test

import (
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal/internal/resumecsv"
)

// find looks for tick 1, in which the only metric, x, had the given value.
func find(text string, x float64) (resumecsv.Seam, error) {
	return resumecsv.Find(strings.NewReader(text), int64(len(text)), 1, map[string]float64{"x": x})
}

func TestTheSeamFollowsTheCheckpointsRow(t *testing.T) {
	for _, c := range []struct {
		kept, dropped string
		x             float64
		hasRow, crlf  bool
	}{
		{"tick,x\n0,1\n1,2\n", "", 2, true, false},
		{"tick,x\n0,1\n1,2\n", "2,3\n3,", 2, true, false},
		{"tick,x\n0,1\n1,2\n", strings.Repeat("\x00", 9000), 2, true, false},
		{"tick,x\n0,1\n", "1,2", 25, false, false},
		{"tick,x\n1,NaN\n", "2,-Inf\n", math.NaN(), true, false},
		{"tick,x\n0,NA\n1,\n", "", math.NaN(), true, false},
		{"tick,x\n0,1\n  \n,\n1,2\n", ",\n,\n", 2, true, false},
		{"\ufeff\"tick\",\"x\"\r\n1,2.0\r\n", "2,3\r\n", 2, true, true},
	} {
		seam, err := find(c.kept+c.dropped, c.x)
		require.NoError(t, err, c.kept)
		assert.Equal(t, resumecsv.Seam{Header: []string{"tick", "x"}, Keep: int64(len(c.kept)), HasRow: c.hasRow, CRLF: c.crlf}, seam, c.kept)
	}
}

func TestARefusalNamesItsCause(t *testing.T) {
	for text, want := range map[string]string{
		"tick,x":             "no line that ends in a line feed",
		"tick;x\n1;2\n":      "separated by semicolons or tabs",
		"tick,x\n1,\n":       "line 2 has nothing for x and the checkpoint has 2",
		"tick,x\n":           "it has no rows",
		"tick,y\n1,2\n":      `the columns ["tick" "y"]`,
		"tick,x\n2,3\n":      "it starts later, at tick 2",
		"tick,x\n0,1\n2,3\n": "line 3 has tick 2 after tick 0",
		"tick,x\n1,3\n":      "line 2 has 3 for x and the checkpoint has 2",
		"tick,x\n0,a\n1,2\n": `line 2 has "a" for x`,
		"tick,x\n1,2\nnotes": `its last line starts with "no"`,
	} {
		_, err := find(text, 2)
		assert.ErrorContains(t, err, want, text)
	}
}
