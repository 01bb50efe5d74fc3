package design

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/shoal-ecs/shoal/internal/atomicfile"
)

const (
	maxFileSize = 256 << 20
	// maxTitle is how many rows are searched for the header.
	maxTitle = 50
)

func readFile(name string, params []Param) (Factor, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, atomicfile.Cause(err)
	}
	defer func() { _ = file.Close() }() // it was only read
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxFileSize+1))
	switch {
	case err != nil:
		return nil, atomicfile.Cause(err)
	case len(data) > maxFileSize:
		return nil, fmt.Errorf("it is larger than %d MiB; split the design", maxFileSize>>20)
	case !utf8.Valid(data):
		return nil, errors.New(`it is not UTF-8 text; save it as "CSV UTF-8"`)
	}
	return parseTable(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)), params)
}

// A table is a design file, read as far as its header. It belongs to one goroutine.
type table struct {
	in      *csv.Reader
	columns []*Param // nil for a column without a name
	axes    []Axis   // for each column
	lines   []int    // for each row
}

func parseTable(text string, params []Param) (rows Factor, _ error) {
	t, err := openTable(text, params)
	if err != nil {
		return nil, err
	}
	if err := t.readRows(); err != nil {
		return nil, err
	}
	mark := t.decimalMark()
	for i, p := range t.columns {
		if p == nil {
			continue
		}
		values := t.axes[i].Values
		for row, cell := range values {
			if values[row], err = p.read(cell, mark); err != nil {
				return nil, fmt.Errorf("line %d: %w", t.lines[row], err)
			}
		}
		rows = append(rows, Axis{p.Name, values})
	}
	return rows, nil
}

func newReader(text string, separator rune) *csv.Reader {
	in := csv.NewReader(strings.NewReader(text))
	in.Comma, in.FieldsPerRecord, in.TrimLeadingSpace = separator, -1, separator != '\t'
	return in
}

// openTable takes as the header the row, and the separator, that name the most
// parameters. The semicolon wins a tie, so that a single column may hold 0,5.
func openTable(text string, params []Param) (*table, error) {
	var (
		most, skip int
		separator  rune
		header     []string
	)
	for _, candidate := range ";,\t|" {
		in := newReader(text, candidate)
		for row := range maxTitle {
			cells, _ := in.Read() // what is not CSV is not the header
			named := slices.DeleteFunc(slices.Clone(cells), func(cell string) bool { return find(cell, params) == nil })
			if len(named) > most {
				most, skip, separator, header = len(named), row+1, candidate, cells
			}
		}
	}
	if most == 0 {
		return nil, fmt.Errorf("it has no header that names a parameter; name its columns from: %s", listNames(params))
	}
	t := &table{in: newReader(text, separator), axes: make([]Axis, len(header))}
	for range skip {
		_, _ = t.in.Read() // as above
	}
	for _, cell := range header {
		p := find(cell, params)
		if p == nil && strings.TrimSpace(cell) != "" {
			return nil, fmt.Errorf("its header has the %w; rename that column, or remove it", unknown(cell, params))
		}
		t.columns = append(t.columns, p)
	}
	return t, nil
}

// find returns the parameter that a header's cell names, perhaps as runs.csv does, or nil.
func find(cell string, params []Param) *Param {
	loose := strings.NewReplacer("_", "-", " ", "-", ".", "-").Replace
	cell = strings.TrimSpace(cell)
	for _, matches := range []func(Param) bool{
		func(p Param) bool { return p.Name == cell },
		func(p Param) bool { return strings.EqualFold(loose(p.Name), loose(cell)) },
		func(p Param) bool { return strings.EqualFold(loose("param_"+p.Name), loose(cell)) },
	} {
		if i := slices.IndexFunc(params, matches); i >= 0 {
			return &params[i]
		}
	}
	return nil
}

func (t *table) readRows() error {
	for {
		cells, err := t.in.Read()
		if errors.Is(err, io.EOF) && len(t.lines) == 0 {
			return errors.New("it has no rows below its header; add one for each point")
		} else if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if strings.TrimSpace(strings.Join(cells, "")) == "" {
			continue
		}
		if len(t.lines) == MaxPoints {
			return errTooLarge
		}
		line, _ := t.in.FieldPos(0)
		t.lines = append(t.lines, line)
		cells = append(cells, make([]string, max(len(t.columns)-len(cells), 0))...)
		for i, cell := range cells {
			if cell = strings.TrimSpace(cell); i < len(t.columns) && t.columns[i] != nil {
				t.axes[i].Values = append(t.axes[i].Values, cell)
			} else if cell != "" && i > 0 { // pandas and R number the rows in a first column without a name
				return fmt.Errorf("line %d has %q in column %d, which has no name; name the column, or remove it", line, cell, i+1)
			}
		}
	}
}
