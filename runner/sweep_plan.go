package runner

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/shoal-ecs/shoal/internal/sweep/design"
	"github.com/shoal-ecs/shoal/internal/sweep/folder"
	"github.com/shoal-ecs/shoal/internal/sweep/identity"
)

// An experiment is a sweep whose every point has been checked. It is not changed once made.
type experiment struct {
	plan    *folder.Plan
	brief   brief
	inputs  map[string]string // the path of each input, under its name in the brief
	workers int
}

// A planner checks a design's points, and gathers its manifest. It belongs to one goroutine.
type planner struct {
	sweepOptions
	m        *model
	start    *checkpoint // nil without -from
	manifest folder.Manifest
	largest  reflect.Value // the point that needs most memory
	need     int64
	changed  []string // the parameters that differ from the checkpoint's at some point
	least    int64    // the need of the smallest point
}

// newExperiment finds all that can be found wrong before the runs. Memory counts only if they are to run here.
func (p *program) newExperiment(ctx context.Context, o sweepOptions, names []string, here bool) (_ *experiment, err error) {
	pl := &planner{sweepOptions: o}
	if o.from != "" {
		if pl.manifest.From, err = identity.File(o.from); err != nil {
			return nil, fileError("from", o.from, err)
		}
		if pl.start, err = openCheckpoint("from", o.from); err != nil {
			return nil, err
		}
		defer pl.start.close()
		if pl.m, err = pl.start.pick(p, &pl.options, names); err != nil {
			return nil, err
		}
	} else if pl.m, _, err = p.choose(&pl.options, names); err != nil {
		return nil, err
	}
	if err := pl.describe(); err != nil {
		return nil, err
	}
	for point := range pl.manifest.Design.Points() {
		if err := cmp.Or(ctx.Err(), pl.check(point)); err != nil {
			return nil, err
		}
	}
	if here {
		if err := pl.m.fits(pl.largest, pl.ticks, 1); err != nil {
			return nil, err
		}
	}
	if pl.manifest.Build == "" {
		if pl.manifest.Build, err = identity.Build(); err != nil {
			return nil, err
		}
	}
	if len(pl.changed) > 0 && pl.m.populates {
		p.note(populateWarning, "other values of "+strings.Join(pl.changed, ", "))
	}
	if pl.start != nil {
		p.noteEnd(pl.start, pl.m, pl.options)
	}
	return pl.experiment()
}

// describe fills in what the flags alone say.
func (pl *planner) describe() error {
	request := pl.design
	request.Seed = pl.seed
	d, err := design.New(request, pl.m.variables())
	if err == nil {
		err = folder.CheckSize(d, pl.replicates)
	}
	if err != nil {
		return usageError(err.Error())
	}
	varied := d.Names()
	for _, s := range pl.settings {
		if slices.Contains(varied, s.name) {
			return usageError(fmt.Sprintf("%s is both set and varied; leave out -set %[1]s=%s", s.name, s.value))
		}
	}
	pl.manifest = folder.Manifest{
		Common: folder.Common{
			Model: pl.m.name, Build: pl.build, Seed: pl.seed, Ticks: pl.ticks, Every: pl.interval,
			Agents: pl.withAgents, Check: pl.options.check, Limit: pl.limit, From: pl.manifest.From,
		},
		Part: pl.part, Replicates: pl.replicates, Design: d, Fixed: map[string]map[string]string{}, Inputs: map[string]string{},
	}
	if pl.m.picksSize(sizeParam) && slices.Contains(varied, sizeParam) {
		pl.manifest.Preset = sizeParam
	}
	if pl.manifest.Preset != "" || pl.m.chosenSize(pl.settings) != "" {
		pl.manifest.Params = []folder.Param{{Name: sizeParam, Text: true}}
	}
	for _, p := range pl.m.params {
		// A branch does not read the files of the starting state, which may be gone.
		read := p.file && (pl.start == nil || !p.start)
		pl.manifest.Params = append(pl.manifest.Params, folder.Param{Name: p.name, Text: pl.m.kind(p) == design.Text, File: read})
	}
	return nil
}

func (m *model) kind(p param) design.Kind {
	return map[reflect.Kind]design.Kind{reflect.Bool: design.Bool, reflect.Int: design.Whole, reflect.Float64: design.Real}[m.defaults.Field(p.field).Kind()]
}

// variables returns what a design may vary. They share a scratch value, so they are for one goroutine.
func (m *model) variables() (params []design.Param) {
	if m.picksSize(sizeParam) {
		params = append(params, design.Param{Name: sizeParam, Check: func(text string) (string, error) {
			sizes := m.sizeNames()
			if i := slices.IndexFunc(sizes, func(s string) bool { return strings.EqualFold(s, text) }); i >= 0 && !slices.Contains(sizes, text) {
				text = sizes[i] // a spreadsheet gives a word a capital
			}
			_, err := m.resolve([]setting{{sizeParam, text}})
			return text, err
		}})
	}
	scratch := copyOf(m.defaults)
	for _, p := range m.params {
		params = append(params, design.Param{Name: p.name, Kind: m.kind(p), Check: func(text string) (string, error) {
			err := p.set(scratch, text)
			return p.text(scratch), err
		}})
	}
	return params
}

