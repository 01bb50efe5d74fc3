package design

import (
	"fmt"
	"regexp"
	"strings"
)

var (
	// eitherWay is a number whose mark may be a decimal one or stand between thousands.
	eitherWay = regexp.MustCompile(`^[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}$`)
	spaced    = regexp.MustCompile(`^[-+]?[1-9][0-9]{0,2}(\p{Zs}[0-9]{3})+([.,][0-9]*)?$`)
	// inThousands has, for each decimal mark, the numbers that are grouped by the other.
	inThousands = map[string]*regexp.Regexp{
		".": regexp.MustCompile(`^[-+]?[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]*)?$`),
		",": regexp.MustCompile(`^[-+]?[1-9][0-9]{0,2}(\.[0-9]{3})+(,[0-9]*)?$`),
	}
)

// decimalMark returns the mark that the table's numbers prove, or "".
func (t *table) decimalMark() (mark string) {
	for i, p := range t.columns {
		if p == nil || !p.Kind.numeric() {
			continue
		}
		for _, cell := range t.axes[i].Values {
			last := strings.LastIndexAny(cell, ".,")
			if last < 0 || eitherWay.MatchString(cell) || strings.Count(cell, cell[last:last+1]) > 1 {
				continue
			}
			if mark != "" && mark != cell[last:last+1] {
				return ""
			}
			mark = cell[last : last+1]
		}
	}
	if mark == "" && (t.in.Comma != ';' || len(t.columns) == 1) {
		return usualPoint
	}
	return mark
}

// usualPoint stands for a table that proves no mark, and gives no reason to doubt a point.
const usualPoint = "usual"

// read returns the value of a cell, in a table with this decimal mark.
func (p Param) read(cell, mark string) (string, error) {
	switch grouped := inThousands[mark]; {
	case p.Kind == Bool:
		cell = strings.ToLower(cell)
	case p.Kind == Text:
	case spaced.MatchString(cell):
		cell = strings.Join(strings.Fields(cell), "")
	case grouped != nil && grouped.MatchString(cell):
		cell = strings.Map(func(r rune) rune {
			if (r == '.' || r == ',') && string(r) != mark {
				return -1
			}
			return r
		}, cell)
	case grouped == nil && eitherWay.MatchString(cell) && (mark != usualPoint || strings.Contains(cell, ",")):
		return "", fmt.Errorf("%s has the value %s, whose mark may be a decimal one or stand between thousands; "+
			"write it without that mark, or with a fourth decimal", p.Name, cell)
	}
	if pointed := strings.Replace(cell, ",", ".", 1); p.Kind.numeric() && decimal.MatchString(pointed) {
		cell = pointed
	}
	return p.Check(cell)
}
