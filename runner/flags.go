package runner

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/internal/inspect"
)

// maxWorkers keeps a slip of the keyboard from filling memory with buffers.
const maxWorkers = 4096

// options are the flags of a run. One goroutine parses them; then they are only read.
type options struct {
	seed      uint64
	seedSet   bool
	ticks     int
	ticksSet  bool
	workers   int
	limit     int
	settings  []setting
	check     bool
	json      bool
	stats     bool
	saveEvery int
	every     int
	follow    shoal.Entity
	// These name files, or are "".
	csv, plot, gif, agents, save, load, from, cpuProfile, trace string
}

// modelFlags gives o its defaults, and returns the flags of every command that runs a model.
func (o *options) modelFlags(command string) *flag.FlagSet {
	*o = options{seed: 1}
	fs := flag.NewFlagSet(command, flag.ContinueOnError)
	fs.Func("seed", "seed the random streams with `N` (default 1)", o.setSeed)
	fs.Func("ticks", "stop at tick `N`; 0 is the initial state (default: the model's)", func(text string) error {
		o.ticksSet = true
		return intFlag(&o.ticks, 0, math.MaxInt, "a whole number, 0 or more")(text)
	})
	fs.Func("limit", "fail if there would be more than `N` entities", countFlag(&o.limit))
	o.addSet(fs)
	fs.BoolVar(&o.check, "check", false, "look for misuse, such as writes to what a system may only read, or kept tasks; slow")
	return fs
}

func (o *options) setSeed(text string) (err error) {
	o.seedSet = true
	if o.seed, err = strconv.ParseUint(spellOut(text), 10, 64); err != nil {
		return fmt.Errorf("want a whole number from 0 to %d", uint64(math.MaxUint64))
	}
	return nil
}

func (o *options) addSet(fs *flag.FlagSet) {
	fs.Func("set", "set a parameter, as `name=value`; may be repeated", func(text string) error {
		name, value, ok := strings.Cut(text, "=")
		if !ok {
			return errors.New("want name=value")
		}
		o.settings = append(o.settings, setting{name, value})
		return nil
	})
}

// flags gives o its defaults, and returns the flags of run.
func (o *options) flags() *flag.FlagSet {
	fs := o.modelFlags("run")
	fs.Func("workers", "use `N` workers, which changes no result (default 0: one per core)",
		intFlag(&o.workers, 0, maxWorkers, fmt.Sprintf("a whole number from 1 to %d, or 0 for one per core", maxWorkers)))
	fs.BoolVar(&o.json, "json", false, "print the result as one JSON object")
	fs.Func("csv", "write the metrics of every tick to `FILE`", fileFlag(&o.csv))
	fs.Func("plot", "plot the metrics in `FILE`, a .png or .svg", fileFlag(&o.plot, ".png", ".svg"))
	fs.Func("gif", "animate the run in `FILE`, a .gif, if the model can be drawn", fileFlag(&o.gif, ".gif"))
	fs.Func("agents", "write every entity's components to `FILE`, as Parquet", fileFlag(&o.agents))
	fs.Func("every", "with -agents, record only every `N` ticks, and at the start and the end (default 1)", countFlag(&o.every))
	fs.Func("save", "save a checkpoint to `FILE` when the run ends or is interrupted", fileFlag(&o.save))
	fs.Func("save-every", "also save it every `N` ticks", countFlag(&o.saveEvery))
	fs.Func("load", "continue the run in the checkpoint `FILE`, with its model, seed and parameters", fileFlag(&o.load))
	fs.Func("from", "branch from the checkpoint `FILE`: like -load, but with a new -seed and -set", fileFlag(&o.from))
	fs.Func("follow", "say which system spawns, changes and despawns the entity with this `HANDLE`", func(text string) (err error) {
		o.follow, err = inspect.ParseHandle(text)
		return err
	})
	fs.BoolVar(&o.stats, "stats", false, "also report the world's size, and the time in each system and barrier")
	fs.Func("cpuprofile", "write a CPU profile of the ticks to `FILE`, for go tool pprof", fileFlag(&o.cpuProfile))
	fs.Func("trace", "write an execution trace of the ticks to `FILE`, for go tool trace", fileFlag(&o.trace))
	return fs
}

// source returns the flag that names a checkpoint to start from, and the file, or "" for none.
func (o *options) source() (flagName, file string) {
	if o.from != "" {
		return "from", o.from
	}
	return "load", o.load
}

// intFlag parses a whole number from least to most, which want describes to the user.
func intFlag(n *int, least, most int, want string) func(string) error {
	return func(text string) (err error) {
		if *n, err = strconv.Atoi(spellOut(text)); err != nil || *n < least || *n > most {
			return errors.New("want " + want)
		}
		return nil
	}
}

func countFlag(n *int) func(string) error {
	return intFlag(n, 1, math.MaxInt, "a whole number, 1 or more")
}

// fileFlag parses a file's name, which must have one of the extensions if there are any.
func fileFlag(name *string, extensions ...string) func(string) error {
	return func(text string) error {
		if text == "" || text[0] == '-' {
			return errors.New(`want a file's name; if it starts with "-", put "./" in front`)
		}
		if len(extensions) > 0 && !slices.Contains(extensions, strings.ToLower(filepath.Ext(text))) {
			return errors.New("want a name that ends in " + strings.Join(extensions, " or "))
		}
		*name = text
		return nil
	}
}

// parseFlags returns the arguments that are not flags. The flag package stops
// at the first of those, so it is started again after each.
func parseFlags(fs *flag.FlagSet, args []string) (plain []string, err error) {
	fs.SetOutput(io.Discard)
	for {
		if err := fs.Parse(args); errors.Is(err, flag.ErrHelp) {
			return nil, err
		} else if err != nil {
			return nil, flagError(fs, err)
		}
		if fs.NArg() == 0 {
			return plain, nil
		}
		plain, args = append(plain, fs.Arg(0)), fs.Args()[1:]
	}
}

func flagError(fs *flag.FlagSet, err error) error {
	name, undefined := strings.CutPrefix(err.Error(), "flag provided but not defined: ")
	if !undefined {
		return usageError(err.Error())
	}
	var choices []string
	fs.VisitAll(func(f *flag.Flag) { choices = append(choices, "-"+f.Name) })
	err = unknown("flag", name, append(choices, "-h"))
	if fs.Lookup("set") != nil {
		err = fmt.Errorf("%w; a model's parameter takes -set name=value", err)
	}
	return err
}
