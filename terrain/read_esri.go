package terrain

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/shoal-ecs/shoal"
)

var esriKeys = []string{"ncols", "nrows", "nodata_value", "nodata", "cellsize", "dx", "dy", "xllcorner", "yllcorner", "xllcenter", "yllcenter"}

// setting cuts a line of a header into its key, in lower case, and the rest.
func setting(l line) (key, value string) {
	const between = " \t,;|:=\"\u00a0"
	text := strings.Trim(l.text, between)
	if i := strings.IndexAny(text, between); i >= 0 {
		text, value = text[:i], strings.TrimLeft(text[i:], between)
	}
	return strings.ToLower(text), value
}

func isESRI(l line) bool {
	key, _ := setting(l)
	return key == "ncols" || key == "nrows"
}

// esriHeader returns the shape, and the value that stands for no data.
func (t *text) esriHeader() (shape shoal.Lattice, noData float64, _ error) {
	header := map[string]float64{}
	for _, h := range t.headings {
		key, value := setting(h)
		v, ok := number(value)
		if known := slices.Contains(esriKeys, key); !known && len(header) == 0 {
			continue // a title
		} else if !known || !ok {
			return shape, 0, fmt.Errorf("line %d is %.40q; write a row of numbers, or one of %s with a number",
				h.number, h.text, strings.Join(esriKeys, ", "))
		}
		if isESRI(h) && (v < 1 || v != math.Trunc(v)) {
			return shape, 0, fmt.Errorf("line %d gives %s as %.40s; write a whole number from 1 up", h.number, key, value)
		}
		name := strings.TrimSuffix(key, "_value")
		if _, twice := header[name]; twice {
			return shape, 0, fmt.Errorf("line %d gives %s a second time; keep only one", h.number, key)
		}
		header[name] = v
	}
	width, height := header["ncols"], header["nrows"]
	if width == 0 || height == 0 {
		return shape, 0, fmt.Errorf("the header above line %d needs both ncols and nrows; add the one that it lacks", t.number)
	}
	noData, stated := header["nodata"]
	if !stated {
		noData = -9999 // the format's default
	}
	return shoal.Lattice{Width: int(width), Height: int(height)}, noData, checkSize(width, height)
}

// readESRI reads from the first line of numbers on. The format lets a row end anywhere in a line.
func (t *text) readESRI() (r raster, err error) {
	var noData float64
	if r.shape, noData, err = t.esriHeader(); err != nil {
		return r, err
	}
	if t.separator == '\t' {
		t.separator = ' '
	}
	var odd, oddCount int // the first line that is not one row
	swapped := r.shape.Width != r.shape.Height
	for more := true; more && len(r.values) <= r.shape.Len(); more = t.next() {
		cells := t.cells(t.text)
		swapped = swapped && len(cells) == r.shape.Height
		if odd == 0 && len(cells) != r.shape.Width {
			odd, oddCount = t.number, len(cells)
		}
		if r.values, err = t.appendNumbers(r.values, cells, 0); err != nil {
			return r, err
		}
	}
	if len(r.values) != r.shape.Len() {
		fault := fmt.Sprintf("row %d is the last one read, by line %d", len(r.values)/r.shape.Width, t.number)
		if odd > 0 {
			fault = fmt.Sprintf("line %d has %d values", odd, oddCount)
		}
		return r, fmt.Errorf("the header promises %d rows of %d values, but %s; mend the rows, or ncols and nrows", r.shape.Height, r.shape.Width, fault)
	}
	if swapped {
		return r, fmt.Errorf("the header promises %d rows of %d values, but there are %[2]d lines of %[1]d, from line %[3]d on; "+
			"swap ncols and nrows, or give each row one line", r.shape.Height, r.shape.Width, odd)
	}
	for i, v := range r.values {
		// Writers round the extremes of float32 differently in the header and in the rows.
		if v == noData || math.Abs(noData) > 1e38 && math.Abs(v/noData-1) < 1e-5 {
			r.values[i] = math.NaN()
		}
	}
	return r, nil
}
