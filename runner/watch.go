package runner

import (
	"context"
	"flag"
	"fmt"
	"io"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/internal/viewer"
)

// watchOptions are the flags of watch. One goroutine parses them; then they are only read.
type watchOptions struct {
	options
	listen string
}

func (o *watchOptions) flags() *flag.FlagSet {
	ofRun, fs := o.options.flags(), flag.NewFlagSet("watch", flag.ContinueOnError)
	fs.Func("listen", "serve the page at `ADDR` (default: a free port on this machine alone); an address beyond it needs a secret in SHOAL_TOKEN", addressFlag(&o.listen))
	for _, name := range []string{"seed", "set", "load", "workers", "limit", "check"} {
		f := ofRun.Lookup(name)
		fs.Var(f.Value, name, f.Usage)
	}
	return fs
}

// watch is the command that shows a model in a browser until it is interrupted.
func (p *program) watch(ctx context.Context, args []string) error {
	var o watchOptions
	names, err := parseFlags(o.flags(), args)
	if err != nil {
		return err
	}
	server := p.features.Viewer
	if server == nil {
		return usageError(`watch needs a program that opts in to the viewer; import "github.com/shoal-ecs/shoal/watch", ` +
			"and call runner.Main(model, watch.Viewer())")
	}
	if err := server.Check(o.listen); err != nil {
		return usageError(err.Error())
	}
	source, first, err := p.openWatched(ctx, o.options, names)
	if err != nil {
		return err
	}
	return server.Serve(ctx, o.listen, source, first, func(url string) error {
		return p.print(fmt.Sprintf("Watch %s at %s\nCtrl-C ends it.\n", source.Name, url))
	})
}

// A watched makes the runs of a model for the viewer. It is immutable.
type watched struct {
	*model
	program string
	options options
	// paths holds the text parameters that the user gave or loaded. Any of them could name a file, so the page sets none.
	paths []setting
}

func (p *program) openWatched(ctx context.Context, o options, names []string) (source viewer.Source, first *viewer.Subject, err error) {
	o.ticks, o.ticksSet = shoal.Forever, true // a watched run has no end for a checkpoint to lie beyond
	from, m, values, err := p.open(&o, names)
	if err != nil {
		return source, nil, err
	}
	if from != nil {
		defer from.close()
	}
	w := watched{model: m, program: p.name, options: o}
	for _, param := range m.params {
		given := from != nil || slices.ContainsFunc(o.settings, func(s setting) bool { return s.name == param.name })
		if given && param.kind == reflect.String {
			w.paths = append(w.paths, setting{param.name, param.text(values)})
		}
	}
	err = p.setUp(ctx, m.name, func() error {
		sim, err := m.begin(from, values, o)
		if err == nil {
			first = w.subject(sim, values, o)
		}
		return err
	})
	return w.source(), first, err
}

func (w watched) texts(values reflect.Value) map[string]string {
	texts := map[string]string{}
	for _, p := range w.params {
		texts[p.name] = p.text(values)
	}
	return texts
}

func (w watched) source() viewer.Source {
	s := viewer.Source{
		Name: w.name, About: w.about, Suffix: ".ckpt", Start: w.restart, Params: []viewer.Param{},
		Presets: map[string]map[string]string{"": w.texts(w.defaults)},
	}
	for name, values := range w.sizes {
		s.Presets[name] = w.texts(values)
	}
	for _, path := range w.paths {
		for _, preset := range s.Presets {
			preset[path.name] = path.value
		}
	}
	for _, p := range w.params {
		s.Params = append(s.Params, viewer.Param{
			Name: p.name, Help: p.help, Kind: p.kind.String(), Valid: p.valid, Min: p.least, Max: p.most, Fixed: p.kind == reflect.String,
		})
	}
	return s
}

// restart starts the run that a page asks for.
func (w watched) restart(setup viewer.Setup) (*viewer.Subject, error) {
	o := w.options
	o.load, o.settings = "", slices.Clone(w.paths)
	if err := o.setSeed(setup.Seed); err != nil {
		return nil, fmt.Errorf("invalid seed %q: %w", setup.Seed, err)
	}
	if setup.Size != "" {
		if _, ok := w.sizes[setup.Size]; !ok {
			return nil, unknown("size", setup.Size, w.sizeNames())
		}
		o.settings = append(o.settings, setting{sizeParam, setup.Size})
	}
	for _, name := range slices.Sorted(maps.Keys(setup.Values)) {
		switch i := slices.IndexFunc(w.params, func(p param) bool { return p.name == name }); {
		case i < 0:
			return nil, w.unknownParam(name)
		case w.params[i].kind == reflect.String:
			return nil, fmt.Errorf("the page cannot change %s, since text may name a file; start watch again with -set", name)
		}
		o.settings = append(o.settings, setting{name, strings.TrimSpace(setup.Values[name])})
	}
	values, err := w.resolve(o.settings)
	if err != nil {
		return nil, err
	}
	sim, err := w.begin(nil, values, o)
	if err != nil {
		return nil, err
	}
	return w.subject(sim, values, o), nil
}

func (w watched) subject(sim *simulation, values reflect.Value, o options) *viewer.Subject {
	s := &viewer.Subject{
		World: sim.world, Schedule: sim.schedule, Stopped: sim.stopped, Command: w.commandFor(sim, values, o),
		Setup: &viewer.Setup{Seed: strconv.FormatUint(sim.seed, 10), Size: sim.size, Values: w.texts(values)},
		Save: func(to io.Writer, stopped bool) error {
			if err := sim.checkLoadable(); err != nil {
				return err
			}
			sim.stopped = stopped
			return sim.writeCheckpoint(to)
		},
	}
	if w.measures {
		s.Measure = sim.measure
	}
	if w.draws {
		s.Draw = sim.draw
	}
	return s
}

// commandFor returns the command that starts the same run without the viewer.
func (w watched) commandFor(sim *simulation, values reflect.Value, o options) string {
	words, settings := []string{w.program, "run", w.name}, o.settings
	if o.load != "" {
		words = append(words, "-load", o.load)
	} else {
		words, settings = append(words, "-seed", strconv.FormatUint(sim.seed, 10)), w.shortest(sim.size, values)
	}
	for _, s := range settings {
		words = append(words, "-set", s.name+"="+s.value)
	}
	if o.limit > 0 {
		words = append(words, "-limit", strconv.Itoa(o.limit))
	}
	if o.check {
		words = append(words, "-check")
	}
	for i, word := range words {
		if !plainWord.MatchString(word) {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

// plainWord matches what a POSIX shell takes without quotes.
var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// shortest returns the fewest settings that give the values from a size.
func (m *model) shortest(size string, values reflect.Value) (settings []setting) {
	base := m.defaults
	if preset, ok := m.sizes[size]; ok {
		base, settings = preset, []setting{{sizeParam, size}}
	}
	for _, p := range m.params {
		if p.text(values) != p.text(base) {
			settings = append(settings, setting{p.name, p.text(values)})
		}
	}
	return settings
}
