package report

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// A sweep is what a first reading of runs.csv tells. It is not changed after that.
type sweep struct {
	dir           string
	point, status int // columns; the run is first, and ticks and the digest follow the status
	params        []*param
	varied        []*param // those that are drawn
	allVaried     int
	metrics       []string // those that are drawn
	allMetrics    int

	runs, points, failed int
	ticks                extent
	failures             [][]string // the first failed rows
}

// rows yields a file's records, the header first. Each is good until the next.
func rows(dir, name string) iter.Seq2[[]string, error] {
	return func(yield func([]string, error) bool) {
		file, err := os.Open(filepath.Join(dir, name))
		if err != nil {
			yield(nil, err)
			return
		}
		defer func() { _ = file.Close() }() // it is only read
		in := csv.NewReader(file)
		in.ReuseRecord = true
		for {
			row, err := in.Read()
			if errors.Is(err, io.EOF) {
				return
			}
			if err != nil {
				yield(nil, fmt.Errorf("reading %s: %w", name, err))
				return
			}
			if !yield(row, nil) {
				return
			}
		}
	}
}

// eachRun visits the rows of runs.csv, in which a point's runs lie together.
func (s *sweep) eachRun(header func([]string) error, visit func(row []string, newPoint bool)) error {
	point, started := "", false
	for row, err := range rows(s.dir, "runs.csv") {
		if err == nil && !started && header != nil {
			err = header(row)
		}
		if err != nil {
			return err
		}
		if started {
			visit(row, row[s.point] != point)
			point = row[s.point]
		}
		started = true
	}
	return nil
}

func readSweep(dir string, varied []string) (*sweep, error) {
	s := &sweep{dir: dir}
	err := s.eachRun(func(header []string) error { return s.readHeader(header, varied) }, func(row []string, newPoint bool) {
		s.runs++
		if newPoint {
			s.points++
			for _, p := range s.params {
				p.add(row[p.column])
			}
		}
		if s.succeeded(row) {
			s.ticks.add(value(row[s.status+1]))
		} else if s.failed++; s.failed <= maxFailures {
			s.failures = append(s.failures, slices.Clone(row))
		}
	})
	for _, p := range s.params {
		p.sort()
	}
	// A part of a sweep may have one value of what the whole varies.
	s.varied = slices.DeleteFunc(s.varied, func(p *param) bool { return len(p.levels) < 2 })
	s.allVaried = len(s.varied)
	s.varied = s.varied[:min(len(s.varied), maxVaried)]
	return s, err
}

func (s *sweep) readHeader(header, varied []string) error {
	s.point, s.status = slices.Index(header, "point"), slices.Index(header, "status")
	if header[0] != "run" || s.point < 0 || s.status < 0 || slices.Index(header, "digest") != s.status+2 {
		return errors.New("runs.csv does not have a sweep's columns")
	}
	for column, title := range header[:s.status] {
		if name, ok := strings.CutPrefix(title, "param_"); ok {
			s.params = append(s.params, &param{name: name, column: column})
		}
	}
	for _, name := range varied {
		i := slices.IndexFunc(s.params, func(p *param) bool { return p.name == name })
		if i < 0 {
			return fmt.Errorf("runs.csv has no column param_%s", name)
		}
		s.varied = append(s.varied, s.params[i])
	}
	metrics := s.metricCells(header)
	s.metrics, s.allMetrics = slices.Clone(metrics[:min(len(metrics), maxMetrics)]), len(metrics)
	return nil
}

func (s *sweep) succeeded(row []string) bool { return row[s.status] == "ok" }

func (s *sweep) metricCells(row []string) []string { return row[s.status+3:] }

// describe names the point of a row.
func (s *sweep) describe(row []string) string {
	var settings []string
	for _, p := range s.varied {
		settings = append(settings, p.name+" = "+p.label(row[p.column]))
	}
	if len(settings) == 0 || len(s.varied) < s.allVaried {
		return "point " + row[s.point]
	}
	return strings.Join(settings, ", ")
}

// largest leaves room for squares, and for an axis's arithmetic.
const largest = 1e140

// value returns NaN for a cell that cannot be drawn.
func value(cell string) float64 {
	if v, err := strconv.ParseFloat(cell, 64); err == nil && math.Abs(v) <= largest {
		return v
	}
	return math.NaN()
}

func (p *page) overview(s *sweep) {
	facts := count(s.runs, "run") + " at " + count(s.points, "point")
	if s.ticks.filled && s.ticks.low == s.ticks.high {
		facts += ", ending at tick " + short(s.ticks.high)
	} else if s.ticks.filled {
		facts += ", ending at ticks " + short(s.ticks.low) + " to " + short(s.ticks.high)
	}
	p.printf(`<p class="lead">%s.`, facts)
	if s.failed > 0 {
		p.printf(` <a href="#failed">%s failed.</a>`, count(s.failed, "run"))
	}
	p.printf("</p>\n<dl>\n")
	var fixed []string
	for _, param := range s.params {
		if len(param.levels) == 1 {
			fixed = append(fixed, param.name+"\u00a0=\u00a0"+clip(plain(param.levels[0]), 80))
		} else if len(param.levels) > 1 {
			p.printf("<dt>%s</dt><dd>%s</dd>\n", param.name, param.summary())
		}
	}
	if len(fixed) > 0 {
		p.printf("<dt class=\"quiet\">Fixed</dt><dd class=\"quiet\">%s</dd>\n", strings.Join(fixed, ", "))
	}
	p.printf("</dl>\n")
	if s.allMetrics == 0 && s.failed < s.runs {
		p.printf("<p class=\"note\">The model has no metrics, so there is nothing to draw.</p>\n")
	}
	if s.allMetrics > len(s.metrics) {
		p.printf("<p class=\"note\">Only the first %d of %s are drawn.</p>\n", len(s.metrics), count(s.allMetrics, "metric"))
	}
	if s.allVaried > len(s.varied) {
		p.printf("<p class=\"note\">Only the first %d of %d varied parameters are drawn.</p>\n", len(s.varied), s.allVaried)
	}
}

func (p *page) failures(s *sweep) {
	if s.failed == 0 {
		return
	}
	p.printf("<h2 id=\"failed\">Failed runs</h2>\n<p>They count in no chart.")
	if s.failed > len(s.failures) {
		p.printf(" These are the first %d of %s.", len(s.failures), count(s.failed, "failed run"))
	}
	p.printf("</p>\n<div class=\"table\"><table>\n<tr><th>Run<th>Point<th>Ticks<th>Error\n")
	for _, row := range s.failures {
		p.printf("<tr><td>%s<td>%s<td>%s<td class=\"error\">%s\n",
			row[0], s.describe(row), row[s.status+1], clip(strings.TrimPrefix(row[s.status], "failed: "), 300))
	}
	p.printf("</table></div>\n")
}
