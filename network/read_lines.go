package network

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxLine = 1 << 20

// A line is a line of a file with its number. It is a plain value.
type line struct {
	number int
	text   string
}

func (l line) errorf(format string, args ...any) error {
	return fmt.Errorf("line %d, %.60q, %s", l.number, l.text, fmt.Sprintf(format, args...))
}

// lines is a file that is being read. It belongs to one goroutine.
type lines struct {
	in      *bufio.Scanner
	count   int
	refusal error // why the lines have ended early
}

func newLines(in io.Reader) *lines {
	scanner := bufio.NewScanner(transform.NewReader(in, unicode.BOMOverride(transform.Nop)))
	scanner.Buffer(nil, maxLine)
	scanner.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		// A spreadsheet on a Mac may end its lines with a carriage return alone.
		if end := bytes.IndexAny(data, "\n\r"); end >= 0 && end < len(data)-1 && data[end] == '\r' && data[end+1] != '\n' {
			return bufio.ScanLines(data[:end+1], true)
		}
		return bufio.ScanLines(data, atEOF)
	})
	return &lines{in: scanner}
}

func isComment(text string) bool { return text[0] == '#' || text[0] == '%' }

// all yields the lines that are left, but for empty ones and comments.
func (f *lines) all(yield func(line) bool) {
	for f.refusal == nil && f.in.Scan() {
		f.count++
		text := strings.TrimPrefix(f.in.Text(), "\ufeff") // where files were joined
		switch {
		case strings.Contains(text, "\x00"):
			f.refusal = errors.New("it is not text; unpack it if it is compressed, or save it as CSV in UTF-8")
		case strings.HasPrefix(text, "%%MatrixMarket"):
			f.refusal = errors.New("it is a Matrix Market file, whose line of sizes would pass for an edge; remove that line and the first")
		case strings.Trim(text, " \t,;|\"\r\x1a\u00a0") == "" || isComment(strings.TrimLeft(text, " \t")):
		case f.count == 1 && len(text) == len("sep=;") && strings.HasPrefix(text, "sep="): // a hint for Excel
		case !yield(line{f.count, text}):
			return
		}
	}
}

// cut returns a line's cells, without empty ones at its end. The separator ' ' stands
// for any white space. It reports false if the quotation marks do not pair up.
func cut(text string, separator rune) (cells []string, ok bool) {
	switch {
	case strings.Contains(text, `"`):
		if separator == ' ' {
			text = strings.ReplaceAll(text, "\t", " ")
		}
		in := csv.NewReader(strings.NewReader(strings.TrimRight(text, " ")))
		in.Comma, in.TrimLeadingSpace = separator, separator != '\t'
		var err error
		if cells, err = in.Read(); err != nil {
			return nil, false
		}
	case separator == ' ':
		cells = strings.Fields(text)
		// NetworkX writes {} for an edge without attributes.
		if i := slices.IndexFunc(cells, func(cell string) bool { return cell[0] == '#' || cell == "{}" }); i >= 2 {
			cells = cells[:i]
		}
	default:
		cells = strings.Split(text, string(separator))
	}
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells, true
}

// indent counts the empty cells at the start of a row.
func indent(cells []string) (n int) {
	for n < len(cells) && cells[n] == "" {
		n++
	}
	return n
}

// isWhole takes 7.0 too, which is how pandas writes a column of ids that once had a gap.
func isWhole(cell string) bool {
	digits := strings.TrimSuffix(strings.TrimPrefix(cell, "-"), ".0")
	return digits != "" && !strings.ContainsFunc(digits, func(r rune) bool { return r < '0' || r > '9' })
}
