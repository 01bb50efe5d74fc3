package runner

import (
	"bytes"
	"cmp"
	"errors"

	"github.com/shoal-ecs/shoal/internal/atomicfile"
	"github.com/shoal-ecs/shoal/record"
)

// An agentsFile fills the file of -agents. It belongs to one goroutine.
type agentsFile struct {
	to    *destination
	every uint64
	note  func(format string, args ...any)

	rows   *record.Parquet // nil before the starting state, and after an error
	noted  int
	draft  *atomicfile.Draft // nil until the first bytes are written
	spared bool              // whether an earlier file must still be left as it is
	held   bytes.Buffer      // until then, since a draft may have to be written in place
}

// newAgentsFile returns nil if there is no file to fill.
func (p *program) newAgentsFile(o options, to *destination) (*agentsFile, error) {
	switch {
	case to == nil && o.every > 0:
		return nil, usageError("-every says how often -agents records; add -agents FILE")
	case to == nil:
		return nil, nil
	case o.load != "" && to.HasContents():
		return nil, to.failure(errors.New("a Parquet file cannot be continued, and this one is unchanged; " +
			"name a new file for the ticks from the checkpoint on"))
	}
	return &agentsFile{to: to, every: uint64(cmp.Or(o.every, 1)), note: p.note, spared: to.HasContents()}, nil
}

// record takes in the starting state, each multiple of -every, and the last state.
func (a *agentsFile) record(sim *simulation, last bool) error {
	if !sim.hasRun() {
		a.rows = record.NewParquet(a, sim.world.Query())
	} else if a.spared = false; !last && sim.world.Tick()%a.every != 0 {
		return nil
	}
	if err := a.rows.Write(); err != nil {
		a.rows = nil
		return a.to.failure(err)
	}
	for _, omitted := range a.rows.Omitted()[a.noted:] {
		a.note("-agents %s: %s", a.to.name, omitted)
		a.noted++
	}
	return nil
}

// Write takes the file's bytes.
func (a *agentsFile) Write(data []byte) (_ int, err error) {
	if a.spared {
		return a.held.Write(data)
	}
	if a.draft == nil {
		if a.draft, err = a.to.Open(); err != nil {
			return 0, err
		}
		_, _ = a.held.WriteTo(a.draft) // the draft repeats any error
		a.held = bytes.Buffer{}
	}
	return a.draft.Write(data)
}

// finish completes the file if it is wanted, and leaves no draft.
func (a *agentsFile) finish(wanted bool) (err error) {
	if wanted && a.rows != nil {
		a.spared = false
		if err = a.rows.Close(); err == nil {
			err = a.draft.Commit()
		}
	}
	if a.draft != nil {
		a.draft.Discard()
	}
	return a.to.failure(err)
}
