package runner

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/record"
)

// A recorder fills the files of -csv, -plot and -gif. It belongs to one goroutine.
type recorder struct {
	csv, plot, gif *destination // nil if not asked for

	rows      *record.CSV
	unwritten bytes.Buffer // rows on their way to file
	file      *os.File     // nil until rows are first written
	chart     chart
	animation animation
}

// newRecorder checks that the model can fill the files that o names, and that
// they can be written. It returns nil if there are none.
func newRecorder(m *model, o options) (*recorder, error) {
	switch {
	case o.csv == "" && o.plot == "" && o.gif == "":
		return nil, nil
	case o.gif != "" && !m.draws:
		return nil, usageError(m.name + " has no Draw function, so -gif has nothing to show; try -plot")
	case (o.csv != "" || o.plot != "") && !m.measures:
		return nil, usageError(m.name + " has no Metrics function, so -csv and -plot have nothing to record")
	}
	r := &recorder{chart: chart{
		title: fmt.Sprintf("%s, seed %d", m.name, o.seed), svg: strings.EqualFold(filepath.Ext(o.plot), ".svg"),
	}}
	r.rows = record.NewCSV(&r.unwritten)
	var taken []*destination
	for _, want := range []struct {
		flag, name string
		to         **destination
	}{{"csv", o.csv, &r.csv}, {"plot", o.plot, &r.plot}, {"gif", o.gif, &r.gif}} {
		if want.name == "" {
			continue
		}
		d, err := newDestination(want.flag, want.name)
		if err != nil {
			return nil, err
		}
		for _, other := range taken {
			if d.same(other) {
				return nil, usageError(fmt.Sprintf("-%s and -%s both name %s; give each its own file", other.flag, d.flag, d.name))
			}
		}
		*want.to, taken = d, append(taken, d)
	}
	return r, nil
}

// run is sim.advance, which also records the starting state and that after each tick.
func (r *recorder) run(ctx context.Context, sim *simulation, ticks int) error {
	for done := 0; ; done++ {
		ended := done == ticks && ticks != shoal.Forever || done > 0 && sim.schedule.Stopped()
		interruption := ctx.Err()
		if err := r.sample(sim, ended || interruption != nil); err != nil {
			return err
		}
		if done > 0 {
			if err := r.flush(); err != nil {
				return err
			}
		}
		if ended {
			return nil
		}
		if interruption != nil {
			return interruption
		}
		// An interruption waits for the check above, so that the last state gets its frame.
		if err := sim.advance(context.WithoutCancel(ctx), 1); err != nil {
			return err
		}
	}
}

func (r *recorder) sample(sim *simulation, last bool) error {
	tick := sim.world.Tick()
	var metrics map[string]float64
	if r.csv != nil || r.plot != nil {
		metrics = sim.measure()
	}
	if r.csv != nil {
		if err := r.rows.Write(tick, metrics); err != nil {
			return r.csv.failure(err)
		}
	}
	if r.plot != nil {
		if err := r.chart.add(tick, metrics); err != nil {
			return r.plot.failure(err)
		}
	}
	if r.gif != nil {
		return r.gif.failure(r.animation.add(tick, last, sim.draw))
	}
	return nil
}

// flush writes rows out at once, so that even a killed run keeps them.
func (r *recorder) flush() (err error) {
	if r.unwritten.Len() == 0 {
		return nil
	}
	defer r.unwritten.Reset()
	if r.file == nil {
		if r.file, err = os.OpenFile(r.csv.path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o666); err != nil {
			return r.csv.failure(err)
		}
	}
	_, err = r.file.Write(r.unwritten.Bytes())
	return r.csv.failure(err)
}

// save writes what has been recorded, trying every file whatever becomes of
// the others. Unless overwrite is set, it spares those that already existed.
func (r *recorder) save(overwrite bool) error {
	wanted := func(d *destination) bool { return d != nil && (overwrite || d.old == nil) }
	var errs []error
	if wanted(r.csv) {
		errs = append(errs, r.flush())
	}
	if r.file != nil {
		errs = append(errs, r.csv.failure(r.file.Close()))
	}
	if wanted(r.plot) && len(r.chart.names) > 0 {
		errs = append(errs, r.plot.replace(r.chart.encode))
	}
	if wanted(r.gif) && len(r.animation.frames) > 0 {
		errs = append(errs, r.gif.replace(r.animation.encode))
	}
	return errors.Join(errs...)
}
