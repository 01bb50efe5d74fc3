package pattern

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/shoal-ecs/shoal"
)

var (
	listHeader = regexp.MustCompile(`(?i)^#` + space + `Life` + space + `1\.06\b`)
	// listLine tells a list that has lost its header from RLE, where no two numbers meet.
	listLine = regexp.MustCompile(`^[-+]?[0-9]+[\s\p{Zs},;]+[-+]?[0-9]+[\s,;]*$`)
)

// list reads Life 1.06 from the current line on: an x and a y for each live
// cell, in any order. Cells are placed from the first, so that they fit an int.
func (r *reader) list() error {
	var firstX, firstY int64
	for more := true; more; more = r.next() {
		text := strings.TrimSpace(r.line)
		if text != "" && (text[0] == '#' || text[0] == '!') {
			if err := r.comment(); err != nil {
				return err
			}
			continue
		}
		fields := strings.FieldsFunc(text, func(c rune) bool { return unicode.IsSpace(c) || c == ',' || c == ';' })
		if len(fields) == 0 {
			continue
		}
		x, y, err := coordinates(fields)
		if err != nil {
			return r.fail(0, fmt.Errorf("unexpected %.40q; %w", text, err))
		}
		if r.live == 0 {
			firstX, firstY = x, y
		}
		if err := r.place(x-firstX, y-firstY); err != nil {
			return r.fail(0, err)
		}
	}
	slices.SortFunc(r.cells, func(a, b shoal.Cell) int { return cmp.Or(cmp.Compare(a.Y, b.Y), cmp.Compare(a.X, b.X)) })
	r.cells = slices.Compact(r.cells) // a cell that is listed twice is alive once
	return nil
}

var errNoPair = errors.New(`want a cell's x and y as whole numbers of up to 18 digits, such as "-1 2"`)

// coordinates reads numbers small enough that the difference of two cannot overflow.
func coordinates(fields []string) (x, y int64, _ error) {
	if len(fields) != 2 {
		return 0, 0, errNoPair
	}
	x, errX := strconv.ParseInt(fields[0], 10, 62)
	y, errY := strconv.ParseInt(fields[1], 10, 62)
	if errX != nil || errY != nil {
		return 0, 0, errNoPair
	}
	return x, y, nil
}

// place adds a live cell, given how far it is from the first.
func (r *reader) place(x, y int64) error {
	if r.live == maxCells {
		return errTooMany
	}
	if max(x, -x, y, -y) >= maxSide {
		return errTooWide
	}
	at := shoal.Cell{X: int(x), Y: int(y)}
	r.left, r.top, r.right, r.bottom = min(r.left, at.X), min(r.top, at.Y), max(r.right, at.X), max(r.bottom, at.Y)
	if max(r.right-r.left, r.bottom-r.top) >= maxSide {
		return errTooWide
	}
	if r.live++; r.cells != nil {
		r.cells = append(r.cells, at)
	}
	return nil
}
