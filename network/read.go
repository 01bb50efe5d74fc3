package network

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// maxFileSize is the most bytes that an edge list may have: 2 GiB, or about 130 million edges.
const maxFileSize int64 = 2 << 30

var errTooLarge = fmt.Errorf("it is larger than the limit of %d GiB; leave out some edges, or the columns that are not needed", maxFileSize>>30)

// An EdgeList is the contents of an edge-list file. It is plain data.
type EdgeList struct {
	// Names has each node's id as the file spells it, except that 7.0 becomes 7. Nodes are numbered
	// as they first appear.
	Names []string
	// Edges has an edge for each line, with any loops and repeats.
	Edges []Edge
	// Weights has a weight for each edge, or is nil if the file has none.
	Weights []float64
}

// Read reads an edge list: a line for each edge, with the ids of its ends and an optional weight,
// separated by tabs, commas, semicolons, bars or spaces. Lines that start with # or % are comments.
// A header may name the columns source, target and weight, in any order and among others. An error
// gives the number of the line. Read stops at 2 GiB.
func Read(in io.Reader) (EdgeList, error) { return read(in, "the edge list", maxFileSize) }

// ReadFile reads the edge list in the file at a path, as [Read] does. It refuses a file that is too
// large before reading it.
func ReadFile(path string) (EdgeList, error) {
	file, err := os.Open(path)
	if err != nil {
		return EdgeList{}, fmt.Errorf("network: %w", err)
	}
	defer func() { _ = file.Close() }() // it was only read
	if info, err := file.Stat(); err == nil && info.Size() > maxFileSize {
		return EdgeList{}, fmt.Errorf("network: %s: %w", path, errTooLarge)
	}
	return read(file, path, maxFileSize)
}

func read(in io.Reader, name string, limit int64) (EdgeList, error) {
	limited := &io.LimitedReader{R: in, N: limit + 1}
	p := parser{lines: newLines(limited), numbers: map[string]int32{}}
	err := p.parse()
	switch failure := p.lines.in.Err(); {
	case limited.N == 0:
		err = errTooLarge
	case errors.Is(failure, bufio.ErrTooLong):
		err = fmt.Errorf("line %d is longer than %d MiB; give each edge a line of its own", p.lines.count+1, maxLine>>20)
	case failure != nil:
		err = failure
	}
	if err != nil {
		return EdgeList{}, fmt.Errorf("network: %s: %w", name, err)
	}
	return p.list, nil
}

// A parser gathers the edges of one file. It belongs to one goroutine.
type parser struct {
	layout
	lines   *lines
	list    EdgeList
	numbers map[string]int32

	named    line // the last edge with an id that is no number
	allNamed int
	opening  line // the first edge
	// The first weights with a decimal point, a sure decimal comma, and a comma that may mark thousands.
	point, comma, doubtful line
}

func (p *parser) parse() (err error) {
	var top []line
	for l := range p.lines.all {
		if top = append(top, l); len(top) == sampleLines {
			break
		}
	}
	if p.lines.refusal != nil {
		return p.lines.refusal
	}
	if p.layout, top, err = findLayout(top); err != nil {
		return err
	}
	for _, l := range top {
		if err := p.add(l); err != nil {
			return err
		}
	}
	for l := range p.lines.all {
		if err := p.add(l); err != nil {
			return err
		}
	}
	return cmp.Or(p.lines.refusal, p.doubts())
}

func (p *parser) add(l line) error {
	cells, ok := cut(l.text, p.separator)
	switch {
	case !ok:
		return l.errorf("has a stray quotation mark; put a whole cell between two, on one line")
	case p.header != nil && slices.Equal(cells, p.header): // where files were joined
		return nil
	case len(cells) <= max(p.from, p.to) || cells[p.from] == "" || cells[p.to] == "":
		return l.errorf("lacks an end of its edge; write two ids as on the other lines, or start it with # if it is a comment")
	case len(cells) > p.width || indent(cells) < p.margin:
		return l.errorf("has more columns than line %d; give each line the same, with quotation marks round a cell that holds the separator", p.first)
	case p.weight >= len(cells) || p.weight >= 0 && cells[p.weight] == "":
		return l.errorf("has no weight, unlike line %d; give every edge one, or none", p.first)
	}
	if !isWhole(cells[p.from]) || !isWhole(cells[p.to]) {
		p.named, p.allNamed = l, p.allNamed+1
	}
	if len(p.list.Edges) == 0 {
		p.opening = l
	}
	from, fromErr := p.node(l, cells[p.from])
	to, toErr := p.node(l, cells[p.to])
	p.list.Edges = append(p.list.Edges, Edge{from, to})
	if err := cmp.Or(fromErr, toErr); err != nil || p.weight < 0 {
		return err
	}
	return p.addWeight(l, cells[p.weight])
}

