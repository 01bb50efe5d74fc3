package terrain_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"image"
	"image/color"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal/terrain"
)

// shown spells what a file holds, since NaN is not equal to itself.
func shown(t *testing.T, file string) string {
	t.Helper()
	shape, values, err := terrain.Read(strings.NewReader(file))
	require.NoError(t, err, "%q", file)
	return fmt.Sprint(shape.Width, shape.Height, values)
}

func TestTextAsPeopleSaveIt(t *testing.T) {
	for _, file := range []string{
		"ncols 3\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 5\nNODATA_value -1\n1 2.5 3\n-4 -1 6\n",
		"A hill\r\nNROWS\t2\r\nNCOLS   3\r\nXLLCENTER 0,5\r\n 1 2,5\r\n3 -4 -9999 6",
		"NCols 3\nNRows 2\nnodata_value -3.4028234663852886e+38\n1\t2.5 3 -4 -3.402823e+38 6",
		"ncols 3\nnrows 2\nNODATA_value nan\n1 2.5 3\n-4 nan 6\n",
		"1,2.5,3\n-4,NA,6",
		"\ufeffFloor 2;;\r\n\r\n1;2,5;3;\r\n;;;\r\n−4;#N/A;6;\r\n",
		"1\t2.5\t3\r-4\tNaN\t6\r",
		"# made by numpy\n  1.0e+00   2.5 3\n -4 nan 6\n\n",
		"a,b,c\n\"1\",\"2,5\",\"3\"\n-4, n/a, 6\n",
		",0,1,2\n0,1,2.5,3\n1,-4,NA,6\n",
		"\"\",\"V1\",\"V2\",\"V3\"\n\"1\",1,2.5,3\n\"2\",-4,NA,6\n",
		"\"V1\" \"V2\" \"V3\"\n\"1\" 1 2.5 3\n\"2\" -4 NA 6\n",
		",,1,2.5,3\n,,-4,NA,6\n",
		"\xff\xfe" + strings.Join(strings.Split("1\t2.5\t3\n-4\tNA\t6\n", ""), "\x00") + "\x00",
	} {
		assert.Equal(t, "3 2 [1 2.5 3 -4 NaN 6]", shown(t, file), "%q", file)
	}
	assert.Equal(t, "1 2 [1 2]", shown(t, "1\n2\n"))
	assert.Equal(t, "1 2 [100 200]", shown(t, "100,\n200,\n"))
	assert.Equal(t, "1 2 [100 20]", shown(t, "100\n20\n"))
	assert.Equal(t, "2 1 [1.234 0.5]", shown(t, "1,234;0,5\n"))
	assert.Equal(t, "2 1 [1.234 0.5]", shown(t, "1.234;0.5\n"))
	assert.Equal(t, "2 1 [1.234 5]", shown(t, "1.234,5\n"))
}

