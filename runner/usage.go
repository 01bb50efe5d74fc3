package runner

import (
	"flag"
	"fmt"
	"strings"
)

func (p *program) usage() string {
	name := "MODEL"
	if len(p.models) == 1 {
		name = "[MODEL]"
	}
	return fmt.Sprintf(`Usage:
  %[1]s list [MODEL]
      Show the models with their parameters, defaults and sizes.
  %[1]s run %[2]s [-seed N] [-ticks N] [-workers N] [-set name=value]... [-check] [-json]
        [-csv FILE] [-plot FILE] [-gif FILE] [-save FILE] [-save-every N] [-load FILE]
        [-agents FILE] [-every N] [-follow HANDLE]
        [-from FILE] [-limit N] [-stats] [-cpuprofile FILE] [-trace FILE]
      Run a model and report its final state.
  %[1]s verify %[2]s [-seed N] [-ticks N] [-workers 1,2,3,8] [-set name=value]... [-check] [-limit N]
        [-replay]
      Run a model on several worker counts, and name the first difference.
      With -replay, also roll back and replay every tick.
  %[1]s plan %[2]s [-set name=value]... [-dot]
      Show the systems and why each waits for another; with -dot, for Graphviz.
  %[1]s watch %[2]s [-listen ADDR] [-seed N] [-set name=value]... [-load FILE] [-workers N] [-check] [-limit N]
      Show a run in the browser, to steer, inspect and rewind it.
  %[1]s sweep %[2]s -out DIR [-vary name=a,b,c | name=from:to:step]... [-sample N] [-design FILE]
        [-replicates N] [-seed N] [-ticks N] [-set name=value]... [-from FILE]
        [-every N] [-agents] [-workers N] [-part I/N] [-check] [-limit N]
        [-listen ADDR [-tls-cert FILE -tls-key FILE] | -nats URL [-tls-ca FILE]]
      Run every point of a design, and write tables and a report to a folder.
  %[1]s merge -out DIR PART...
      Join the folders of sweep -part into that of the whole sweep.
  %[1]s work -nats URL [-tls-ca FILE] [-workers N]
      Do the runs of a sweep that has -listen or -nats.

Flags of run:
%[3]s
Flags of watch:
%[6]s
Flags of sweep:
%[5]s
Models: %[4]s
`, p.name, name, describeFlags(new(options).flags()), strings.Join(p.modelNames(), ", "),
		describeFlags(new(sweepOptions).flags()), describeFlags(new(watchOptions).flags()))
}

func describeFlags(fs *flag.FlagSet) string {
	var rows [][]string
	fs.VisitAll(func(f *flag.Flag) {
		value, usage := flag.UnquoteUsage(f)
		rows = append(rows, []string{"-" + f.Name + " " + value, usage})
	})
	return table("  ", rows)
}
