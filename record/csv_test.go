package record_test

import (
	"encoding/csv"
	"io"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal/record"
)

type metrics = map[string]float64

func TestNumbers(t *testing.T) {
	for want, v := range map[string]float64{
		"0": 0, "1200000": 1.2e6, "-0.1": -0.1, "0.3333333333333333": 1.0 / 3, "5e-324": 5e-324, "1e+300": 1e300,
		"NaN": math.NaN(), "Inf": math.Inf(1), "-Inf": math.Inf(-1),
	} {
		var out strings.Builder
		require.NoError(t, record.NewCSV(&out).Write(7, metrics{"x": v}))
		assert.Equal(t, "tick,x\n7,"+want+"\n", out.String())
	}
}

func TestNamesStayText(t *testing.T) {
	for name, want := range map[string]string{
		"=1+1": "'=1+1", "+a": "'+a", "-a": "'-a", "@a": "'@a", "\t=a": "'\t=a", "a-b": "a-b", "é": "é",
		"a,b": `"a,b"`, `a"b`: `"a""b"`, "a\nb": "\"a\nb\"", "=a,b": `"'=a,b"`,
	} {
		var out strings.Builder
		require.NoError(t, record.NewCSV(&out).Write(0, metrics{name: 1}))
		assert.Equal(t, "tick,"+want+"\n0,1\n", out.String())
	}
}

func TestBadNamesWriteNothing(t *testing.T) {
	for want, m := range map[string]metrics{
		"empty name": {"": 1}, `column named "tick"`: {"tick": 1}, `column named "'=a"`: {"=a": 1, "'=a": 2},
	} {
		var out strings.Builder
		assert.ErrorContains(t, record.NewCSV(&out).Write(0, m), want)
		assert.Empty(t, out.String())
	}
}

func TestChangedMetricsAreRefused(t *testing.T) {
	var out strings.Builder
	c := record.NewCSV(&out)
	require.NoError(t, c.Write(0, metrics{"b": 2, "a": 1}))
	for _, m := range []metrics{nil, {"a": 1}, {"a": 1, "c": 2}, {"a": 1, "b": 2, "c": 3}} {
		assert.ErrorContains(t, c.Write(1, m), `changed from ["a" "b"]`)
	}
	assert.Equal(t, "tick,a,b\n0,1,2\n", out.String())
}

func TestContinue(t *testing.T) {
	var out strings.Builder
	require.NoError(t, record.NewCSV(&out).Write(0, metrics{"=a": 1}))
	header, err := csv.NewReader(strings.NewReader(out.String())).Read()
	require.NoError(t, err)
	c := record.ContinueCSV(&out, header)
	assert.ErrorContains(t, c.Write(1, metrics{"b": 2}), "has the columns")
	require.NoError(t, c.Write(1, metrics{"=a": 2}))
	assert.Equal(t, "tick,'=a\n0,1\n1,2\n", out.String())
}

func TestWriteErrorsAreReturned(t *testing.T) {
	_, closed := io.Pipe()
	require.NoError(t, closed.Close())
	assert.ErrorIs(t, record.NewCSV(closed).Write(0, metrics{"a": 1}), io.ErrClosedPipe)
}
