package runner

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"reflect"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/internal/memory"
	"github.com/shoal-ecs/shoal/internal/remote"
	"github.com/shoal-ecs/shoal/internal/sweep/folder"
	"github.com/shoal-ecs/shoal/record"
)

// A brief is what a worker is told of a sweep. It is not changed once made.
type brief struct {
	folder.Common
	Params []folder.Param
	// Files has the name among the inputs of each path that a parameter holds. That of the checkpoint is From.
	Files map[string]string
	// Least is the memory that the smallest run needs.
	Least int64
}

// An order is what a worker is told of one run. It is not changed once made.
type order struct {
	Seed   uint64
	Values []string // for each of the brief's Params
}

// worker does up to slots runs at once, on so many cores in all.
func (p *program) worker(build string, cores, slots int) remote.Worker {
	room := max(memory.Available().Bytes/roomShare, 1)
	fit := func(spec []byte) int {
		var b brief
		_ = json.Unmarshal(spec, &b) // Open reports the error
		return int(min(max(room/max(b.Least, 1), 1), int64(slots)))
	}
	return remote.Worker{Build: build, Slots: slots, Fit: fit, Open: func(spec []byte, inputs map[string]string) (_ remote.Do, err error) {
		w := &worker{p: p, cores: cores, slots: slots, inputs: inputs, opened: map[string]os.FileInfo{}, room: room}
		w.free = semaphore.NewWeighted(w.room)
		if err := json.Unmarshal(spec, &w.brief); err != nil {
			return nil, err
		}
		if w.m, err = p.pick([]string{w.Model}); err != nil {
			return nil, err
		}
		for _, path := range inputs {
			if w.opened[path], err = os.Stat(path); err != nil {
				return nil, err
			}
		}
		return w.do, nil
	}}
}

// Runs that go side by side may have estimates of 1/roomShare of memory in all,
// since an estimate is on the low side, and covers only the first tick.
const roomShare = 2

// A worker does the runs of one sweep. It is safe for concurrent use.
type worker struct {
	brief
	p            *program
	m            *model
	cores, slots int
	inputs       map[string]string
	opened       map[string]os.FileInfo // each input, as it was at first
	room         int64
	free         *semaphore.Weighted // the bytes of room that no run has taken
	omitted      sync.Map            // the notes of -agents that have been shown
}

// A trial is one run of a sweep. It belongs to one goroutine.
type trial struct {
	options
	values reflect.Value
	start  *checkpoint // nil without -from
	paths  []string    // each input's path here, and then as the user gave it
	sim    *simulation // nil until it is set up
	agents *record.Parquet
}

func (w *worker) do(ctx context.Context, run remote.Run, out io.Writer) error {
	t, err := w.newTrial(run.Spec)
	if t.start != nil {
		defer t.start.close()
	}
	if err != nil {
		return err
	}
	need, err := w.measure(t)
	if err != nil {
		return err
	}
	if err := w.free.Acquire(ctx, need); err != nil {
		return err
	}
	defer w.free.Release(need)
	t.workers = max(w.cores/int(min(int64(w.slots), w.room/need)), 1)

	rec := folder.NewRecorder(out)
	var (
		digest  uint64
		metrics map[string]float64
	)
	failure := guard(func() (err error) {
		if metrics, err = w.simulate(ctx, t, rec); err == nil {
			digest, err = t.sim.world.Digest()
		}
		return err
	})
	if failure != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	if t.agents != nil {
		failure = cmp.Or(failure, guard(t.agents.Close))
	}
	if err := w.checkInputs(t); err != nil {
		return err
	}
	var ticks uint64
	if t.sim != nil {
		ticks = t.sim.world.Tick()
	}
	if failure != nil {
		return rec.Fail(ticks, oneLine(strings.NewReplacer(t.paths...).Replace(failure.Error())))
	}
	return rec.Succeed(ticks, digest, metrics)
}

