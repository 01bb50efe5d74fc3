package runner

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/shoal-ecs/shoal/internal/inspect"
	"github.com/shoal-ecs/shoal/internal/viewer"
)

// A result is the final state of a run. It is not changed once made.
type result struct {
	Model    string            `json:"model"`
	Seed     uint64            `json:"seed"`
	Ticks    uint64            `json:"ticks"`
	Resumed  uint64            `json:"resumed,omitempty"`
	Workers  int               `json:"workers"`
	Entities int               `json:"entities"`
	Seconds  float64           `json:"seconds"`
	Digest   string            `json:"digest"`
	Metrics  map[string]metric `json:"metrics"`
	Lost     map[string]int64  `json:"lost,omitempty"`
	Unused   unused            `json:"unused,omitzero"`
	Stats    *stats            `json:"stats,omitempty"`
	Followed []inspect.Event   `json:"follow,omitempty"`
}

// unused names the systems that had nothing to do in this process's ticks. It is not changed once made.
type unused struct {
	NeverRan     []string `json:"never_ran,omitempty"`
	NeverMatched []string `json:"never_matched,omitempty"`
}

// A metric is a number that may be one that JSON lacks.
type metric = viewer.Number

func (p *program) report(r result, asJSON bool) error {
	if !asJSON {
		return p.print(r.summary())
	}
	line, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return p.print(string(line) + "\n")
}

func (r result) summary() string {
	rows := [][]string{{"entities", strconv.Itoa(r.Entities)}}
	for _, name := range slices.Sorted(maps.Keys(r.Metrics)) {
		rows = append(rows, []string{name, formatFloat(float64(r.Metrics[name]))})
	}
	rows = append(rows, []string{"digest", r.Digest})
	length := plural(r.Ticks, "tick")
	if r.Resumed > 0 {
		length += fmt.Sprintf(", the last %d", r.Ticks-r.Resumed)
	}
	text := fmt.Sprintf("%s, seed %d: %s in %.3f s on %s\n%s",
		r.Model, r.Seed, length, r.Seconds, plural(r.Workers, "worker"), table("  ", rows))
	for _, part := range slices.Sorted(maps.Keys(r.Lost)) {
		text += fmt.Sprintf("The %s lost %d: the addressee was not alive, or a reading system was skipped, or there was none.\n", part, r.Lost[part])
	}
	for _, name := range r.Unused.NeverRan {
		text += fmt.Sprintf("The system %q never ran.\n", name)
	}
	for _, name := range r.Unused.NeverMatched {
		text += fmt.Sprintf("The system %q never matched an entity.\n", name)
	}
	if r.Stats != nil {
		text += r.Stats.summary(r.Ticks - r.Resumed)
	}
	return text
}

// formatFloat loses no digits, and keeps counts such as 1200000 out of exponent form.
func formatFloat(v float64) string {
	if size := math.Abs(v); size >= 1 && size < 1e15 {
		return strconv.FormatFloat(v, 'f', -1, 64)
	}
	return strconv.FormatFloat(v, 'g', -1, 64)
}

func plural[N int | uint64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// table lines up the rows' cells in columns.
func table(indent string, rows [][]string) string {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		_, _ = fmt.Fprintln(w, indent+strings.Join(row, "\t")) // a Builder never fails
	}
	_ = w.Flush()
	return text.String()
}
