package folder

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/shoal-ecs/shoal/internal/cell"
	"github.com/shoal-ecs/shoal/internal/report"
	"github.com/shoal-ecs/shoal/internal/stats"
)

// A Tally counts the rows of runs.csv. It is a plain value.
type Tally struct {
	Runs, Failed int
	FirstFailure string
}

// Finish writes the tables of the runs so far. No result can be stored after it.
func (f *Folder) Finish() (Tally, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := f.sortJournal(); err != nil {
		return Tally{}, err
	}
	file, err := os.Open(f.path(journalFile))
	if err != nil {
		return Tally{}, err
	}
	defer func() { _ = file.Close() }() // it is only read
	t := &tables{Folder: f, file: file, names: slices.Sorted(maps.Keys(f.metrics))}
	for _, table := range []struct {
		name  string
		write func(*csv.Writer) error
	}{{"series.csv", t.writeSeries}, {"summary.csv", t.writeSummary}, {"runs.csv", t.writeRuns}} {
		if err := f.replace(table.name, func(w io.Writer) error {
			out := csv.NewWriter(w)
			err := table.write(out)
			out.Flush()
			return cmp.Or(err, out.Error())
		}); err != nil {
			return Tally{}, err
		}
	}
	return t.tally, f.replace("report.html", func(w io.Writer) error { return report.Write(w, f.dir, f.Model, f.varied) })
}

// sortJournal closes the journal, and puts it in the design's order, so that even it shows nothing of timing.
func (f *Folder) sortJournal() error {
	return f.replace(journalFile, func(w io.Writer) error {
		c, size := newCursor(f.journal.file, f.journal.size), int64(0)
		for run, place := range f.places {
			if place == 0 {
				continue
			}
			e, err := c.read(place - 1)
			if err != nil {
				return err
			}
			n, err := w.Write(e.encode())
			if err != nil {
				return err
			}
			f.places[run], size = size+1, size+int64(n)
		}
		f.journal.size = size
		return f.journal.close() // Windows cannot replace an open file
	})
}

// tables makes the CSV files from a sorted journal, a run at a time. It belongs to one goroutine.
type tables struct {
	*Folder
	file  *os.File
	names []string // of all runs' metrics
	tally Tally
}

// A finished is a run with its result. It is valid until the next one is read.
type finished struct {
	run int
	entry
	result
	columns     []int // where each of the run's metrics stands among all
	own, spread []float64
}

// row returns the next row of the result, with NaN for the metrics that only other runs have.
func (r *finished) row() (tick uint64, values []float64) {
	tick = r.rows.row(r.own)
	for i, column := range r.columns {
		r.spread[column] = r.own[i]
	}
	return tick, r.spread
}

func (t *tables) each(visit func(*finished)) (err error) {
	c, r := newCursor(t.file, t.journal.size), finished{spread: make([]float64, len(t.names))}
	for r.run = range t.places {
		place := t.places[t.first(r.run)]
		if place == 0 || !t.owns(r.run) {
			continue
		}
		if r.entry, err = c.read(place - 1); err != nil {
			return err
		}
		if r.result, err = decodeResult(r.encoded); err != nil {
			return err
		}
		r.columns, r.own = r.columns[:0], make([]float64, len(r.names))
		for _, name := range r.names {
			column, _ := slices.BinarySearch(t.names, name)
			r.columns = append(r.columns, column)
		}
		for i := range r.spread {
			r.spread[i] = math.NaN()
		}
		visit(&r)
	}
	return nil
}

var ownColumns = []string{"run", "point", "replicate", "seed", "agents", "status", "ticks", "digest", "tick", ""}

// metricColumns gives no two metrics the same column, and none a column of the tables' own.
func (t *tables) metricColumns() (columns []string) {
	for _, name := range t.names {
		if slices.Contains(ownColumns, name) || strings.HasPrefix(name, "param_") || strings.HasPrefix(name, "metric_") || name[0] == '\'' {
			name = "metric_" + name
		}
		columns = append(columns, cell.Text(name))
	}
	return columns
}

func (t *tables) paramColumns() (columns []string) {
	for _, p := range t.Params {
		columns = append(columns, "param_"+p.Name)
	}
	return columns
}

func (t *tables) paramCells(point int) []string {
	values := t.Values(point)
	for i, p := range t.Params {
		if p.Text {
			values[i] = cell.Text(values[i])
		}
	}
	return values
}

func (t *tables) numbers(run int) []string {
	return []string{strconv.Itoa(run + 1), strconv.Itoa(run/t.Replicates + 1), strconv.Itoa(run%t.Replicates + 1)}
}

func appendNumbers(cells []string, values ...float64) []string {
	for _, v := range values {
		cells = append(cells, cell.Number(v))
	}
	return cells
}

// The writers below drop the errors of Write, since Finish asks for them at the end.

func (t *tables) writeRuns(out *csv.Writer) error {
	header := append([]string{"run", "point", "replicate", "seed"}, t.paramColumns()...)
	if t.Agents {
		header = append(header, "agents")
	}
	header = slices.Concat(header, []string{"status", "ticks", "digest"}, t.metricColumns())
	_ = out.Write(header)
	return t.each(func(r *finished) {
		cells := slices.Concat(t.numbers(r.run), []string{strconv.FormatUint(t.seed(r.run), 10)}, t.paramCells(r.run/t.Replicates))
		if r.agentsSize > 0 && t.Agents {
			cells = append(cells, r.agentsFile())
		} else if t.Agents {
			cells = append(cells, "")
		}
		ticks := strconv.FormatUint(r.ticks, 10)
		if t.tally.Runs++; r.outcome == succeeded {
			_, values := r.row()
			_ = out.Write(appendNumbers(append(cells, "ok", ticks, fmt.Sprintf("%016x", r.digest)), values...))
			return
		}
		if t.tally.Failed++; t.tally.Failed == 1 {
			t.tally.FirstFailure = fmt.Sprintf("run %d, with seed %d: %s", r.run+1, t.seed(r.run), r.reason)
		}
		_ = out.Write(slices.Concat(cells, []string{"failed: " + r.reason, ticks}, make([]string, 1+len(t.names))))
	})
}

func (t *tables) writeSeries(out *csv.Writer) error {
	_ = out.Write(append([]string{"run", "point", "replicate", "tick"}, t.metricColumns()...))
	return t.each(func(r *finished) {
		cells := t.numbers(r.run)
		for r.row(); len(r.rows.data) > 0; {
			tick, values := r.row()
			cells = appendNumbers(append(cells[:3], strconv.FormatUint(tick, 10)), values...)
			_ = out.Write(cells)
		}
	})
}

func (t *tables) writeSummary(out *csv.Writer) error {
	_ = out.Write(slices.Concat([]string{"point"}, t.paramColumns(), []string{"metric", "n", "mean", "sd", "ci_low", "ci_high"}))
	point, columns, sums := -1, t.metricColumns(), make([]stats.Running, len(t.names))
	flush := func() {
		if point < 0 {
			return
		}
		cells := append([]string{strconv.Itoa(point + 1)}, t.paramCells(point)...)
		for i, s := range sums {
			low, high := s.Interval()
			_ = out.Write(appendNumbers(append(cells, columns[i], strconv.Itoa(s.N())), s.Mean(), s.SD(), low, high))
		}
		clear(sums)
	}
	defer flush()
	return t.each(func(r *finished) {
		if r.run/t.Replicates != point {
			flush()
			point = r.run / t.Replicates
		}
		if r.outcome == succeeded {
			_, values := r.row()
			for i, v := range values {
				sums[i].Add(v)
			}
		}
	})
}
