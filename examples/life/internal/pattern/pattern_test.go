package pattern

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
)

var gliders = []string{
	"#N Glider\n#C x = 1, rule = B36/S23!\nx = 3, y = 3, rule = B3/S23\nbob$2bo$3o!\n",
	"\ufeff#C é\r\n\r\n  X=3 ,Y =\t3,RULE=b3/s23 \r\nBOB$2BO$3O!\r\n",
	"x = 3, y = 3, rule = 23/3\rbo$2\rbo$\r#C here\r3\ro! 3o$ any text\rmore",
	"rule = S23/B3, y = 1, x = 1\n5$7bo$8b o$6b3o$$!",
	"#r 23/3\nx = 3, y = 3\n.A$2.A$3A!",
	"bo$2bo$3o!",
	"bo$2bo$3o",
	"x = 3, y = 3\nbo$2bo$3o\n#C the end\n",
	"x = 3, y = 3\nbo$2bo$3o$",
	"#Life 1.06\n0 -1\n1 0\n-1 1\n0 1\n1 1\n",
	"\ufeff\r\n#life 1.06 \r\n#D any order, one twice\r\n-7\t-7\r\n\r\n -9  -7\r\n-8 -9\r\n-7 -8\r\n-8 -7\r\n-7 -7",
	"#Life 1.06\n9000000001 +0\n9000000002 1\n9000000000 2\n9000000001 2\n9000000002 2",
	"1,0\n2, 1\n0,2\n1,2\n2,2\n,\n",
	"!Name: Glider\n!\n.O.\n..O\nOOO\n",
	"\ufeff!Rule: B3/S23\r\n\r\n.*  \r\n!between\r\n..*\r\n***\r\n\x1a",
	"\xff\xfe.\x00O\x00\n\x00.\x00.\x00O\x00\n\x00O\x00O\x00O\x00",
}

var broken = map[string]string{
	"":                                 "line 1, column 1: the file has no pattern",
	"x = 3, y = 3, rule = B36/S23\no!": `line 1, column 22: the rule "B36/S23"`,
	"x=3,y=3,rule=3/23\no!":            `the rule "3/23"`,
	"x=3,y=3,rule=LifeHistory\nA!":     `the rule "LifeHistory"`,
	"#r 23/36\nx=1,y=1\no!":            `line 1, column 4: the rule "23/36"`,
	"!Rule: B2/S\nOO":                  `the rule "B2/S"`,
	"x=3,y=3,rule=B3/S23:T10,20\no!":   `bounded topology ":T10,20"`,
	"\n#Life 1.05\n#P 0 0\n*":          `the format "#Life 1.05"`,
	"#Life 1.06\n#R 23/36\n0 0":        `the rule "23/36"`,
	"#Life 1.06\n0 0\n1":               `line 3, column 1: unexpected "1"; want a cell's x and y`,
	"#DIV/0!,1\n0,0":                   `line 1, column 1: a spreadsheet's error, "#DIV/0!"`,
	"#Life 1.06\n0 0 0":                `unexpected "0 0 0"`,
	"#Life 1.06\n0 1.5":                `unexpected "0 1.5"`,
	"0 0\n0 9223372036854775807":       "up to 18 digits",
	"0 0\n600000000 0\n-600000000 0":   "line 3, column 1: the pattern is above the limit of 1000000000 cells across",
	"x=3,y=3\nbo$2bo$3":                "line 2, column 9: the file ends with a number",
	"x=3,y=3\nbo$2bo$":                 "after 2 of the header's 3 rows",
	"x = -3, y = 3\no!":                "line 1, column 5: want a whole number",
	"x = 3, y = 3, z = 1\no!":          `line 1, column 15: unexpected "z = 1"`,
	"#C\r\nx=3,y=3\r\nbo$\r\n2bq!":     "line 4, column 3: unexpected 'q'",
	"x=3,y=3\nbo$2bo":                  "line 2, column 7: the file ends after 2 of the header's 3 rows",
	"x=3,y=3\n0o!":                     "line 2, column 2: a run of length 0",
	"x=3,y=3\no3!":                     "line 2, column 3: a number stands before",
	".O.\n.é.":                         "line 2, column 2: unexpected 'é'",
	"x=1,y=1\n5000000o$o!":             "line 2, column 10: the pattern is above the limit of 5000000 live",
	"x=1,y=1\n18446744073709551617o!":  "limit of 5000000 live",
	"x=1,y=1\n18446744073709551617bo!": "across or down",
	"x=1,y=1\n999999999b999999999bo!":  "across or down",
	"x=1,y=1\n999999999$999999999$o!":  "across or down",
}

