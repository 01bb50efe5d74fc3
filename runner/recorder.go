package runner

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/shoal-ecs/shoal/internal/atomicfile"
	"github.com/shoal-ecs/shoal/internal/resumecsv"
	"github.com/shoal-ecs/shoal/record"
)

// A recorder fills the files of -csv, -plot, -gif and -agents. It belongs to one goroutine.
type recorder struct {
	csv, plot, gif *destination // nil if not asked for
	agents         *agentsFile  // likewise

	rows      *record.CSV
	unwritten bytes.Buffer   // rows on their way to file
	file      *os.File       // nil until rows are first written
	seam      resumecsv.Seam // zero unless a CSV is being continued
	broken    bool           // whether rows have been lost to an error
	chart     chart
	animation animation
}

// newRecorder checks that the model can fill the files. It returns nil if there are none.
func newRecorder(m *model, seed uint64, f files, agents *agentsFile) (*recorder, error) {
	switch {
	case f.csv == nil && f.plot == nil && f.gif == nil && agents == nil:
		return nil, nil
	case f.gif != nil && !m.draws:
		return nil, usageError(m.name + " has no Draw function, so -gif has nothing to show; try -plot")
	case (f.csv != nil || f.plot != nil) && !m.measures:
		return nil, usageError(m.name + " has no Metrics function, so -csv and -plot have nothing to record")
	}
	r := &recorder{csv: f.csv, plot: f.plot, gif: f.gif, agents: agents, chart: chart{
		title: fmt.Sprintf("%s, seed %d", m.name, seed),
		svg:   f.plot != nil && strings.EqualFold(filepath.Ext(f.plot.name), ".svg"),
	}}
	r.rows = record.NewCSV(&r.unwritten)
	return r, nil
}

// resume prepares to continue the CSV from a loaded state. The file stays as it is until a flush.
func (r *recorder) resume(sim *simulation) error {
	seam, err := resumecsv.FindInFile(r.csv.Path(), sim.first, sim.measure())
	if err != nil {
		return r.csv.failure(fmt.Errorf("it cannot be continued from tick %d, and is unchanged: %w; name this run's CSV, or a new file",
			sim.first, atomicfile.Cause(err)))
	}
	r.seam, r.rows = seam, record.ContinueCSV(&r.unwritten, seam.Header)
	return nil
}

// record takes in the current state. The starting state's row waits for the first tick's.
func (r *recorder) record(sim *simulation, last bool) error {
	if err := r.sample(sim, last); err != nil || !sim.hasRun() {
		return err
	}
	return r.flush()
}

func (r *recorder) sample(sim *simulation, last bool) error {
	tick := sim.world.Tick()
	var metrics map[string]float64
	if r.csv != nil || r.plot != nil {
		metrics = sim.measure()
	}
	if r.csv != nil && (sim.hasRun() || !r.seam.HasRow) {
		if err := r.rows.Write(tick, metrics); err != nil {
			return r.csv.failure(err)
		}
	}
	if r.plot != nil {
		if err := r.chart.add(tick, metrics); err != nil {
			return r.plot.failure(err)
		}
	}
	if r.agents != nil {
		if err := r.agents.record(sim, last); err != nil {
			return err
		}
	}
	if r.gif != nil {
		return r.gif.failure(r.animation.add(tick, last, sim.draw))
	}
	return nil
}

// flush writes rows out at once, so that even a killed run keeps them.
func (r *recorder) flush() (err error) {
	if r.csv == nil || r.broken || r.unwritten.Len() == 0 && r.seam.Keep == 0 {
		return nil
	}
	defer r.unwritten.Reset()
	rows := r.unwritten.Bytes()
	if r.seam.CRLF {
		rows = bytes.ReplaceAll(rows, []byte("\n"), []byte("\r\n"))
	}
	if r.file == nil {
		r.file, err = r.csv.OpenInPlace(r.seam.Keep)
	}
	if err == nil {
		_, err = r.file.Write(rows)
	}
	r.broken = err != nil
	return r.csv.failure(err)
}

// sync makes the rows so far outlast a power cut.
func (r *recorder) sync() error {
	if err := r.flush(); err != nil || r.file == nil || r.csv.IsStream() {
		return err
	}
	return r.csv.failure(atomicfile.Sync(r.file))
}

// finish writes what has been recorded, trying every file whatever becomes of
// the others. Unless overwrite is set, it spares those that already existed.
func (r *recorder) finish(overwrite bool) error {
	wanted := func(d *destination) bool { return d != nil && (overwrite || !d.Existed()) }
	var errs []error
	if wanted(r.csv) {
		errs = append(errs, r.flush())
	}
	if r.file != nil {
		errs = append(errs, r.csv.failure(r.file.Close()))
	}
	if r.agents != nil {
		errs = append(errs, r.agents.finish(wanted(r.agents.to)))
	}
	if wanted(r.plot) && len(r.chart.names) > 0 {
		errs = append(errs, r.plot.write(r.chart.encode))
	}
	if wanted(r.gif) && len(r.animation.frames) > 0 {
		errs = append(errs, r.gif.write(r.animation.encode))
	}
	return errors.Join(errs...)
}
