// Manycores projects how the bundled models would scale on more cores than this machine has.
//
//	go run ./bench/cmd/manycores [-only regexp] [-workers 2,8,16,64] [-rounds N] [-ticks N] [-size huge] [-jobs]
//
// It records the time of every task, wait and serial step of a real run, and replays
// them on ideal workers. Where the machine has the cores, it also measures the
// speedup, as a check. A projection leaves out memory bandwidth; docs/scaling.md
// has the method.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/shoal-ecs/shoal/bench/internal/work"
)

func main() {
	if err := run(os.Args[1:], os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "manycores:", err)
		os.Exit(1)
	}
}

// options are what the flags say. They are a plain value.
type options struct {
	models        []work.Model
	size          string
	workers       []int
	rounds, ticks int
	jobs          bool
}

func parse(args []string) (o options, err error) {
	fs := flag.NewFlagSet("manycores", flag.ExitOnError)
	only := fs.String("only", "", "project only the models whose names match this `regexp`")
	workers := fs.String("workers", "2,8,16,64", "project to these worker `counts`")
	fs.StringVar(&o.size, "size", "huge", "the `size` of the models")
	fs.IntVar(&o.rounds, "rounds", 3, "record `N` times, and take the median of each task")
	fs.IntVar(&o.ticks, "ticks", 0, "record `N` ticks; 0 for as many as the ratios command times")
	fs.BoolVar(&o.jobs, "jobs", false, "also list where the projected time goes")
	if err := fs.Parse(args); err != nil {
		return o, err
	}
	for count := range strings.SplitSeq(*workers, ",") {
		n, err := strconv.Atoi(count)
		if err != nil || n < 1 {
			return o, fmt.Errorf("-workers %s: give counts of 1 or more, with commas between them", *workers)
		}
		o.workers = append(o.workers, n)
	}
	pattern, err := regexp.Compile(*only)
	if err != nil {
		return o, fmt.Errorf("-only: %w", err)
	}
	o.models = slices.DeleteFunc(work.Models(), func(m work.Model) bool { return !pattern.MatchString(m.Name) })
	switch {
	case fs.NArg() > 0:
		return o, fmt.Errorf("unexpected argument %q; to pick models, use -only", fs.Arg(0))
	case len(o.models) == 0:
		return o, errors.New("-only matches no model; they are wolfsheep, flocking, schelling, sugarscape and sir")
	case o.rounds < 1:
		return o, fmt.Errorf("-rounds %d records nothing; give 1 or more", o.rounds)
	case o.ticks < 0 || o.ticks == 1:
		return o, fmt.Errorf("-ticks %d leaves none after the first; give 2 or more", o.ticks)
	}
	return o, nil
}

func run(args []string, out io.Writer) error {
	o, err := parse(args)
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintf(out, preamble, runtime.Version(), runtime.GOOS, runtime.GOARCH, cores(), o.rounds); err != nil {
		return err
	}
	for _, m := range o.models {
		studies, err := examine(m, o)
		if err != nil {
			return fmt.Errorf("%s: %w", m.Name, err)
		}
		if _, err := io.WriteString(out, report(m.Name, studies, o)); err != nil {
			return err
		}
	}
	return nil
}

func cores() int { return min(runtime.GOMAXPROCS(0), runtime.NumCPU()) }
