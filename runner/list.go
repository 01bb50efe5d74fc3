package runner

import (
	"cmp"
	"flag"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/shoal-ecs/shoal"
)

// list is the command that describes all models, or the one named.
func (p *program) list(args []string) error {
	args, err := parseFlags(flag.NewFlagSet("list", flag.ContinueOnError), args)
	if err != nil {
		return err
	}
	models := p.models
	if len(args) > 0 {
		m, err := p.pick(args)
		if err != nil {
			return err
		}
		models = []*model{m}
	}
	var parts []string
	for _, m := range models {
		parts = append(parts, m.describe())
	}
	return p.print(strings.Join(parts, "\n"))
}

func (m *model) describe() string {
	title, length := m.name, plural(m.ticks, "tick")
	if m.about != "" {
		title += ": " + m.about
	}
	if m.ticks == shoal.Forever {
		length = "runs until it ends"
	}
	text := fmt.Sprintf("%s (%s)\n", title, length)

	rows := [][]string{{"parameter", "default", "values", "meaning"}}
	if sizes := m.sizeNames(); len(sizes) > 0 {
		rows = append(rows, []string{sizeParam, m.defaultSize(), strings.Join(sizes, ", "), "a preset, which the others override"})
	}
	for _, p := range m.params {
		rows = append(rows, []string{p.name, cmp.Or(p.text(m.defaults), `""`), p.valid, p.help})
	}
	if len(rows) > 1 {
		text += "\n" + table("  ", rows)
	}
	if len(m.sizes) > 0 {
		text += "\n" + m.describeSizes()
	}
	return text
}

func (m *model) describeSizes() string {
	rows := [][]string{{sizeParam}}
	for _, p := range m.params {
		rows[0] = append(rows[0], p.name)
	}
	for _, size := range m.sizeNames() {
		rows = append(rows, append([]string{size}, m.texts(m.sizes[size])...))
	}
	return table("  ", rows)
}

// defaultSize returns the name of the size that equals the defaults, or "none".
func (m *model) defaultSize() string {
	for _, size := range m.sizeNames() {
		if slices.Equal(m.texts(m.sizes[size]), m.texts(m.defaults)) {
			return size
		}
	}
	return "none"
}

func (m *model) texts(values reflect.Value) (texts []string) {
	for _, p := range m.params {
		texts = append(texts, p.text(values))
	}
	return texts
}
