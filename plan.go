package shoal

import (
	"fmt"
	"slices"
	"strings"
)

// A wait is one system's reason to start after another.
type wait struct {
	earlier *System
	reason  string
}

// waits returns, for each of the phase's systems, those it directly waits for.
func (p *phase) waits() map[*System][]wait {
	p.compile()
	all := map[*System][]wait{}
	for job, sys := range p.owners {
		for _, c := range p.plan.Conflicts(job) {
			if earlier := p.owners[c.Job]; earlier != sys && c.Over != keyTurn {
				if w := (wait{earlier, sys.reason(earlier, c.Over)}); !slices.Contains(all[sys], w) {
					all[sys] = append(all[sys], w)
				}
			}
		}
	}
	return all
}

func (sys *System) reason(earlier *System, key int) string {
	verb := "reads"
	if slices.Contains(earlier.writes, key) {
		verb = "writes"
	} else if !slices.Contains(sys.writes, key) {
		verb = "settles"
	}
	if key%2 == 0 {
		return fmt.Sprintf("%s %v", verb, sys.world.store.Types()[key/2].Go)
	}
	return fmt.Sprintf("%s the %v", verb, sys.world.allParts()[key/2])
}

// Plan returns the systems and barriers as text, with the reason that each
// system waits for another. Systems that wait for nothing start together.
func (s *Schedule) Plan() string {
	var b strings.Builder
	for i, p := range s.phases {
		waits := p.waits()
		if r := p.repeat; r != nil && i == r.first {
			fmt.Fprintf(&b, "-- repeat %d times --\n", r.times)
		}
		for _, sys := range p.systems {
			fmt.Fprintf(&b, "%q (%s)\n", sys.name, sys.manner())
			for _, w := range waits[sys] {
				fmt.Fprintf(&b, "    waits for %q, which %s\n", w.earlier.name, w.reason)
			}
		}
		b.WriteString("-- barrier --\n")
		if r := p.repeat; r != nil && i+1 == r.end {
			b.WriteString("-- end of the repeat --\n")
		}
	}
	return b.String()
}

func (sys *System) manner() string {
	manner := [...]string{kindEach: "parallel over entities", kindRange: "parallel over indices", kindOnce: "one task"}[sys.kind]
	if sys.exclusive {
		manner = "exclusive"
	} else if sys.shuffled {
		manner = "one at a time"
	} else if sys.levels != nil {
		manner += ", a level at a time"
	}
	if len(sys.conditions) > 0 {
		manner += ", on a condition"
	}
	return manner
}

// Graphviz returns [Schedule.Plan] as a graph in the DOT language.
func (s *Schedule) Graphviz() string {
	// Graphviz gives a meaning to backslashes and HTML entities in any label.
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "&", "&amp;").Replace
	var b strings.Builder
	b.WriteString("digraph plan {\n\tnode [shape=box];\n")
	for i, p := range s.phases {
		waits, awaited := p.waits(), map[*System]bool{}
		node := func(sys *System) string { return fmt.Sprintf("s%d_%d", i, sys.job) }
		for _, sys := range p.systems {
			fmt.Fprintf(&b, "\t%s [label=\"%s\\n%s\"];\n", node(sys), escape(sys.name), sys.manner())
			for _, w := range waits[sys] {
				awaited[w.earlier] = true
				fmt.Fprintf(&b, "\t%s -> %s [label=\" %s\"];\n", node(w.earlier), node(sys), escape(w.reason))
			}
			if i > 0 && len(waits[sys]) == 0 {
				fmt.Fprintf(&b, "\tb%d -> %s [style=dashed];\n", i-1, node(sys))
			}
		}
		fmt.Fprintf(&b, "\tb%d [label=\"barrier\", shape=oval];\n", i)
		if r := p.repeat; r != nil && i+1 == r.end {
			fmt.Fprintf(&b, "\tb%d -> s%d_%d [label=\" %d times in all\", style=dotted, constraint=false];\n",
				i, r.first, s.phases[r.first].systems[0].job, r.times)
		}
		for _, sys := range p.systems {
			if !awaited[sys] {
				fmt.Fprintf(&b, "\t%s -> b%d [style=dashed];\n", node(sys), i)
			}
		}
	}
	b.WriteString("}\n")
	return b.String()
}
