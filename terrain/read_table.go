package terrain

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/shoal-ecs/shoal"
)

// readTable reads from the first line of numbers on.
func (t *text) readTable() (r raster, err error) {
	skip, cells := 0, t.cells(t.text)
	if err := t.checkHeadings(cells); err != nil {
		return r, err
	}
	if top := t.number; numbersColumns(cells) {
		if skip = 1; !t.next() || indent(t.cells(t.text)) > 0 {
			return r, fmt.Errorf("line %d may number the columns or be a row; remove it, or the empty first column", top)
		}
	} else if n := len(t.headings); n > 0 && t.namesRows(t.headings[n-1].text, cells) {
		skip = 1
	}
	first, cells := t.number, t.cells(t.text)
	skip = max(skip, indent(cells))
	margin, width := indent(cells), len(cells)-skip
	digits := len(strings.TrimSpace(t.text)) // in each line so far, or else 0
	for more := true; more; more = t.next() {
		if row := strings.TrimSpace(t.text); len(row) != digits || strings.Trim(row, "0123456789") != "" {
			digits = 0
		}
		if cells = t.cells(t.text); len(cells)-skip != width && isProse(cells) {
			return r, fmt.Errorf("line %d is %.40q, which is no row of numbers; remove it, or start it with #", t.number, t.text)
		} else if indent(cells) < margin {
			return r, fmt.Errorf("line %d has nothing in column %d, unlike line %d; write a number, or NA for no data", first, margin, t.number)
		} else if len(cells)-skip != width || width == 0 {
			return r, fmt.Errorf("line %d ends in column %d, and line %d in column %d; give each row as many cells, with NA for no data",
				t.number, len(cells), first, width+skip)
		}
		r.shape = shoal.Lattice{Width: width, Height: r.shape.Height + 1}
		if err := checkSize(float64(width), float64(r.shape.Height)); err != nil {
			return r, fmt.Errorf("line %d: %w", t.number, err)
		}
		if r.values, err = t.appendNumbers(r.values, cells, skip); err != nil {
			return r, err
		}
	}
	if digits > 2 && r.shape.Height > 1 { // as mazes are often typed
		return r, fmt.Errorf("each line from line %d on has %d digits, which may be one cell or a cell each; "+
			"put spaces between the cells, or a comma after a line's only one", first, digits)
	}
	return r, nil
}

func isProse(cells []string) bool {
	numbers, _ := count(cells)
	return numbers == 0
}

// indent counts the empty cells at the start of a row.
func indent(cells []string) int {
	return max(slices.IndexFunc(cells, func(cell string) bool { return cell != "" }), 0)
}

// checkHeadings keeps a first row with a slip in it from passing for a title.
func (t *text) checkHeadings(row []string) error {
	for _, h := range t.headings {
		cells := t.cells(h.text)
		numbers, words := count(cells)
		if numbers > words || len(cells) == len(row) && (numbers > 0 || slices.ContainsFunc(cells, spreadsheetError.MatchString)) {
			t.line = h
			_, err := t.appendNumbers(nil, cells, indent(cells))
			return err
		}
	}
	return nil
}

// numbersColumns reports whether a row is an empty corner and then 0, 1, 2 and so on,
// as pandas writes above a table whose rows it numbers.
func numbersColumns(cells []string) bool {
	for i, cell := range cells[1:] {
		if cell != strconv.Itoa(i) {
			return false
		}
	}
	return cells[0] == ""
}

// namesRows reports whether a header has no name for the first column of the rows.
// R's write.csv leaves its cell empty, and write.table leaves it out.
func (t *text) namesRows(header string, row []string) bool {
	names := t.cells(header)
	return indent(row) == 0 && (len(names) == len(row) && indent(names) == 1 ||
		len(names) == len(row)-1 && strings.HasPrefix(header, `"`) && strings.HasPrefix(t.text, `"1"`) && strings.Count(t.text, `"`) == 2)
}
