package runner

import (
	"cmp"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
)

// branch starts a run from the snapshot that follows h, with these values and
// o's seed. Calls with their own readers share nothing, so they may be concurrent.
func (m *model) branch(h header, snapshot io.Reader, values reflect.Value, o options) (*simulation, error) {
	h.size, h.stopped = cmp.Or(m.chosenSize(o.settings), h.size), false
	return m.resume(h, snapshot, values, o)
}

// branchValues returns the saved values as the settings change them. Repeating
// the checkpoint's size changes nothing, as with -load.
func (m *model) branchValues(h header, saved reflect.Value, settings []setting) (reflect.Value, error) {
	if m.chosenSize(settings) == h.size {
		settings = slices.DeleteFunc(slices.Clone(settings), func(s setting) bool { return m.picksSize(s.name) })
	}
	values, err := m.apply(saved, settings)
	if err != nil {
		return values, err
	}
	fixed := slices.DeleteFunc(m.changed(saved, values), func(p param) bool { return !p.start })
	if len(fixed) > 0 {
		return values, usageError(fmt.Sprintf("a branch cannot change the starting state, and so cannot have %s; leave that parameter as it was, or start a new run",
			describeChanges(fixed, saved, values)))
	}
	return values, nil
}

func (m *model) changed(saved, values reflect.Value) []param {
	return slices.DeleteFunc(slices.Clone(m.params), func(p param) bool { return p.text(saved) == p.text(values) })
}

func describeChanges(params []param, saved, values reflect.Value) string {
	var texts []string
	for _, p := range params {
		texts = append(texts, fmt.Sprintf("%s=%s (was %s)", p.name, p.text(values), cmp.Or(p.text(saved), `""`)))
	}
	return strings.Join(texts, ", ")
}

// blame names the parameters for which a snapshot was refused. Only Define knows
// what it makes of each, so this loads the snapshot again with one change at a time.
// Each call of reread gives it from its start, or nil if it cannot be read twice.
func (m *model) blame(refusal error, h header, reread func() io.Reader, saved, values reflect.Value, o options) error {
	suspects := m.changed(saved, values)
	if len(suspects) == 0 && cmp.Or(m.chosenSize(o.settings), h.size) == h.size {
		return refusal
	}
	all := cmp.Or(describeChanges(suspects, saved, values), sizeParam+"="+m.chosenSize(o.settings))
	if snapshot := reread(); snapshot == nil {
		return fmt.Errorf("%w; the cause may be %s", refusal, all)
	} else if m.refuses(h, snapshot, saved, o) {
		return refusal
	}
	guilty := slices.DeleteFunc(suspects, func(p param) bool {
		trial := copyOf(saved)
		trial.Field(p.field).Set(values.Field(p.field))
		return !m.refuses(h, reread(), trial, o)
	})
	return usageError(fmt.Sprintf("its world does not fit %s; leave that parameter as it was, or start a new run (%v)",
		cmp.Or(describeChanges(guilty, saved, values), all), refusal))
}

// refuses reports whether a world that is defined with the values refuses the snapshot.
func (m *model) refuses(h header, snapshot io.Reader, values reflect.Value, o options) bool {
	// Nobody asked for this mix of old and new values, so Define may well panic at it.
	defer func() { _ = recover() }()
	sim, err := m.prepare(values, o)
	return err == nil && snapshot != nil && sim.load(h, snapshot) != nil
}

const populateWarning = "branching with %s; what only Populate reads has no effect on a branch"

// noteBranch says what the user of -from may not expect.
func (p *program) noteBranch(c *checkpoint, m *model, values reflect.Value, o options) {
	if changed := m.changed(c.values, values); len(changed) > 0 && m.populates {
		p.note(populateWarning, describeChanges(changed, c.values, values))
	} else if !o.seedSet && len(o.settings) == 0 {
		p.note("this branch has the checkpoint's seed and parameters; give -seed N for a replicate")
	}
	p.noteEnd(c, m, o)
}

// noteEnd speaks of a checkpoint that is at the end of its run.
func (p *program) noteEnd(c *checkpoint, m *model, o options) {
	if !o.ticksSet && o.ticks >= 0 && uint64(o.ticks) == c.tick {
		p.note("the checkpoint is at tick %d, where %s ends; give -ticks with a later tick to stop at", c.tick, m.name)
	} else if c.stopped {
		p.note("a system stopped the saved run after %s; the branch goes on from there", plural(c.tick, "tick"))
	}
}
