package pattern

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

const space = `[\s\p{Zs}]*`

var (
	headerField = regexp.MustCompile(`(?i)^` + space + `(x|y|rule)` + space + `=` + space)
	sizeValue   = regexp.MustCompile(`^[0-9]+` + space + `,?`)
	ruleEnd     = regexp.MustCompile(`(?i),` + space + `([a-z]+` + space + `=|$)`)
	// ruleComment is XLife's "#r 23/3", or a plaintext file's "!Rule: B3/S23".
	ruleComment = regexp.MustCompile(`^\s*(?:#[rR]\s+|[#!]\s*(?i:rule)\s*[:=]\s*)((?i:[bs]?[0-9]*/|b[0-9])\S*)`)
	// errorCell would pass for a comment, and lose a cell of a list.
	errorCell = regexp.MustCompile(`^#(N/A|DIV/0!|VALUE!|REF!|NUM!|NULL!|NAME\?)`)
	conway    = regexp.MustCompile(`^(b3/?s(23|32)|s(23|32)/?b3|(23|32)/3|life|conway('?slife)?|)$`)
)

// header checks the line "x = 3, y = 3, rule = B3/S23". The size places nothing:
// the runs say where the cells are, and files edited by hand get it wrong.
func (r *reader) header() error {
	for at := 0; strings.TrimSpace(r.line[at:]) != ""; {
		field := headerField.FindStringSubmatch(r.line[at:])
		if field == nil {
			at = len(r.line) - len(strings.TrimLeftFunc(r.line[at:], unicode.IsSpace))
			return r.fail(at, fmt.Errorf(`unexpected %.20q; want a header such as "x = 3, y = 3, rule = B3/S23" on a line of its own`, r.line[at:]))
		}
		at += len(field[0])
		value := r.line[at:]
		if !strings.EqualFold(field[1], "rule") {
			if value = sizeValue.FindString(value); value == "" {
				return r.fail(at, fmt.Errorf("want a whole number, 0 or more, for %s", field[1]))
			}
			if strings.EqualFold(field[1], "y") {
				r.height, _ = strconv.Atoi(strings.TrimFunc(value, func(c rune) bool { return !unicode.IsDigit(c) })) // the largest int, if too large
			}
			at += len(value)
			continue
		}
		length := len(value)
		if end := ruleEnd.FindStringIndex(value); end != nil {
			value, length = value[:end[0]], end[0]+1
		}
		if err := checkRule(strings.TrimSpace(value)); err != nil {
			return r.fail(at, err)
		}
		at += length
	}
	return nil
}

// comment checks the rule, if the current line's comment sets one.
func (r *reader) comment() error {
	if bad := errorCell.FindString(r.line); bad != "" {
		return r.fail(0, fmt.Errorf("a spreadsheet's error, %q, stands for a cell; mend or remove the line", bad))
	}
	if at := ruleComment.FindStringSubmatchIndex(r.line); at != nil {
		if err := checkRule(r.line[at[2]:at[3]]); err != nil {
			return r.fail(at[2], err)
		}
	}
	return nil
}

func checkRule(text string) error {
	rule, topology, bounded := strings.Cut(text, ":")
	if !conway.MatchString(strings.ToLower(strings.Join(strings.Fields(rule), ""))) {
		return fmt.Errorf("the rule %.60q is not supported; only Conway's B3/S23 is", text)
	}
	if bounded {
		return fmt.Errorf("the bounded topology %.60q is not supported; remove it to run on the unbounded plane", ":"+topology)
	}
	return nil
}

// runs reads from the current line, if more is set, up to the "!". That may
// be left out, unless the file shows other signs of having been cut short.
func (r *reader) runs(more bool) error {
	count := int64(-1) // none yet; it carries over line ends, which may split a run anywhere
	for ; more; more = r.next() {
		if strings.HasPrefix(strings.TrimSpace(r.line), "#") {
			if err := r.comment(); err != nil {
				return err
			}
			continue
		}
		for i, c := range r.line {
			if unicode.IsSpace(c) {
				continue
			}
			if c >= '0' && c <= '9' {
				count = min(max(count, 0)*10+int64(c-'0'), maxSide+1)
				continue
			}
			if c == '!' && count < 0 {
				return nil
			}
			if err := r.run(int(count), c); err != nil {
				return r.fail(i, err)
			}
			count = -1
		}
	}
	if count >= 0 {
		return r.fail(len(r.line), errors.New("the file ends with a number, so it seems cut short; want b, o or $ after it"))
	}
	if rows := r.y + min(r.x, 1); rows < r.height {
		return r.fail(len(r.line), fmt.Errorf(`the file ends after %d of the header's %d rows, so it seems cut short; if nothing is missing, add a "!"`, rows, r.height))
	}
	return nil
}

// run applies a tag so many times, or once if count is negative.
func (r *reader) run(count int, tag rune) error {
	if count == 0 {
		return errors.New("a run of length 0; give 1 or more")
	}
	switch count = max(count, 1); tag {
	case 'b', 'B', '.':
		return r.put(count, false)
	case 'o', 'O', 'A': // . and A are the first two states in Golly's extended RLE
		return r.put(count, true)
	case '$':
		return r.down(count)
	case '!':
		return errors.New(`a number stands before the "!"; want b, o or $ after it`)
	}
	return fmt.Errorf("unexpected %q; want a number, b, o, $, or ! to end the pattern", tag)
}
