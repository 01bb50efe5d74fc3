package runner

import (
	"context"
	"flag"
	"fmt"
)

// plan is the command that shows a model's systems, and why each waits for another.
func (p *program) plan(ctx context.Context, args []string) error {
	var o options
	fs := flag.NewFlagSet("plan", flag.ContinueOnError)
	o.addSet(fs)
	dot := fs.Bool("dot", false, "print a graph for Graphviz")
	m, values, err := p.parse(&o, fs, args)
	if err != nil {
		return err
	}
	var sim *simulation
	if err := p.setUp(ctx, m.name, func() (err error) {
		if values, err = m.derive(values); err != nil {
			return fmt.Errorf("setting up %s: %w", m.name, err)
		}
		if err = checkRoom(m.name+" at this size", float64(m.need(values).defined), "-set a smaller size"); err == nil {
			sim, err = m.prepare(values, o)
		}
		return err
	}); err != nil {
		return err
	}
	if *dot {
		return p.print(sim.schedule.Graphviz())
	}
	return p.print(sim.schedule.Plan())
}
