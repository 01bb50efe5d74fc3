// Package resumecsv finds where a resumed run joins the CSV that it wrote before.
package resumecsv

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/shoal-ecs/shoal/record"
)

const byteOrderMark = "\ufeff"

// A Seam is where a resumed run's rows join those of its CSV. It is not changed once found.
type Seam struct {
	Header []string
	Keep   int64 // the bytes that stay; the run will make the rest again
	HasRow bool  // whether they include the checkpoint's own tick
	CRLF   bool  // whether lines end as on Windows
}

// FindInFile is [Find] for the file at a path.
func FindInFile(path string, tick uint64, metrics map[string]float64) (Seam, error) {
	file, err := os.Open(path)
	if err != nil {
		return Seam{}, err
	}
	defer func() { _ = file.Close() }() // it was only read
	info, err := file.Stat()
	if err != nil {
		return Seam{}, err
	}
	return Find(file, info.Size(), tick, metrics)
}

// Find checks that a CSV of some size leads up to a tick with these metrics,
// and holds nothing but later rows beyond it.
func Find(file io.ReaderAt, size int64, tick uint64, metrics map[string]float64) (s Seam, _ error) {
	whole, crlf, err := wholeLines(file, size)
	if err != nil {
		return s, err
	}
	in, skipped := bufio.NewReader(io.NewSectionReader(file, 0, whole)), 0
	if start, _ := in.Peek(len(byteOrderMark)); string(start) == byteOrderMark { // Read repeats any error
		skipped, _ = in.Discard(len(start))
	}
	rows := csv.NewReader(in)
	header, err := nextRow(rows)
	if errors.Is(err, io.EOF) {
		return s, errors.New("it has no line that ends in a line feed")
	} else if err != nil {
		return s, err
	}
	if len(header) == 1 && strings.HasPrefix(header[0], "tick") && strings.ContainsAny(header[0], ";\t") {
		return s, errors.New("its columns are separated by semicolons or tabs, and new rows would have commas")
	}
	var own strings.Builder // the checkpoint's row
	if err := record.ContinueCSV(&own, header).Write(tick, metrics); err != nil {
		return s, err
	}
	s, next, err := scanRows(rows, header, tick, strings.Split(strings.TrimSpace(own.String()), ","))
	if err != nil {
		return s, err
	}
	s.Header, s.Keep, s.CRLF = header, s.Keep+int64(skipped), crlf
	if next != tick {
		return s, checkHalfRow(file, whole, fmt.Sprintf("%d,", next))
	}
	return s, checkHalfRow(file, whole, strings.TrimSpace(own.String()))
}

// scanRows returns the seam, and the tick of the row that would follow the last.
func scanRows(rows *csv.Reader, header []string, tick uint64, own []string) (s Seam, next uint64, _ error) {
	rows.ReuseRecord = true
	s.Keep = rows.InputOffset()
	for first := true; ; first = false {
		row, err := nextRow(rows)
		switch {
		case errors.Is(err, io.EOF) && next < tick && first:
			return s, 0, errors.New("it has no rows")
		case errors.Is(err, io.EOF) && next < tick:
			return s, 0, fmt.Errorf("it ends at tick %d, so rows are missing", next-1)
		case errors.Is(err, io.EOF):
			return s, next, nil
		case err != nil:
			return s, 0, err
		}
		line, _ := rows.FieldPos(0)
		at, err := strconv.ParseUint(row[0], 10, 64)
		switch {
		case err != nil:
			return s, 0, fmt.Errorf("line %d has %q for a tick", line, row[0])
		case first && at > tick:
			return s, 0, fmt.Errorf("it starts later, at tick %d", at)
		case !first && at != next:
			return s, 0, fmt.Errorf("line %d has tick %d after tick %d", line, at, next-1)
		}
		for i, text := range row {
			v, err := parseValue(text)
			if err != nil {
				return s, 0, fmt.Errorf("line %d has %q for %s, which is not a number", line, text, header[i])
			}
			if at == tick && !spells(own[i], v) {
				return s, 0, fmt.Errorf("line %d has %s for %s and the checkpoint has %s, so it is edited or from another run",
					line, cmp.Or(text, "nothing"), header[i], own[i])
			}
		}
		if next = at + 1; at <= tick {
			s.Keep, s.HasRow = rows.InputOffset(), at == tick
		}
	}
}

// nextRow passes over the rows of empty cells that a spreadsheet leaves.
func nextRow(rows *csv.Reader) ([]string, error) {
	for {
		row, err := rows.Read()
		if err != nil && !errors.Is(err, csv.ErrFieldCount) || slices.ContainsFunc(row, isFilled) {
			return row, err
		}
	}
}

func isFilled(cell string) bool { return strings.TrimSpace(cell) != "" }

// parseValue also reads NaN as pandas and R write it back.
func parseValue(text string) (float64, error) {
	if text == "" || text == "NA" {
		return math.NaN(), nil
	}
	return strconv.ParseFloat(text, 64)
}

func spells(text string, v float64) bool {
	parsed, err := strconv.ParseFloat(text, 64)
	return err == nil && (parsed == v || math.IsNaN(parsed) && math.IsNaN(v))
}

// wholeLines returns the length of a file up to its last line feed, and whether
// a carriage return precedes that.
func wholeLines(file io.ReaderAt, end int64) (length int64, crlf bool, err error) {
	for block := make([]byte, 4096); end > 0; {
		start := max(end-int64(len(block)), 0)
		part := block[:end-start]
		if _, err = file.ReadAt(part, start); err != nil {
			break
		}
		if i := bytes.LastIndexByte(part, '\n'); i >= 0 {
			at := start + int64(i)
			_, err = file.ReadAt(block[:1], max(at-1, 0))
			return at + 1, block[0] == '\r', err
		}
		end = start
	}
	return 0, false, err
}

// checkHalfRow checks that what follows the whole lines is a row cut short, as
// far as its start is known. A power cut may also leave zeros there.
func checkHalfRow(file io.ReaderAt, at int64, known string) error {
	start, err := io.ReadAll(io.NewSectionReader(file, at, int64(len(known))))
	if i := slices.Index(start, 0); i >= 0 {
		start = start[:i]
	}
	if err == nil && !strings.HasPrefix(known, strings.TrimSpace(string(start))) {
		return fmt.Errorf("its last line starts with %q where %q is due", start, known)
	}
	return err
}
