package network

import (
	"errors"
	"regexp"
	"slices"
	"strings"
)

const (
	// sampleLines is how many lines at the top of a file decide its layout.
	sampleLines = 50
	separators  = "\t;,| "
	nameColumns = "name the columns source and target in a header"
)

var errNoEdges = errors.New("it has no edges; write two ids on each line, in quotation marks if they start with # or %")

// The names of columns, once they are in lower case and have only letters and digits.
var (
	fromName   = regexp.MustCompile(`^((source|src|from)(node)?(id|name)?|(node|vertex|id|v)1|nodea)$`)
	toName     = regexp.MustCompile(`^((target|dst|dest|destination|to)(node)?(id|name)?|(node|vertex|id|v)2|nodeb)$`)
	weightName = regexp.MustCompile(`^(edge)?weights?$`)
	// serialName is a kind of name that both columns and nodes are given.
	serialName = regexp.MustCompile(`^((node|vertex|id|v)\d+|node[a-z])$`)
	decoration = regexp.MustCompile(`\(.*\)|[^\pL\pN]`)
)

// A layout says where a file has what. It is plain data.
type layout struct {
	separator        rune
	from, to, weight int      // columns; weight is -1 without one
	margin, width    int      // a line has no cell outside these columns
	first            int      // the number of the line that showed this
	header           []string // nil without one
}

func column(header []string, name *regexp.Regexp) int {
	return slices.IndexFunc(header, func(cell string) bool {
		return name.MatchString(decoration.ReplaceAllString(strings.ToLower(cell), ""))
	})
}

// findLayout also returns the lines of top that follow any titles and header.
func findLayout(top []line) (layout, []line, error) {
	if len(top) == 0 {
		return layout{}, nil, errNoEdges
	}
	for i, l := range top {
		for _, separator := range separators {
			cells, _ := cut(l.text, separator)
			from, to := column(cells, fromName), column(cells, toName)
			if from < 0 || to < 0 || separator == ' ' && isProse(cells, top[i+1:]) {
				continue
			}
			if hasSerialIDs(top[:i], separator, cells, from, to) {
				continue
			}
			if hasSerialIDs(top[i+1:], separator, cells, from, to) {
				return layout{}, nil, l.errorf("may be a header or an edge; %s, in its place or above it", nameColumns)
			}
			// What is as wide as the header, and has a number for an id, is more likely an edge than a title.
			for _, above := range top[:i] {
				if row, _ := cut(above.text, separator); len(row) == len(cells) && isWhole(row[from]) && isWhole(row[to]) {
					return layout{}, nil, l.errorf("is a header below the edge of line %d; move it to the top", above.number)
				}
			}
			if column(cells[from+1:], fromName) >= 0 || column(cells[to+1:], toName) >= 0 {
				return layout{}, nil, l.errorf("has two columns that may hold the same end; rename the one that does not")
			}
			return layout{separator, from, to, column(cells, weightName), 0, len(cells), l.number, cells}, top[i+1:], nil
		}
	}
	return guessLayout(top)
}

// hasSerialIDs reports whether a header such as "node1,node2" looks just like an edge of these lines.
func hasSerialIDs(others []line, separator rune, header []string, from, to int) bool {
	serial := func(row []string) bool {
		return len(row) > max(from, to) && column(row[from:from+1], serialName) == 0 && column(row[to:to+1], serialName) == 0
	}
	return serial(header) && slices.ContainsFunc(others, func(l line) bool {
		row, _ := cut(l.text, separator)
		return serial(row) && !slices.Equal(row, header)
	})
}

// isProse tells a title such as "Flights from Oslo to Rome" from a header with spaces between its names.
func isProse(words []string, below []line) bool {
	if len(below) == 0 {
		return false
	}
	row, _ := cut(below[len(below)-1].text, ' ')
	return len(words) > 3 && len(row) != len(words) || slices.ContainsFunc(words, func(word string) bool { return strings.ContainsAny(word, ",;|") })
}

// guessSeparator returns the first that cuts most lines, or white space if that leaves numbers for ids.
func guessSeparator(top []line) rune {
	most := func(holds func(l line) bool) bool {
		return 2*len(slices.DeleteFunc(slices.Clone(top), holds)) <= len(top)
	}
	if most(func(l line) bool { return wholeIDs(l, ' ') == 2 }) {
		return ' '
	}
	for _, separator := range separators {
		if most(func(l line) bool {
			cells, _ := cut(l.text, separator)
			return len(cells)-indent(cells) >= 2
		}) {
			return separator
		}
	}
	return ' '
}

// wholeIDs counts the whole numbers among a line's first two cells.
func wholeIDs(l line, separator rune) (n int) {
	cells, _ := cut(l.text, separator)
	cells = cells[indent(cells):]
	for _, cell := range cells[:min(len(cells), 2)] {
		if isWhole(cell) {
			n++
		}
	}
	return n
}

// guessLayout is for a file that does not name its ends' columns in a known way. Its top lines are
// titles or a header only if they have words where all below have numbers, or name the weights.
func guessLayout(top []line) (layout, []line, error) {
	separator := guessSeparator(top)
	start := slices.IndexFunc(top, func(l line) bool { return wholeIDs(l, separator) > 0 })
	if start < 0 || slices.ContainsFunc(top[start:], func(l line) bool { return wholeIDs(l, separator) < 2 }) {
		start = 0
		if cells, _ := cut(top[0].text, separator); column(cells, weightName) == indent(cells)+2 && len(top) > 1 {
			start = 1
		}
	}
	row, _ := cut(top[start].text, separator)
	at := indent(row)
	found := layout{separator, at, at + 1, -1, at, len(row), top[start].number, nil}
	if len(row) > at+2 {
		found.weight = at + 2
	}
	if named := column(row, weightName); named >= 0 && named < at+2 {
		return layout{}, nil, top[start].errorf("names the weights where an end should be; %s", nameColumns)
	}
	if start > 0 && found.weight >= 0 {
		above := top[start-1]
		if header, _ := cut(above.text, separator); len(header) == len(row) && column(header, weightName) != found.weight {
			return layout{}, nil, above.errorf("does not say which columns hold the ends; %s, and any weights weight", nameColumns)
		}
	}
	// A fourth column may be the rest of a weight with a decimal comma, or of a name with a space.
	if len(row) > at+3 && (separator != ' ' || wholeIDs(top[start], ' ') < 2) {
		return layout{}, nil, top[start].errorf("has more than two ids and a weight; %s, or start it with # if it is a title", nameColumns)
	}
	return found, top[start:], nil
}
