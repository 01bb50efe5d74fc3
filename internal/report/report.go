// Package report draws a sweep's results as one page of HTML that stands alone.
//
// The tables are streamed, and every kind of thing drawn has a limit, so neither
// memory nor the page grows with the sweep. The bytes are the same on every processor.
package report

import (
	"bufio"
	_ "embed"
	"fmt"
	"html"
	"io"
	"strconv"
	"strings"
)

const (
	maxMetrics  = 16
	maxVaried   = 6
	maxLevels   = 32   // distinct values of a parameter that are told apart
	maxDots     = 1000 // points in a chart
	maxCurves   = 8    // style.css has a colour for each
	maxMoments  = 256  // ticks in a curve; even
	maxFailures = 20
)

//go:embed style.css
var style string

// Write draws the runs.csv and series.csv in dir. varied names the parameters
// that differ between points, without the param_ of their columns.
func Write(out io.Writer, dir, title string, varied []string) error {
	s, err := readSweep(dir, varied)
	if err != nil {
		return err
	}
	f, err := readFinals(s)
	if err != nil {
		return err
	}
	h, err := readHistory(s)
	if err != nil {
		return err
	}
	p := &page{bufio.NewWriter(out)}
	p.printf(`<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>%[1]s: a sweep</title>
<style>
%[2]s</style>
</head>
<body>
<h1>%[1]s</h1>
`, title, markup(strings.ReplaceAll(style, "\r", ""))) // Git may check it out with CRLF
	p.overview(s)
	p.failures(s)
	if len(s.metrics) > 0 && s.failed < s.runs {
		p.history(s, h)
		p.finals(s, f)
		p.heatMaps(s, f)
	}
	p.printf("<footer>Made by Shoal from runs.csv and series.csv, which have all the numbers.</footer>\n</body>\n</html>\n")
	return p.out.Flush()
}

// A page is the HTML being written. It belongs to one goroutine.
type page struct{ out *bufio.Writer }

// markup is text that printf does not escape.
type markup string

// printf escapes every argument that is a string, so users' text stays text.
func (p *page) printf(format string, args ...any) {
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			args[i] = html.EscapeString(strings.ToValidUTF8(text, "\uFFFD"))
		}
	}
	_, _ = fmt.Fprintf(p.out, format, args...) // Flush reports any error
}

func (p *page) section(heading string, sentences ...string) {
	p.printf("<h2>%s</h2>\n<p>%s</p>\n", heading, strings.Join(sentences, " "))
}

// legend names the colours, unless there is only one.
func (p *page) legend(labels []string) {
	if len(labels) < 2 {
		return
	}
	p.printf(`<ul class="legend">`)
	for i, label := range labels {
		p.printf(`<li><i class="c%d"></i>%s</li>`, i, label)
	}
	p.printf("</ul>\n")
}

// charts lays out a figure for each metric.
func (p *page) charts(metrics []string, draw func(metric int)) {
	p.printf("<div class=\"charts\">\n")
	for i, name := range metrics {
		p.printf("<figure><figcaption>%s</figcaption>\n", name)
		draw(i)
		p.printf("</figure>\n")
	}
	p.printf("</div>\n")
}

// clip shortens text to at most n letters. The result keeps no longer string alive.
func clip(text string, n int) string {
	letters := []rune(text)
	if len(letters) > n {
		letters = append(letters[:n-1], '…')
	}
	return string(letters)
}

func count[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return thousands(strconv.FormatInt(int64(n), 10)) + " " + noun
}

// thousands puts commas in a number that has no exponent.
func thousands(number string) string {
	whole, _, _ := strings.Cut(number, ".")
	for i := len(whole) - 3; i > strings.Count(whole, "-"); i -= 3 {
		number = number[:i] + "," + number[i:]
	}
	return number
}
