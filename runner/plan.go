package runner

import "flag"

// plan is the command that shows a model's systems, and why each waits for another.
func (p *program) plan(args []string) error {
	var o options
	fs := flag.NewFlagSet("plan", flag.ContinueOnError)
	o.addSet(fs)
	dot := fs.Bool("dot", false, "print a graph for Graphviz")
	m, values, err := p.parse(&o, fs, args)
	if err != nil {
		return err
	}
	schedule := m.prepare(values, o).schedule
	if *dot {
		return p.print(schedule.Graphviz())
	}
	return p.print(schedule.Plan())
}
