// Package record writes a simulation's metrics, tick by tick, as CSV that
// pandas and R read without options, and its entities' components as [Parquet].
//
// The CSV's first column is tick, the number of ticks completed, and the metrics follow in the
// order of their names. Finite numbers have the fewest digits that read back exactly, and other
// values are written as NaN, Inf and -Inf. A name that a spreadsheet would take for a formula gets
// an apostrophe in front.
//
// pandas reads the numbers exactly only with float_precision="round_trip" in
// read_csv; its default parser can change the last digits.
package record

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"

	"github.com/shoal-ecs/shoal/internal/cell"
)

// CSV writes one row for each tick. One goroutine at a time may use it.
type CSV struct {
	out     *csv.Writer
	header  []string // the file's, once it has one
	names   []string // the metrics of the first row written
	started bool
}

// NewCSV returns a CSV that writes a header to w with its first row.
func NewCSV(w io.Writer) *CSV { return &CSV{out: csv.NewWriter(w)} }

// ContinueCSV returns a CSV that adds rows to an earlier recording, and writes
// no header. The metrics must fit header, which is that recording's first
// record as [csv.Reader] returns it.
func ContinueCSV(w io.Writer, header []string) *CSV {
	return &CSV{out: csv.NewWriter(w), header: slices.Clone(header)}
}

// Write adds a row. Call it for the starting state, and then after each tick. The row has reached
// the writer when Write returns, so there is nothing to flush.
//
// The first row fixes the set of metrics. A row with a different set is an error, and writes
// nothing.
func (c *CSV) Write(tick uint64, metrics map[string]float64) error {
	names := slices.Sorted(maps.Keys(metrics))
	if !c.started {
		if err := c.start(names); err != nil {
			return err
		}
	}
	if !slices.Equal(names, c.names) {
		return fmt.Errorf("record: the metrics changed from %q to %q at tick %d; give the same ones every time, "+
			"with NaN for a missing value", c.names, names, tick)
	}
	row := []string{strconv.FormatUint(tick, 10)}
	for _, name := range names {
		row = append(row, cell.Number(metrics[name]))
	}
	return c.out.WriteAll([][]string{row})
}

func (c *CSV) start(names []string) error {
	header := []string{"tick"}
	for _, name := range names {
		if name == "" {
			return errors.New("record: a metric has an empty name; give it one")
		}
		column := cell.Text(name)
		if slices.Contains(header, column) {
			return fmt.Errorf("record: the metric %q would be a second column named %q; rename it", name, column)
		}
		header = append(header, column)
	}
	if c.header == nil {
		if err := c.out.Write(header); err != nil {
			return err
		}
	} else if !slices.Equal(header, c.header) {
		return fmt.Errorf("record: the recording has the columns %q, not %q; start a new one", c.header, header)
	}
	c.header, c.names, c.started = header, names, true
	return nil
}
