// Ratios measures Shoal on this machine: against plain Go, and across worker counts and sizes.
//
//	go run ./bench/cmd/ratios [-only regexp] [-huge] [-rounds N] [-huge-rounds N] [-plot scaling.png]
//
// The two sides of a ratio take turns in one process, and the figure is the median
// over the rounds. Every workload's result is checked. For a quick figure on one huge model:
//
//	go run ./bench/cmd/ratios -only model/wolfsheep/size=huge/workers=1 -huge-rounds 1
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

const minRounds = 11

func main() {
	if err := run(os.Args[1:], os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "ratios:", err)
		os.Exit(1)
	}
}

func run(args []string, out io.Writer) error {
	if order := os.Getenv(peakVariable); order != "" {
		return reportPeak(order, out)
	}
	fs := flag.NewFlagSet("ratios", flag.ExitOnError)
	only := fs.String("only", "", "measure only the rows whose names match this `regexp`")
	huge := fs.Bool("huge", false, "also measure the speedup of huge wolfsheep, which takes a minute or so")
	rounds := fs.Int("rounds", minRounds, "take the median of `N` rounds")
	hugeRounds := fs.Int("huge-rounds", 3, "the same for huge models against plain Go, and for sweeps, whose `N` rounds take seconds each")
	file := fs.String("plot", "scaling.png", "draw the speedup rows in this .png or .svg `file`; empty for none")
	if err := fs.Parse(args); err != nil {
		return err
	}
	pattern, err := regexp.Compile(*only)
	switch {
	case err != nil:
		return fmt.Errorf("-only: %w", err)
	case fs.NArg() > 0:
		return fmt.Errorf("unexpected argument %q; to pick rows, use -only", fs.Arg(0))
	case *rounds < minRounds:
		return fmt.Errorf("-rounds %d is too few for a steady median; give %d or more", *rounds, minRounds)
	case *hugeRounds < 1:
		return fmt.Errorf("-huge-rounds %d measures nothing; give 1 or more", *hugeRounds)
	case *file != "" && !slices.Contains([]string{".png", ".svg"}, filepath.Ext(*file)):
		return fmt.Errorf("-plot %s: the name must end in .png or .svg", *file)
	}
	cores := runtime.GOMAXPROCS(0)
	rows := slices.Concat(modelRows(cores, *hugeRounds), kitRows(cores), baselineRows(cores),
		speedupRows(cores, *huge), relationRows(cores), costRows(cores), checkpointRows(), rollbackRows(cores), shapeRows(cores), spaceRows(cores), turnRows(cores), networkRows(cores), sweepRows(cores, *hugeRounds), watchRows(*hugeRounds))
	rows = slices.DeleteFunc(rows, func(r row) bool { return !pattern.MatchString(r.name) })
	if len(rows) == 0 {
		return errors.New("-only matches no row; names look like plain/ref/n=16k/workers=1, and speedup/wolfsheep needs -huge")
	}

	machine := fmt.Sprintf("%s, %s/%s, GOMAXPROCS %d", runtime.Version(), runtime.GOOS, runtime.GOARCH, cores)
	if _, err := fmt.Fprintf(out, "%s; median of %d rounds [quartiles]\n", machine, *rounds); err != nil {
		return err
	}
	speedups, err := report(out, rows, *rounds)
	if err != nil || *file == "" || len(speedups) == 0 {
		return err
	}
	if err := draw(*file, machine, speedups); err != nil {
		return fmt.Errorf("drawing the plot: %w", err)
	}
	_, err = fmt.Fprintf(out, "\nThe scaling plot is in %s\n", *file)
	return err
}

// report prints each row as soon as it is measured, and returns those that belong in the plot.
func report(out io.Writer, rows []row, rounds int) (speedups []speedup, err error) {
	width, heading := 0, ""
	for _, r := range rows {
		width = max(width, len(r.name))
	}
	for _, r := range rows {
		f, err := r.measure(rounds)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", r.name, err)
		}
		line := fmt.Sprintf("  %-*s %7.2f  %-16s %s", width, r.name, f.value, f.spread, f.detail)
		if r.heading != heading {
			heading, line = r.heading, "\n"+r.heading+"\n"+line
		}
		if _, err := fmt.Fprintln(out, strings.TrimRight(line, " ")); err != nil {
			return nil, err
		}
		if r.curve != "" {
			speedups = append(speedups, speedup{r.curve, r.workers, f.value})
		}
	}
	return speedups, nil
}