func (w *worker) newTrial(spec []byte) (t *trial, err error) {
	t = &trial{options: options{ticks: w.Ticks, check: w.Check, limit: w.Limit}}
	var run order
	if err := json.Unmarshal(spec, &run); err != nil || len(run.Values) != len(w.Params) {
		return t, fmt.Errorf("the sweep sent a run that cannot be read: %q", spec)
	}
	t.seed = run.Seed
	for i, value := range run.Values {
		if here := w.inputs[w.Files[value]]; w.Params[i].File && value != "" {
			t.paths, value = append(t.paths, here, value), here
		}
		t.settings = append(t.settings, setting{w.Params[i].Name, value})
	}
	if w.From != "" {
		t.from = w.inputs[w.From]
		t.paths = append(t.paths, t.from, "CHECKPOINT")
		if t.start, err = openCheckpoint("from", t.from); err != nil {
			return t, err
		}
	}
	t.values, err = w.m.valuesFrom(t.start, t.settings)
	return t, err
}

// measure returns the room to take for a run. Lack of memory is the machine's fault, so it makes no failed row.
func (w *worker) measure(t *trial) (int64, error) {
	need := w.m.need(t.values).peak(t.ticks)
	if t.start != nil {
		need = max(need, w.opened[t.from].Size())
	}
	if need <= w.room {
		return max(need, 1), nil
	}
	return w.room, checkRoom(w.Model+" at this size", float64(need), "-set a smaller size")
}

// checkInputs keeps the result of a file's new contents from passing for that of the old.
func (w *worker) checkInputs(t *trial) error {
	for i := 0; i < len(t.paths); i += 2 {
		was := w.opened[t.paths[i]]
		if now, err := os.Stat(t.paths[i]); err != nil || was == nil || now.Size() != was.Size() || !now.ModTime().Equal(was.ModTime()) {
			return errChanged(t.paths[i])
		}
	}
	return nil
}

// simulate records the start, each multiple of Every and the end, and returns the final metrics.
func (w *worker) simulate(ctx context.Context, t *trial, rec *folder.Recorder) (metrics map[string]float64, err error) {
	if t.start != nil {
		t.sim, err = t.start.start(w.m, t.values, t.options)
	} else {
		t.sim, err = w.m.start(t.values, t.options)
	}
	if err != nil {
		return nil, err
	}
	if w.Agents {
		t.agents = record.NewParquet(rec, t.sim.world.Query())
		defer func() {
			for _, sentence := range t.agents.Omitted() {
				if _, shown := w.omitted.LoadOrStore(sentence, true); !shown {
					w.p.note("-agents: %s", sentence)
				}
			}
		}()
	}
	for every := uint64(w.Every); ; {
		tick := t.sim.world.Tick()
		ended := t.sim.stopped || w.Ticks != shoal.Forever && tick >= uint64(w.Ticks)
		// A run that a system stops between two such ticks gets no row, since no other run would have that tick.
		due := tick%every == 0 || !t.sim.hasRun() || w.Ticks != shoal.Forever && tick == uint64(w.Ticks)
		metrics = t.sim.measure()
		if due {
			err = rec.Sample(tick, metrics)
		}
		if err == nil && w.Agents {
			err = t.agents.Write()
		}
		if ended || err != nil {
			return metrics, err
		}
		ticks := int(every - tick%every)
		if w.Ticks != shoal.Forever {
			ticks = min(ticks, w.Ticks-int(tick))
		}
		if err := t.sim.advance(ctx, ticks); err != nil {
			return nil, err
		}
	}
}

// guard turns a panic in the model into an error.
func guard(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	return work()
}

var address = regexp.MustCompile(`\b0x[0-9a-f]{6,16}\b`)

// oneLine makes an error fit for runs.csv: without the stack and the addresses, which differ from process to process.
func oneLine(text string) string {
	const longest = 1000
	text, _, _ = strings.Cut(text, "\ngoroutine ")
	text = strings.Join(strings.Fields(address.ReplaceAllString(text, "0x…")), " ")
	if len(text) > longest {
		text = text[:longest] + "…"
	}
	return strings.ToValidUTF8(text, "?")
}