// check makes sure that a point can be run, and adds what it needs to the manifest.
func (pl *planner) check(point int) error {
	o, varied := pl.options, pl.manifest.Design.Names()
	o.settings = slices.Clone(o.settings)
	for i, value := range pl.manifest.Design.Point(point) {
		o.settings = append(o.settings, setting{varied[i], value})
	}
	values, err := pl.m.valuesFrom(pl.start, o.settings)
	if err == nil && pl.start != nil {
		err = pl.start.try(pl.m, values, o)
		for _, p := range pl.m.changed(pl.start.values, values) {
			if !slices.Contains(pl.changed, p.name) {
				pl.changed = append(pl.changed, p.name)
			}
		}
	}
	if err != nil {
		return err
	}
	need := pl.m.need(values).peak(pl.ticks)
	if point == 0 || need > pl.need {
		pl.largest, pl.need = values, need
	}
	if point == 0 || need < pl.least {
		pl.least = need
	}

	size, preset := pl.m.chosenSize(o.settings), ""
	if pl.manifest.Preset != "" {
		preset = size
	}
	fixed, known := pl.manifest.Fixed[preset]
	if !known {
		fixed = map[string]string{}
		pl.manifest.Fixed[preset] = fixed
	}
	sizes := len(pl.manifest.Params) - len(pl.m.params) // 1 if the first column is the size
	for i, column := range pl.manifest.Params {
		if known && !column.Text {
			continue
		}
		text := size
		if i >= sizes {
			text = pl.m.params[i-sizes].text(values)
		}
		if !utf8.ValidString(text) {
			return usageError(fmt.Sprintf("the value %q of %s is not UTF-8, which a sweep's files are; give another", text, column.Name))
		}
		if !slices.Contains(varied, column.Name) {
			fixed[column.Name] = text
		}
		if column.File && text != "" && pl.manifest.Inputs[text] == "" {
			if pl.manifest.Inputs[text], err = identity.File(text); err != nil {
				return fileError("set", column.Name+"="+text, err)
			}
		}
	}
	return nil
}

// valuesFrom is resolve for a run that branches from c, unless that is nil.
func (m *model) valuesFrom(c *checkpoint, settings []setting) (reflect.Value, error) {
	if c == nil {
		return m.resolve(settings)
	}
	return c.branchValues(m, settings)
}

// try makes sure that the checkpoint's world fits the values. Any other fault is left for the runs to report.
func (c *checkpoint) try(m *model, values reflect.Value, o options) error {
	if err := cmp.Or(c.fits(), checkRoom(m.name+" at this size", float64(m.need(values).defined), "-set a smaller size")); err != nil {
		return err
	}
	if !m.refuses(c.header, c.reread(), values, o) {
		return nil
	}
	_, err := c.begin(m, c.reread(), values, o)
	return err
}

// plainExtension is one that is safe in a file's name on any machine.
var plainExtension = regexp.MustCompile(`^\.[A-Za-z0-9]{1,16}$`)

func (pl *planner) experiment() (*experiment, error) {
	plan, err := folder.NewPlan(pl.manifest)
	if err != nil {
		return nil, err
	}
	e := &experiment{plan: plan, workers: pl.workers, inputs: map[string]string{}}
	e.brief = brief{Common: plan.Common, Params: plan.Params, Files: map[string]string{}, Least: pl.least}
	if pl.start != nil {
		// A worker strikes this path out of errors, where a short one would match other words too.
		if e.inputs[plan.From], err = filepath.Abs(pl.from); err != nil {
			return nil, err
		}
	}
	for i, path := range slices.Sorted(maps.Keys(plan.Inputs)) {
		// A model may tell a file's format by its extension. The number keeps two copies of a file apart.
		name := fmt.Sprintf("%s-%d%s", plan.Inputs[path], i, plainExtension.FindString(filepath.Ext(path)))
		e.brief.Files[path], e.inputs[name] = name, path
	}
	return e, nil
}

// vouch keeps a file's new contents from reaching workers as the old. An input's name starts with its SHA-256.
func (e *experiment) vouch(name string) error {
	sum, err := identity.File(e.inputs[name])
	if err == nil && !strings.HasPrefix(name, sum) {
		return errChanged(e.inputs[name])
	}
	return err
}

func errChanged(path string) error {
	return fmt.Errorf("the input file %s changed during the sweep; put it back", path)
}