func TestBrokenTextNamesItsLine(t *testing.T) {
	for file, want := range map[string]string{
		"":                                   "it is empty",
		"II*\x00\x08":                        "neither text nor a PNG",
		"XXX\nX.X\n":                         `up to line 2, which is "X.X"`,
		"1,2,3\n\n4,x,6\n":                   `line 3 has "x" in column 2`,
		"1,O,3\n4,5,6\n":                     `line 1 has "O" in column 2`,
		"x 2\n4 5\n":                         `line 1 has "x" in column 1`,
		"1,2,3\n4,,6\n":                      `line 2 has "" in column 2`,
		"1 2 3\n4 5\n":                       "line 2 ends in column 2, and line 1 in column 3",
		",2,3\n4,5,6\n":                      "line 1 has nothing in column 1",
		"#DIV/0!,2\n4,5\n":                   `line 1 has "#DIV/0!" in column 1`,
		"1,2\n#REF!,5\n":                     `line 2 has "#REF!" in column 1`,
		"#REF!,#REF!\n4,5\n":                 `line 1 has "#REF!" in column 1`,
		"1,2\n3,4\nFrom a survey\n":          `line 3 is "From a survey", which is no row`,
		"A maze\n1111\n1001\n":               "from line 2 on has 4 digits",
		"ncols 2\nnrows 1\nncols 1\n1\n":     "line 3 gives ncols a second time",
		",0,1\n,5,6\n":                       "line 1 may number the columns",
		"1;2\n1,234;5\n":                     `line 2 has "1,234", whose comma may mark`,
		"1.234;2\n0,5;5\n":                   `line 2 has "0,5" and line 1 has "1.234"`,
		"1;2\n1.200;5\n":                     `line 2 has "1.200", whose point may mark`,
		"ncols 2\nnrows 3\n1 2 3\n4 5 6\n":   "2 lines of 3, from line 3 on; swap ncols and nrows",
		"ncols 2\n1 2\n":                     "needs both ncols and nrows",
		"ncols 2.5\nnrows 1\n1 2\n":          "line 1 gives ncols as 2.5",
		"ncols 2\nnrows 2\n1 x\n3 4\n":       `line 3 is "1 x"`,
		"ncols 2\nnrows 3\n1 2\n3\n5 6\n":    "line 4 has 1 values",
		"ncols 2\nnrows 3\n1 2\n3 4\n":       "row 2 is the last one read, by line 4",
		"ncols 2\nnrows 1\n1 2\n3 4\n":       "row 2 is the last one read, by line 4",
		"ncols 1e30\nnrows 1e30\n1 2\n3 4\n": "more than the limit of 67108864",
	} {
		_, values, err := terrain.Read(strings.NewReader(file))
		assert.ErrorContains(t, err, want, "%q", file)
		assert.Nil(t, values)
	}
	_, _, err := terrain.Read(io.MultiReader(strings.NewReader("1 2 3\n4 5 6\n"), iotest.ErrReader(os.ErrClosed)))
	assert.ErrorIs(t, err, os.ErrClosed)
	_, _, err = terrain.ReadFile(filepath.Join(t.TempDir(), "gone.asc"))
	assert.ErrorIs(t, err, os.ErrNotExist)
}

func encoded(t *testing.T, picture interface {
	image.Image
	Set(x, y int, c color.Color)
}, pixels ...color.Color,
) string {
	for i, c := range pixels {
		picture.Set(i%2, i/2, c)
	}
	var file bytes.Buffer
	require.NoError(t, png.Encode(&file, picture))
	return file.String()
}

func TestAPixelIsItsBrightness(t *testing.T) {
	square, red := image.Rect(0, 0, 2, 2), color.NRGBA{R: 255, A: 255}
	colours := []color.Color{color.White, red, color.NRGBA{7, 7, 7, 3}, color.Transparent}
	assert.Equal(t, "2 2 [255 7 0 0]", shown(t, encoded(t, image.NewGray(square), color.White, color.Gray{7})))
	assert.Equal(t, "2 2 [65535 1234 0 0]", shown(t, encoded(t, image.NewGray16(square), color.White, color.Gray16{1234})))
	assert.Equal(t, "2 2 [255 76 7 NaN]", shown(t, encoded(t, image.NewNRGBA(square), colours...)))
	assert.Equal(t, "2 2 [255 76 7 NaN]", shown(t, encoded(t, image.NewPaletted(square, colours), colours...)))
	assert.Equal(t, "2 2 [255 76 150 0]", shown(t, encoded(t, image.NewRGBA(square), color.White, red, color.RGBA{G: 255, A: 255}, color.Black)))
	assert.Equal(t, "2 2 [19595 300 NaN NaN]", shown(t, encoded(t, image.NewNRGBA64(square), red, color.NRGBA64{300, 300, 300, 9})))
	_, _, err := terrain.Read(strings.NewReader(encoded(t, image.NewGray(square))[:45]))
	assert.ErrorContains(t, err, "the picture cannot be read")
}

func TestTooLargeAFileIsRefusedBeforeAllocating(t *testing.T) {
	picture := []byte(encoded(t, image.NewGray(image.Rect(0, 0, 2, 2))))
	binary.BigEndian.PutUint64(picture[16:], 8193<<32|8192)
	binary.BigEndian.PutUint32(picture[29:], crc32.ChecksumIEEE(picture[12:29]))
	for _, file := range []string{string(picture), "ncols 8193\nnrows 8192\n1 2 3\n"} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, _, err := terrain.Read(strings.NewReader(file))
		runtime.ReadMemStats(&after)
		assert.ErrorContains(t, err, "8193×8192 cells are more than the limit")
		assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(1<<20))
	}
}
