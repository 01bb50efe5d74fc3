package runner

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/internal/extension"
)

const (
	exitFailure     = 1
	exitUsage       = 2
	exitInterrupted = 130 // what shells report for SIGINT
	exitTerminated  = 143 // for SIGTERM
	exitHungUp      = 129 // and for SIGHUP
)

// Main calls [Run] with the process's arguments and streams, and exits with Run's code. Ctrl-C,
// SIGTERM or SIGHUP ends a run after the current tick, or in the middle of its set-up, with the
// exit code 130, 143 or 129. A further Ctrl-C ends the process at once. Unless GOMEMLIMIT is set,
// the garbage collector is told how much memory the process may use.
func Main(models ...Runnable) {
	collectInTime()
	ctx, exitCode := catchSignals()
	p := &program{stdout: os.Stdout, stderr: os.Stderr, exit: func(code int) { os.Exit(exitCode(code)) }}
	p.exit(p.execute(ctx, os.Args, models))
}

// Run carries out a command line, which like [os.Args] starts with the
// program's name. It returns the exit code: 0 for success, 1 if a model or the
// output failed, 2 for a wrong command line, and 130 if ctx ended the run.
// Unlike [Main], it waits for a set-up that is under way.
//
// Calls share no state, so they may be concurrent; but a process can have only one -cpuprofile and
// one -trace at a time.
func Run(ctx context.Context, args []string, stdout, stderr io.Writer, models ...Runnable) int {
	return (&program{stdout: stdout, stderr: stderr}).execute(ctx, args, models)
}

func (p *program) execute(ctx context.Context, args []string, models []Runnable) int {
	p.name = "shoal"
	if len(args) > 0 {
		p.name, args = strings.TrimSuffix(filepath.Base(args[0]), ".exe"), args[1:]
	}
	err := p.load(models)
	if err == nil && len(args) == 0 {
		_, _ = io.WriteString(p.stderr, p.usage())
		return exitUsage
	}
	if err == nil {
		err = p.dispatch(ctx, args[0], args[1:])
	}
	if errors.Is(err, flag.ErrHelp) {
		err = p.print(p.usage())
	}
	if err == nil {
		return 0
	}
	if errors.Is(err, shoal.ErrLimit) {
		err = fmt.Errorf("%w (here, -limit N)", err)
	}
	p.note("%v", err)
	switch {
	case errors.As(err, new(usageError)):
		return exitUsage
	case errors.Is(err, errInterrupted):
		return exitInterrupted
	}
	return exitFailure
}

// A usageError is a mistake in the command line. It is an immutable value.
type usageError string

func (e usageError) Error() string { return string(e) }

func unknown(what, name string, choices []string) error {
	return usageError(fmt.Sprintf("unknown %s %q; choose from: %s", what, name, strings.Join(choices, ", ")))
}

// A program is one call of Run, and belongs to its goroutine, which lends stderr to another during set-up.
type program struct {
	name           string
	stdout, stderr io.Writer
	models         []*model
	features       extension.Features
	noting         sync.Mutex     // a sweep's goroutines take turns in note
	exit           func(code int) // ends the process; nil unless that is ours to do
}

func (p *program) load(models []Runnable) error {
	for _, r := range models {
		if e, ok := r.(Extension); ok {
			extension.Value(e).AddTo(&p.features)
			continue
		}
		m, err := r.inspect()
		if err != nil {
			return err
		}
		if slices.Contains(p.modelNames(), m.name) {
			return fmt.Errorf("two models are named %s", m.name)
		}
		p.models = append(p.models, m)
	}
	if len(p.models) == 0 {
		return errors.New("the program has no models; pass at least one to the runner")
	}
	return nil
}

func (p *program) dispatch(ctx context.Context, command string, args []string) error {
	switch command {
	case "list":
		return p.list(args)
	case "run":
		return p.run(ctx, args)
	case "watch":
		return p.watch(ctx, args)
	case "sweep":
		return p.sweep(ctx, args)
	case "merge":
		return p.merge(ctx, args)
	case "work":
		return p.work(ctx, args)
	case "verify":
		return p.verify(ctx, args)
	case "plan":
		return p.plan(ctx, args)
	case "help", "-h", "-help", "--help":
		return flag.ErrHelp
	}
	if strings.HasPrefix(command, "-") {
		return usageError(fmt.Sprintf("a command comes before the flags, as in: %s run %s",
			p.name, strings.Join(append([]string{command}, args...), " ")))
	}
	return unknown("command", command, []string{"list", "run", "verify", "plan", "watch", "sweep", "merge", "work", "help"})
}

func (p *program) modelNames() (names []string) {
	for _, m := range p.models {
		names = append(names, m.name)
	}
	return names
}

// parse is choose for a command line, whose flags fs puts in o.
func (p *program) parse(o *options, fs *flag.FlagSet, args []string) (*model, reflect.Value, error) {
	names, err := parseFlags(fs, args)
	if err != nil {
		return nil, reflect.Value{}, err
	}
	return p.choose(o, names)
}

// choose returns the model and the parameters that a command asks for, and
// gives o the model's length if it has none.
func (p *program) choose(o *options, names []string) (m *model, values reflect.Value, err error) {
	if m, err = p.pick(names); err != nil {
		return nil, values, err
	}
	if !o.ticksSet {
		o.ticks = m.ticks
	}
	values, err = m.resolve(o.settings)
	return m, values, err
}

// pick returns the model that a command's plain arguments name.
func (p *program) pick(args []string) (*model, error) {
	names := p.modelNames()
	switch {
	case len(args) == 0 && len(names) == 1:
		return p.models[0], nil
	case len(args) == 0:
		return nil, usageError("no model given; choose from: " + strings.Join(names, ", "))
	}
	for _, arg := range args {
		if strings.Contains(arg, "=") && !slices.Contains(names, arg) {
			return nil, usageError(fmt.Sprintf("unexpected argument %q; to set a parameter, write -set %s", arg, arg))
		}
	}
	i := slices.Index(names, args[0])
	if i < 0 {
		return nil, unknown("model", args[0], names)
	}
	if len(args) > 1 {
		return nil, usageError(fmt.Sprintf("unexpected argument %q; name one model only", args[1]))
	}
	return p.models[i], nil
}

// note writes a line to standard error, whose own failure has nowhere to go.
func (p *program) note(format string, args ...any) {
	p.noting.Lock()
	defer p.noting.Unlock()
	_, _ = fmt.Fprintf(p.stderr, "%s: %s\n", p.name, fmt.Sprintf(format, args...))
}

func (p *program) print(text string) error {
	if _, err := io.WriteString(p.stdout, text); err != nil {
		return fmt.Errorf("writing the output: %w", err)
	}
	return nil
}
