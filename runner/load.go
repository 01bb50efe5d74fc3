package runner

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/shoal-ecs/shoal"
)

// A checkpoint is the file of -load or -from, read as far as its snapshot. It belongs to one goroutine.
type checkpoint struct {
	header
	flag, name string
	values     reflect.Value // the saved parameters, once choose has found them
	file       *os.File
	rest       *bufio.Reader
}

func openCheckpoint(flag, name string) (_ *checkpoint, err error) {
	c := &checkpoint{flag: flag, name: name}
	if c.file, err = os.Open(name); err != nil {
		return nil, c.failure(err)
	}
	c.rest = bufio.NewReader(c.file)
	if c.header, err = readHeader(c.rest); err != nil {
		c.close()
		return nil, c.failure(err)
	}
	return c, nil
}

// close may be called again. The file was only read, so an error loses nothing.
func (c *checkpoint) close() { _ = c.file.Close() }

func (c *checkpoint) failure(err error) error { return fileError(c.flag, c.name, err) }

func (c *checkpoint) contradiction(format string, args ...any) error {
	return c.failure(usageError(fmt.Sprintf(format, args...)))
}

// choose is program.choose for a resumed run or a branch. It completes o from the checkpoint.
func (c *checkpoint) choose(p *program, o *options, names []string) (m *model, values reflect.Value, err error) {
	if m, err = c.pick(p, o, names); err != nil {
		return nil, values, err
	}
	if !o.seedSet {
		o.seed = c.seed
	}
	if o.from != "" {
		values, err = c.branchValues(m, o.settings)
		return m, values, err
	}
	c.values, err = c.resolve(m, o.settings, false)
	return m, c.values, err
}

// pick returns the checkpoint's model, unless the flags contradict it, and gives o the model's length if it has none.
func (c *checkpoint) pick(p *program, o *options, names []string) (m *model, err error) {
	if !slices.Contains(p.modelNames(), c.model) {
		return nil, c.failure(fmt.Errorf("it is a run of the model %q, and this program has %s; use the program that saved it",
			c.model, strings.Join(p.modelNames(), ", ")))
	}
	if len(names) == 0 {
		names = []string{c.model}
	}
	if m, err = p.pick(names); err != nil {
		return nil, err
	}
	if !o.ticksSet {
		o.ticks = m.ticks
	}
	switch branching := o.from != ""; {
	case m.name != c.model:
		err = c.contradiction("it is a run of %s, not %s; leave the model's name out", c.model, m.name)
	case !branching && o.seedSet && o.seed != c.seed:
		err = c.contradiction("it has seed %d, not %d; leave -seed out, or branch with -from", c.seed, o.seed)
	case o.ticks != shoal.Forever && uint64(o.ticks) < c.tick && (o.ticksSet || !c.stopped || branching):
		err = c.contradiction("it is at tick %d, and the run is to stop at tick %d; give -ticks %[1]d or more", c.tick, o.ticks)
	}
	return m, err
}

// branchValues finds the saved parameters, and returns them as the settings change them.
func (c *checkpoint) branchValues(m *model, settings []setting) (values reflect.Value, err error) {
	if c.values, err = c.resolve(m, settings, true); err != nil {
		return c.values, err
	}
	values, err = m.branchValues(c.header, c.values, settings)
	return values, c.failure(err)
}

// resolve returns the saved parameters. Only the settings of a branch may contradict them. All must
// give those that are new, whose defaults need not be how the model used to behave.
func (c *checkpoint) resolve(m *model, settings []setting, branching bool) (reflect.Value, error) {
	asked, err := m.resolve(settings)
	if err != nil {
		return asked, err
	}
	values, err := c.savedValues(m)
	if err != nil {
		return values, c.failure(fmt.Errorf("%w; use the program that saved it", err))
	}
	for _, p := range m.params {
		named := func(s setting) bool { return s.name == p.name }
		switch saved, given := slices.ContainsFunc(c.params, named), slices.ContainsFunc(settings, named); {
		case !saved && !given:
			return values, c.contradiction("%s has gained the parameter %s since it was saved; give its value, as in -set %[2]s=%s",
				m.name, p.name, p.text(values))
		case !saved:
			values.Field(p.field).Set(asked.Field(p.field))
		case !branching && given && p.text(asked) != p.text(values):
			return values, c.contradiction("it has %s=%s, not %s; leave that -set out, or branch with -from", p.name, p.text(values), p.text(asked))
		}
	}
	if size := m.chosenSize(settings); !branching && size != "" && size != c.size && !reflect.DeepEqual(asked.Interface(), values.Interface()) {
		return values, c.contradiction("its parameters are not those of size=%s; leave that -set out", size)
	}
	return values, nil
}

func (c *checkpoint) savedValues(m *model) (reflect.Value, error) {
	values := copyOf(m.defaults)
	if preset, ok := m.sizes[c.size]; ok && c.size != "" {
		values.Set(preset)
	} else if c.size != "" && values.NumField() > len(m.params) { // otherwise the parameters say it all
		return values, fmt.Errorf("%s has lost the size %q since it was saved", m.name, c.size)
	}
	for _, s := range c.params {
		i := slices.IndexFunc(m.params, func(p param) bool { return p.name == s.name })
		if i < 0 {
			return values, fmt.Errorf("%s has lost the parameter %s, which was %q, since it was saved", m.name, s.name, s.value)
		}
		if err := m.params[i].set(values, s.value); err != nil {
			return values, err
		}
	}
	return values, nil
}

// start resumes the run, or branches from it. It closes the file, because Windows cannot replace an open one.
func (c *checkpoint) start(m *model, values reflect.Value, o options) (*simulation, error) {
	defer c.close()
	if err := c.fits(); err != nil {
		return nil, err
	}
	return c.begin(m, c.rest, values, o)
}

// fits refuses a file that is too large. The parameters say how a run began, but the file how large it has become.
func (c *checkpoint) fits() error {
	info, err := c.file.Stat()
	if err != nil {
		return nil
	}
	return c.failure(checkRoom("its world", float64(info.Size()), "load a smaller one"))
}

func (c *checkpoint) begin(m *model, snapshot io.Reader, values reflect.Value, o options) (*simulation, error) {
	begin := m.resume
	if o.from != "" {
		begin = m.branch
	}
	sim, err := begin(c.header, snapshot, values, o)
	if refusal, ok := errors.AsType[loadError](err); ok {
		err = c.failure(m.blame(refusal, c.header, c.reread, c.values, values, o))
	}
	return sim, err
}

// reread goes back to the start of the snapshot. It returns nil if it cannot, as in a pipe.
func (c *checkpoint) reread() io.Reader {
	if _, err := c.file.Seek(0, io.SeekStart); err != nil {
		return nil
	}
	c.rest.Reset(c.file)
	if _, err := readHeader(c.rest); err != nil {
		return nil
	}
	return c.rest
}
