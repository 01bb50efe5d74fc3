package design

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var params = []Param{
	{"count", Whole, func(text string) (string, error) {
		_, err := strconv.Atoi(text)
		return text, err
	}},
	{"birth-rate", Real, func(text string) (string, error) {
		v, err := strconv.ParseFloat(text, 64)
		return fmt.Sprint(v), err
	}},
	{"label", Text, func(text string) (string, error) { return text, nil }},
}

// points lists a design's points, or gives its error.
func points(r Request) string {
	d, err := New(r, params)
	if err != nil {
		return err.Error()
	}
	var all []string
	for i := range d.Points() {
		all = append(all, strings.Join(d.Point(i), "/"))
	}
	return strings.Join(all, " ")
}

func TestGrids(t *testing.T) {
	for vary, want := range map[string]string{
		"birth-rate=0.1:0.3:0.1":  "0.1 0.2 0.3",
		"birth-rate=1:0:-0.3":     "1 0.7 0.4 0.1",
		"count=1,1e1:3e1:10":      "1 10 20 30",
		"count=1,2 label=a:b,c,d": "1/a:b 1/c 1/d 2/a:b 2/c 2/d",
	} {
		assert.Equal(t, want, points(Request{Vary: strings.Fields(vary)}))
	}
	for vary, want := range map[string]string{
		"count": "want name=", "cont=1": "choose from: count", "count=1:5": "has no step", "count=1:5:0": "does not lead", "count=5:1:1": "does not lead",
		"count=1:2:0.5": `"1.5"`, "count=1:2:3:4": "not a range", "count=1 count=2": "varied twice",
		"birth-rate=0:1:1e-300": "more than 1000000 points", "count=1:1001:1 birth-rate=1:1000:1": "more than 1000000 points",
	} {
		assert.Contains(t, points(Request{Vary: strings.Fields(vary)}), want, vary)
	}
}

func TestASampleFillsEveryStratum(t *testing.T) {
	r := Request{Vary: []string{"count=-2:2", "label=a,b", "birth-rate=10:20"}, Sample: 10, Seed: 1}
	d, err := New(r, params)
	require.NoError(t, err)
	assert.Equal(t, 20, d.Points())
	assert.ElementsMatch(t, strings.Fields("-2 -2 -1 -1 0 0 1 1 2 2"), d[0][0].Values)
	var strata []string
	for _, value := range d[0][1].Values {
		strata = append(strata, value[:2])
	}
	assert.ElementsMatch(t, strings.Fields("10 11 12 13 14 15 16 17 18 19"), strata)
	assert.Equal(t, []string{"2", "15.719563371642842", "a"}, d.Point(0), "stored sweeps need the same sample from every release and processor")

	first := points(r)
	r.Seed++
	assert.NotEqual(t, first, points(r))
	assert.Contains(t, points(Request{Vary: []string{"count=1,2"}, Sample: 3}), "no range to draw from")
	assert.Contains(t, points(Request{Vary: []string{"count=2:1"}, Sample: 3}), "below its start")
}

func TestFilesAsSpreadsheetsSaveThem(t *testing.T) {
	file := filepath.Join(t.TempDir(), "design.csv")
	read := func(text string) string {
		require.NoError(t, os.WriteFile(file, []byte(text), 0o666))
		return points(Request{File: file})
	}
	const clean = "count,birth-rate\n1000,0.5\n2,1.25\n"
	for _, text := range []string{
		clean,
		"count;birth-rate\n1\u00a0000;0,5\n2;1,25\n",
		"\xff\xfe" + strings.Join(strings.Split(clean, ""), "\x00") + "\x00",
		"\ufeffCount, Birth Rate ,\r\n\"1,000\", 0.5,\r\n,,\r\n2,1.25,\r\n\r\n",
		"sep=;\rMy design;\r\rparam_count;birth_rate\r1.000;0,5\r2;1,250",
		"\tcount\tbirth.rate\n0\t1000\t5e-1\n1\t2\t1.25\n",
	} {
		assert.Equal(t, "1000/0.5 2/1.25", read(text), text)
	}
	assert.Equal(t, "0.5 1.5", read("birth-rate\n0,5\n1,5\n"))
	for text, want := range map[string]string{
		"": "no header", "1,2\n": "no header", "count\n": "no rows", "count,note\n1,x\n": `unknown parameter "note"`,
		"count,label\n1,a\n\n,b\n": "line 4", "count,label\n1,a,b\n": "column 3", "count,COUNT\n1,2\n": "varied twice",
		"count;label\n1.000;a\n": "between thousands", "birth-rate,label\n\"1,234\",a\n": "between thousands", "label\n\xe9\n": "not UTF-8",
	} {
		assert.Contains(t, read(text), want, text)
	}
}
