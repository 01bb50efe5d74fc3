// Package pattern reads Life patterns in RLE, plaintext and Life 1.06, as
// collections publish them. It tells them apart by their content.
package pattern

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/shoal-ecs/shoal"
)

const (
	maxCells = 5_000_000
	maxSide  = 1_000_000_000 // twice this fits a 32-bit int
	maxBytes = 64 << 20
)

// Load is [Parse] for a file.
func Load(path string) ([]shoal.Cell, error) {
	data, err := readFile(path)
	if err != nil {
		return nil, err
	}
	cells, err := Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return cells, nil
}

// Count returns how many live cells a file lists, without storing them. It is 0
// for one that [Load] refuses, and for a pipe, which can be read only once.
func Count(path string) int {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return 0
	}
	data, err := readFile(path)
	count := counter(decode(data))
	if err != nil || count.read() != nil {
		return 0
	}
	return count.live
}

func readFile(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }() // it was only read
	tooLarge := fmt.Errorf("%s: the file is above the limit of %d MiB; use a smaller pattern", path, maxBytes>>20)
	if info, err := f.Stat(); err == nil && info.Size() > maxBytes {
		return nil, tooLarge
	}
	data, err := io.ReadAll(io.LimitReader(f, maxBytes+1)) // a pipe has no size to ask for
	if err != nil {
		return nil, err
	}
	if len(data) > maxBytes {
		return nil, tooLarge
	}
	return data, nil
}

// Parse returns a pattern's live cells, row by row and centred on the origin.
// An error starts with its line and column.
func Parse(data []byte) ([]shoal.Cell, error) {
	// The first pass only counts, so no cell is stored of a pattern that is refused.
	text := decode(data)
	count := counter(text)
	if err := count.read(); err != nil {
		return nil, err
	}
	fill := reader{rest: text, cells: make([]shoal.Cell, 0, count.live)}
	err := fill.read()
	for i := range fill.cells {
		fill.cells[i].X -= count.left + (count.right-count.left)/2
		fill.cells[i].Y -= count.top + (count.bottom-count.top)/2
	}
	return fill.cells, err
}

// A reader is one pass over a text. It belongs to one goroutine.
type reader struct {
	line, rest string // the current line, and what follows it
	number     int    // of the current line, from 1

	x, y                     int // of the next cell
	height                   int // the rows that an RLE header promises
	live                     int
	left, top, right, bottom int          // the live cells' bounds
	cells                    []shoal.Cell // nil in the pass that counts
}

func counter(text string) reader { return reader{rest: text, left: maxSide, top: maxSide} }

var (
	bareRLE     = regexp.MustCompile(`^[o\s]*[0-9b$!][0-9bo$\s]*(!|$)|^o+!`)
	otherFormat = regexp.MustCompile(`(?i)^(#Life 1\.05\s*$|\[M2\])`)
)

func (r *reader) read() error {
	for r.next() {
		text := strings.TrimSpace(r.line)
		switch {
		case otherFormat.MatchString(text):
			return r.fail(0, fmt.Errorf("the format %.40q is not supported; save the pattern as RLE", text))
		case listHeader.MatchString(text) || listLine.MatchString(text):
			return r.list()
		case text == "":
		case text[0] == '#' || text[0] == '!':
			if err := r.comment(); err != nil {
				return err
			}
		case headerField.MatchString(r.line):
			if err := r.header(); err != nil {
				return err
			}
			return r.runs(r.next())
		case bareRLE.MatchString(text):
			return r.runs(true)
		default:
			return r.rows()
		}
	}
	r.number = max(r.number, 1)
	return r.fail(len(r.line), errors.New("the file has no pattern; want RLE, rows of . and O, or a Life 1.06 list"))
}

// next moves to the next line, if there is one. Lines end in LF, CRLF or CR.
func (r *reader) next() bool {
	if r.rest == "" {
		return false
	}
	end := strings.IndexAny(r.rest, "\r\n")
	if end < 0 {
		end = len(r.rest)
	}
	r.line, r.rest = r.rest[:end], strings.TrimPrefix(strings.TrimPrefix(r.rest[end:], "\r"), "\n")
	r.number++
	return true
}

// fail places err at a byte of the current line.
func (r *reader) fail(offset int, err error) error {
	return fmt.Errorf("line %d, column %d: %w", r.number, utf8.RuneCountInString(r.line[:offset])+1, err)
}

var (
	errTooMany = fmt.Errorf("the pattern is above the limit of %d live cells; use a smaller one", maxCells)
	errTooWide = fmt.Errorf("the pattern is above the limit of %d cells across or down; use a smaller one", maxSide)
)

// put adds a run of at most maxSide+1 cells to the row.
func (r *reader) put(n int, alive bool) error {
	if alive && n > maxCells-r.live {
		return errTooMany
	}
	if n > maxSide-r.x {
		return errTooWide
	}
	if alive {
		r.live += n
		r.left, r.top, r.right, r.bottom = min(r.left, r.x), min(r.top, r.y), max(r.right, r.x+n-1), r.y
		for i := 0; r.cells != nil && i < n; i++ {
			r.cells = append(r.cells, shoal.Cell{X: r.x + i, Y: r.y})
		}
	}
	r.x += n
	return nil
}

// down moves to the start of the nth row below.
func (r *reader) down(n int) error {
	if n >= maxSide-r.y {
		return errTooWide
	}
	r.x, r.y = 0, r.y+n
	return nil
}

// rows reads plaintext from the current line on. An empty line is a dead row.
func (r *reader) rows() error {
	for more := true; more; more = r.next() {
		if text := strings.TrimSpace(r.line); text != "" && (text[0] == '!' || text[0] == '#') {
			if err := r.comment(); err != nil {
				return err
			}
			continue
		}
		for i, c := range strings.TrimRightFunc(r.line, unicode.IsSpace) {
			if !strings.ContainsRune(".Oo*", c) {
				return r.fail(i, fmt.Errorf("unexpected %q; want . for a dead cell or O for a live one, or else RLE or a #Life 1.06 list", c))
			}
			if err := r.put(1, c != '.'); err != nil {
				return r.fail(i, err)
			}
		}
		r.x, r.y = 0, r.y+1 // a file has fewer lines than maxSide
	}
	return nil
}

// decode drops a byte-order mark and DOS's end-of-file mark, and converts UTF-16.
func decode(data []byte) string {
	if bytes.HasPrefix(data, []byte{0xff, 0xfe}) || bytes.HasPrefix(data, []byte{0xfe, 0xff}) {
		var order binary.ByteOrder = binary.BigEndian
		if data[0] == 0xff {
			order = binary.LittleEndian
		}
		units := make([]uint16, len(data)/2)
		for i := range units {
			units[i] = order.Uint16(data[2*i:])
		}
		data = []byte(string(utf16.Decode(units)))
	}
	return strings.TrimSuffix(strings.TrimLeft(string(data), "\ufeff"), "\x1a")
}
