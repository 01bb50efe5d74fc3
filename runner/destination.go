package runner

import (
	"bytes"
	"fmt"
	"io"
	"os"

	"github.com/shoal-ecs/shoal/internal/atomicfile"
)

// A destination is a file that a flag names, and that could be written when
// the run began. It is immutable.
type destination struct {
	*atomicfile.Target
	flag, name string // as the user gave them
}

// files are the destinations of a run, each nil unless asked for. They are immutable.
type files struct {
	csv, plot, gif, agents, save, cpuProfile, trace *destination
}

// newFiles checks that the files that o names can be written, and are distinct.
// Only -save may replace the file of -load, and nothing that of -from, which other branches need.
func newFiles(o options) (f files, _ error) {
	var taken []*destination
	sourceFlag, source := o.source()
	loaded, _ := os.Stat(source) // nil if there is none
	for _, want := range []struct {
		flag, name string
		to         **destination
	}{
		{"csv", o.csv, &f.csv}, {"plot", o.plot, &f.plot}, {"gif", o.gif, &f.gif}, {"agents", o.agents, &f.agents},
		{"save", o.save, &f.save}, {"cpuprofile", o.cpuProfile, &f.cpuProfile}, {"trace", o.trace, &f.trace},
	} {
		if want.name == "" {
			continue
		}
		target, err := atomicfile.Check(want.name)
		if err != nil {
			return f, fileError(want.flag, want.name, err)
		}
		d := &destination{target, want.flag, want.name}
		if (d.flag != "save" || o.from != "") && d.Is(loaded) {
			return f, d.clash(sourceFlag)
		}
		for _, other := range taken {
			if d.Same(other.Target) {
				return f, d.clash(other.flag)
			}
		}
		*want.to, taken = d, append(taken, d)
	}
	return f, nil
}

func (d *destination) clash(flag string) error {
	return usageError(fmt.Sprintf("-%s and -%s both name %s; give each its own file", flag, d.flag, d.name))
}

// write replaces the whole file.
func (d *destination) write(encode func(io.Writer) error) error {
	var data bytes.Buffer // first, in case the file is written in place
	if err := encode(&data); err != nil {
		return d.failure(err)
	}
	draft, err := d.Open()
	if err != nil {
		return d.failure(err)
	}
	_, _ = data.WriteTo(draft) // Commit reports any error
	return d.failure(draft.Commit())
}

func (d *destination) failure(err error) error { return fileError(d.flag, d.name, err) }

// fileError names the flag and the file in err, unless that is nil.
func fileError(flag, name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("-%s %s: %w", flag, name, atomicfile.Cause(err))
}