func TestSpellingsOfAGlider(t *testing.T) {
	for _, text := range gliders {
		cells, err := Parse([]byte(text))
		require.NoError(t, err, "%q", text)
		assert.Equal(t, []shoal.Cell{{X: 0, Y: -1}, {X: 1, Y: 0}, {X: -1, Y: 1}, {X: 0, Y: 1}, {X: 1, Y: 1}}, cells, "%q", text)
	}
}

func TestGaps(t *testing.T) {
	for text, want := range map[string][]shoal.Cell{
		"O\n\nO":                  {{Y: -1}, {Y: 1}},
		"x=1,y=13\no1\n2$o!":      {{Y: -6}, {Y: 6}},
		"#Life 1.06":              {},
		"1 1\n0 0":                {{}, {X: 1, Y: 1}},
		"x=0,y=0\n!":              {},
		"x=1,y=1\no999999997bo$!": {{X: -499999999}, {X: 499999999}},
	} {
		cells, err := Parse([]byte(text))
		require.NoError(t, err, "%q", text)
		assert.Equal(t, want, cells, "%q", text)
	}
}

func TestBrokenFiles(t *testing.T) {
	for text, want := range broken {
		_, err := Parse([]byte(text))
		assert.ErrorContains(t, err, want, "%q", text)
	}
}

func TestTooManyCellsCostNoMemory(t *testing.T) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := Parse([]byte("x=1,y=1\n" + strings.Repeat("1000000o$", 6) + "!"))
	runtime.ReadMemStats(&after)
	require.ErrorContains(t, err, "live cells")
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(1<<20))
}

func TestLoadNamesTheFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.rle")
	_, err := Load(path)
	require.ErrorIs(t, err, os.ErrNotExist)
	require.NoError(t, os.WriteFile(path, []byte("?"), 0o600))
	_, err = Load(path)
	require.ErrorContains(t, err, "a.rle: line 1, column 1")
	require.NoError(t, os.Truncate(path, maxBytes+1))
	_, err = Load(path)
	assert.ErrorContains(t, err, "a.rle: the file is above the limit of 64 MiB")
}

func TestCount(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.rle")
	assert.Zero(t, Count(path))
	for text, want := range map[string]int{"bo$2bo$3o!": 5, "0 0\n1 1": 2, "3o?": 0} {
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		assert.Equal(t, want, Count(path), text)
	}
}

// Any text gives a placed error, or distinct cells that survive being written as RLE.
func FuzzParse(f *testing.F) {
	for _, text := range gliders {
		f.Add([]byte(text))
	}
	for text := range broken {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		cells, err := Parse(data)
		if err != nil {
			require.Regexp(t, `^line [1-9]\d*, column [1-9]\d*: `, err.Error())
			return
		}
		require.LessOrEqual(t, len(cells), maxCells)
		if len(cells) > 0 && len(cells) < 10_000 {
			again, err := Parse(encode(t, cells))
			require.NoError(t, err)
			require.Equal(t, cells, again)
		}
	})
}

func encode(t *testing.T, cells []shoal.Cell) []byte {
	left := cells[0].X
	for _, c := range cells {
		left = min(left, c.X)
	}
	text, x, y := []byte("x=0,y=0\n"), left, cells[0].Y
	for _, c := range cells {
		if c.Y > y {
			text, x, y = fmt.Appendf(text, "%d$", c.Y-y), left, c.Y
		}
		require.True(t, c.Y == y && c.X >= x, "cells come once each, row by row")
		if c.X > x {
			text = fmt.Appendf(text, "%db", c.X-x)
		}
		text, x = append(text, 'o'), c.X+1
	}
	return append(text, '!')
}
