package terrain

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxLine = 64 << 20
	// maxHeadings is how many lines may stand above the first row of numbers.
	maxHeadings = 50
)

// A line is a line of text with its number. It is a plain value.
type line struct {
	number int
	text   string
}

// A text is a raster or a table that is being read. It belongs to one goroutine.
type text struct {
	in *bufio.Scanner
	line
	separator rune
	headings  []line

	point, comma mark
}

// A mark has the first cells in which a point, or a comma, surely began the decimals, and in which it may mark thousands.
type mark struct{ sure, doubtful line }

var thousands = regexp.MustCompile(`^[-+−]?[1-9]\d{0,2}[,.]\d{3}$`)

func (m *mark) note(sign string, cell line) {
	if m.sure.number > 0 || !strings.Contains(cell.text, sign) {
		return
	}
	if thousands.MatchString(cell.text) {
		m.doubtful = cmp.Or(m.doubtful, cell)
	} else {
		m.sure = cell
	}
}

func readText(in *bufio.Reader) (r raster, err error) {
	t := &text{in: bufio.NewScanner(transform.NewReader(in, unicode.BOMOverride(transform.Nop)))}
	t.in.Buffer(nil, maxLine)
	t.in.Split(scanLines)
	if err = t.findNumbers(); err == nil && slices.ContainsFunc(t.headings, isESRI) {
		r, err = t.readESRI()
	} else if err == nil {
		r, err = t.readTable()
	}
	if errors.Is(t.in.Err(), bufio.ErrTooLong) {
		return r, fmt.Errorf("line %d is longer than %d MiB; give each row a line of its own", t.number+1, maxLine>>20)
	}
	return r, cmp.Or(t.in.Err(), err, t.checkMarks())
}

// scanLines also ends a line at a lone carriage return, as spreadsheets on a Mac may.
func scanLines(data []byte, atEOF bool) (advance int, token []byte, err error) {
	if i := bytes.IndexAny(data, "\r\n"); i >= 0 && data[i] == '\r' && i+1 < len(data) && data[i+1] != '\n' {
		return i + 1, data[:i], nil
	}
	return bufio.ScanLines(data, atEOF)
}

// spreadsheetError matches a row that starts as a comment does, with #DIV/0! or the like.
var spreadsheetError = regexp.MustCompile(`^#(N/A|[\pL/0]+[!?]|##+[,;\t|])`)

// next moves to the next line that is neither empty nor a comment.
func (t *text) next() bool {
	for t.in.Scan() {
		t.line = line{t.number + 1, t.in.Text()}
		if rest := strings.TrimLeft(t.text, " \t,;|\"\r\x1a"); rest != "" && (rest[0] != '#' || spreadsheetError.MatchString(rest)) {
			return true
		}
	}
	return false
}

// findNumbers moves to the first line that some separator cuts into numbers alone.
func (t *text) findNumbers() error {
	for len(t.headings) <= maxHeadings && t.next() {
		if strings.ContainsRune(t.text, 0) {
			return errors.New("it is neither text nor a PNG; save it as an ESRI ASCII raster, a CSV file or a PNG")
		}
		for _, t.separator = range ";\t|, " {
			if t.separator == ' ' || strings.ContainsRune(t.text, t.separator) {
				if numbers, words := count(t.cells(t.text)); numbers > 0 && words == 0 {
					return nil
				}
			}
		}
		t.headings = append(t.headings, t.line)
	}
	if len(t.headings) == 0 {
		return errors.New("it is empty; give it a row of numbers for each row of cells")
	}
	last := t.headings[len(t.headings)-1]
	return fmt.Errorf("no line holds only numbers, up to line %d, which is %.40q; write a number for each cell, "+
		"with commas or spaces between them, and no names of rows", last.number, last.text)
}

// cells cuts a line at the separator, and leaves out empty cells at its end.
func (t *text) cells(line string) []string {
	var cells []string
	if strings.Contains(line, `"`) {
		in := csv.NewReader(strings.NewReader(line))
		in.Comma, in.LazyQuotes, in.TrimLeadingSpace = t.separator, true, t.separator != '\t'
		cells, _ = in.Read() // with lazy quotes, any line is CSV
	} else if t.separator == ' ' {
		return strings.Fields(line)
	} else {
		cells = strings.Split(line, string(t.separator))
	}
	end := 0
	for i, cell := range cells {
		if cells[i] = strings.TrimSpace(cell); cells[i] != "" {
			end = i + 1
		}
	}
	return cells[:end]
}

// count says how many cells hold numbers, and how many other text.
func count(cells []string) (numbers, words int) {
	for _, cell := range cells {
		if _, ok := number(cell); ok {
			numbers++
		} else if cell != "" {
			words++
		}
	}
	return numbers, words
}

var respell = strings.NewReplacer(",", ".", "−", "-")

func number(cell string) (v float64, ok bool) {
	v, err := strconv.ParseFloat(cell, 64)
	if err == nil {
		return v, true
	}
	if slices.Contains([]string{"NA", "N/A", "#N/A", "-NAN"}, strings.ToUpper(cell)) {
		return math.NaN(), true
	}
	v, err = strconv.ParseFloat(respell.Replace(cell), 64)
	return v, err == nil
}

// appendNumbers appends the values of the present line's cells, from this column on.
func (t *text) appendNumbers(values []float64, cells []string, from int) ([]float64, error) {
	for i := from; i < len(cells); i++ {
		cell := cells[i]
		v, ok := number(cell)
		if !ok {
			return nil, fmt.Errorf("line %d has %.40q in column %d; write a number, or NA for no data", t.number, cell, i+1)
		}
		t.point.note(".", line{t.number, cell})
		t.comma.note(",", line{t.number, cell})
		values = append(values, v)
	}
	return values, nil
}

// checkMarks refuses a file in which a comma or a point may stand between thousands.
func (t *text) checkMarks() error {
	const remedy = "write decimal points, and nothing between thousands"
	switch comma, point := t.comma.sure, cmp.Or(t.point.sure, t.point.doubtful); {
	case comma.number > 0 && point.number > 0:
		return fmt.Errorf("line %d has %q and line %d has %q; %s", comma.number, comma.text, point.number, point.text, remedy)
	case comma.number == 0 && t.comma.doubtful.number > 0:
		return fmt.Errorf("line %d has %q, whose comma may mark decimals or thousands; %s", t.comma.doubtful.number, t.comma.doubtful.text, remedy)
	case t.separator == ';' && point != t.point.sure: // semicolons come from where a point marks thousands
		return fmt.Errorf("line %d has %q, whose point may mark decimals or thousands; "+
			"write nothing between thousands, or put commas between the cells", point.number, point.text)
	}
	return nil
}
