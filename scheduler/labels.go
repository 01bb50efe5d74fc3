package scheduler

import (
	"context"
	"runtime/pprof"
	"slices"
)

// callerLabels are the profiler labels of a Run's context. They belong to the pool's driver.
type callerLabels struct {
	pairs   []string // keys and values in turn
	scratch []string
}

// adopt takes the labels of ctx. It allocates only if they differ from the last.
func (c *callerLabels) adopt(ctx context.Context) {
	c.scratch = c.scratch[:0]
	pprof.ForLabels(ctx, func(key, value string) bool {
		c.scratch = append(c.scratch, key, value)
		return true
	})
	if !slices.Equal(c.scratch, c.pairs) {
		c.pairs = slices.Clone(c.scratch) // plans keep the old ones
	}
}

// label gives each job the caller's labels, and its own name as "system".
func (p *Plan) label(caller []string) {
	p.caller = caller
	base := pprof.WithLabels(context.Background(), pprof.Labels(caller...))
	for i := range p.nodes {
		p.nodes[i].labels = pprof.WithLabels(base, pprof.Labels("system", p.nodes[i].Name))
	}
}

// unlabel is a goroutine's last step before it tells Run that it is done: a
// profile may still see it for a moment after that.
func unlabel() { pprof.SetGoroutineLabels(context.Background()) }
