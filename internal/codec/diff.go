package codec

import (
	"fmt"
	"slices"
	"strings"
)

// A saved layout comes from a file, so these bound both the work and the message.
const (
	maxDiffs     = 3
	maxDiffDepth = 16
	maxQuote     = 80
)

// LayoutDiff says briefly how two results of [Codec.Layout] differ, as in
// "field Pos.X was float32 and is now float64". It returns "" only if they are
// equal, and accepts any strings.
func LayoutDiff(saved, now string) string { return diffAt("", saved, now) }

func diffAt(path, saved, now string) string {
	diffs := diffLayouts(path, saved, now, 0)
	if extra := len(diffs) - maxDiffs; extra > 0 {
		diffs = append(diffs[:maxDiffs], fmt.Sprintf("and %d more", extra))
	}
	return strings.Join(diffs, "; ")
}

func diffLayouts(path, saved, now string, depth int) []string {
	if saved == now {
		return nil
	}
	if depth < maxDiffDepth {
		if head := containerHead(now); head != "" && strings.HasPrefix(saved, head) {
			return diffLayouts(path+"[]", saved[len(head):], now[len(head):], depth+1)
		}
		if diffs := diffFields(path, saved, now, depth); len(diffs) > 0 {
			return diffs
		}
	}
	return []string{fmt.Sprintf("%s was %s and is now %s", partName(path), clip(saved), clip(now))}
}

// diffFields returns nil unless both layouts are structs.
func diffFields(path, saved, now string, depth int) (diffs []string) {
	oldNames, oldTypes := splitFields(saved)
	newNames, newTypes := splitFields(now)
	if oldTypes == nil || newTypes == nil {
		return nil
	}
	for _, name := range oldNames {
		if _, ok := newTypes[name]; !ok {
			diffs = append(diffs, partName(path+"."+name)+" was removed")
		}
	}
	for _, name := range newNames {
		if old, ok := oldTypes[name]; ok {
			diffs = append(diffs, diffLayouts(path+"."+name, old, newTypes[name], depth+1)...)
		} else {
			diffs = append(diffs, partName(path+"."+name)+" was added")
		}
	}
	if len(diffs) == 0 && !slices.Equal(oldNames, newNames) {
		diffs = append(diffs, fmt.Sprintf("%s had its fields in the order %s and now has %s",
			partName(path), clip(strings.Join(oldNames, ", ")), clip(strings.Join(newNames, ", "))))
	}
	return diffs
}

// containerHead returns what precedes the element of an array, slice or map.
func containerHead(layout string) string {
	if !strings.HasPrefix(layout, "[") && !strings.HasPrefix(layout, "map[") {
		return ""
	}
	open := strings.IndexByte(layout, '[') + 1
	return layout[:min(open+indexOutside(layout[open:], ']')+1, len(layout))]
}

// splitFields returns a struct's field names and their layouts, or a nil map.
func splitFields(layout string) (names []string, types map[string]string) {
	body, opened := strings.CutPrefix(layout, "struct{")
	body, closed := strings.CutSuffix(body, "}")
	if !opened || !closed {
		return nil, nil
	}
	types = map[string]string{}
	for body != "" {
		end := indexOutside(body, ';')
		name, typ, _ := strings.Cut(body[:end], " ")
		names, types[name] = append(names, name), typ
		body = strings.TrimLeft(body[end:], "; ")
	}
	return names, types
}

// indexOutside returns the index of the first c outside all brackets, or len(s).
func indexOutside(s string, c byte) int {
	depth := 0
	for i := range len(s) {
		switch {
		case s[i] == c && depth == 0:
			return i
		case s[i] == '[' || s[i] == '{':
			depth++
		case s[i] == ']' || s[i] == '}':
			depth--
		}
	}
	return len(s)
}

func partName(path string) string {
	if !strings.Contains(path, ".") {
		return "the value" + path
	}
	return "field " + clip(strings.TrimPrefix(path, "."))
}

func clip(s string) string {
	if len(s) > maxQuote {
		s = s[:maxQuote] + "…"
	}
	return strings.ToValidUTF8(s, "")
}