var (
	rounded   = regexp.MustCompile(`^\d[.,]\d+E\+\d\d$`)
	thousands = regexp.MustCompile(`^[-+]?[1-9]\d{0,2},\d{3}$`)
)

func (p *parser) node(l line, id string) (int32, error) {
	if whole, ok := strings.CutSuffix(id, ".0"); ok && isWhole(id) {
		id = whole
	}
	number, known := p.numbers[id]
	switch {
	case known:
		return number, nil
	case !utf8.ValidString(id):
		return 0, l.errorf("is not in UTF-8; save the file in that encoding")
	case rounded.MatchString(id):
		return 0, l.errorf("has an id that a spreadsheet has rounded; export the ids as text")
	case isComment(id) && !strings.Contains(l.text, `"`+id):
		return 0, l.errorf("has an id that starts as a comment does; put all such ids in quotation marks")
	}
	id, number = strings.Clone(id), int32(len(p.list.Names)) // the clone lets go of the line
	p.numbers[id], p.list.Names = number, append(p.list.Names, id)
	return number, nil
}

func parseWeight(cell string) (float64, bool) {
	v, err := strconv.ParseFloat(strings.Replace(strings.Replace(cell, ",", ".", 1), "−", "-", 1), 64)
	return v, err == nil && !math.IsNaN(v) && !math.IsInf(v, 0)
}

func (p *parser) addWeight(l line, cell string) error {
	v, ok := parseWeight(cell)
	switch {
	case !ok:
		return l.errorf("has the weight %.40q; write a finite number, or %s if that column is no weight", cell, nameColumns)
	case strings.Contains(cell, "."):
		p.point = cmp.Or(p.point, l)
	case !strings.Contains(cell, ","):
	case thousands.MatchString(cell):
		p.doubtful = cmp.Or(p.doubtful, l)
	default:
		p.comma = cmp.Or(p.comma, l)
	}
	p.list.Weights = append(p.list.Weights, v)
	return nil
}

// doubts are those that only the whole file shows.
func (p *parser) doubts() error {
	const remedy = "write decimal points, and nothing between thousands"
	switch {
	case len(p.list.Edges) == 0:
		return errNoEdges
	case p.header == nil && p.allNamed == 1 && len(p.list.Edges) > 2:
		return p.named.errorf("is alone in having an id that is no number; correct it, or %s if it is right", nameColumns)
	case p.mayOpenWithHeader():
		return p.opening.errorf("may be a header or an edge, since no other edge has its ids; %s, in its place or above it", nameColumns)
	case p.comma.number > 0 && p.point.number > 0:
		return p.comma.errorf("has a decimal comma, and line %d a point; %s", p.point.number, remedy)
	case p.comma.number == 0 && p.doubtful.number > 0:
		return p.doubtful.errorf("has a weight whose comma may mark decimals or thousands; %s", remedy)
	}
	return nil
}

// mayOpenWithHeader reports whether the first edge among named nodes shares an end with none of the others.
// Only that tells a header with unknown names from an edge.
func (p *parser) mayOpenWithHeader() bool {
	// A number in the third column shows an edge, unless pandas has numbered the columns.
	if p.header != nil || p.allNamed == 0 || p.weight >= 0 && wholeIDs(p.opening, p.separator) < 2 {
		return false
	}
	first, others := p.list.Edges[0], false
	for _, e := range p.list.Edges {
		if e == first { // joined files repeat their header
			continue
		}
		if others = true; min(e.From, e.To) <= first.To { // the first's ends have the lowest numbers
			return false
		}
	}
	return others
}
