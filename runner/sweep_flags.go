package runner

import (
	"errors"
	"flag"
	"fmt"
	"strings"

	"github.com/shoal-ecs/shoal/internal/sweep/design"
	"github.com/shoal-ecs/shoal/internal/sweep/folder"
)

// sweepOptions are the flags of a sweep. One goroutine parses them; then they are only read.
type sweepOptions struct {
	options
	out        string
	design     design.Request
	replicates int
	interval   int
	withAgents bool
	part       folder.Part
	cluster    clusterOptions
	build      string // stands for the program's identity, unless it is ""
}

// flags gives o its defaults, and returns the flags of sweep.
func (o *sweepOptions) flags() *flag.FlagSet {
	*o = sweepOptions{replicates: 1, interval: 1}
	fs := o.modelFlags("sweep")
	fs.Lookup("seed").Usage = "derive the replicates' seeds, and the sample, from `N` (default 1)"
	fs.Func("out", "keep the sweep in the folder `DIR`; the same command goes on with it", fileFlag(&o.out))
	fs.Func("vary", "vary a parameter, as `name=values`: a,b,c or from:to:step, or from:to for -sample; may be repeated", func(text string) error {
		o.design.Vary = append(o.design.Vary, text)
		return nil
	})
	fs.Func("sample", "draw `N` points, a Latin hypercube, from the ranges without a step", countFlag(&o.design.Sample))
	fs.Func("design", "take a point from each row of the CSV `FILE`", fileFlag(&o.design.File))
	fs.Func("replicates", "run each point with `N` seeds (default 1)", countFlag(&o.replicates))
	fs.Func("from", "branch every run from the checkpoint `FILE`", fileFlag(&o.from))
	fs.Func("every", "record only every `N` ticks, at the start, and at the tick of -ticks (default 1)", countFlag(&o.interval))
	fs.BoolVar(&o.withAgents, "agents", false, "also record every entity's components in the folder, as Parquet")
	addCores(fs, &o.workers)
	o.cluster.addListen(fs)
	o.cluster.addConnect(fs)
	fs.Func("part", "run only part `I/N` of the design, for merge", func(text string) error {
		index, of, _ := strings.Cut(text, "/")
		if countFlag(&o.part.Index)(index) != nil || countFlag(&o.part.Of)(of) != nil || o.part.Index > o.part.Of {
			return errors.New("want I/N with I from 1 to N, such as 1/4")
		}
		return nil
	})
	return fs
}

func addCores(fs *flag.FlagSet, cores *int) {
	fs.Func("workers", "use `N` cores, which changes no result (default 0: all)",
		intFlag(cores, 0, maxWorkers, fmt.Sprintf("a whole number from 1 to %d, or 0 for all cores", maxWorkers)))
}
