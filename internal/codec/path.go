package codec

import (
	"fmt"
	"slices"
	"strings"
)

// maxPath bounds the path in a message: one through a linked list has no limit.
const maxPath = 200

// find returns the first node under n that is of one of the kinds, and the
// path to it, or nil. It looks at types alone, so that a model fails at once
// and not on the tick when some slice first gains an element.
func (n *node) find(seen map[*node]bool, kinds ...kind) (*node, string) {
	if n.marshals || seen[n] {
		return nil, ""
	}
	seen[n] = true
	if slices.Contains(kinds, n.kind) {
		return n, ""
	}
	for _, f := range n.fields {
		if found, path := f.find(seen, kinds...); found != nil {
			return found, f.step + path
		}
	}
	if n.elem != nil {
		if found, path := n.elem.find(seen, kinds...); found != nil {
			return found, n.elemStep() + path
		}
	}
	return nil, ""
}

// holds reports whether n or a node under it passes the test. It does not look into a type that marshals itself.
func (n *node) holds(test func(*node) bool) bool {
	seen := map[*node]bool{}
	var visit func(*node) bool
	visit = func(n *node) bool {
		if n == nil || seen[n] {
			return false
		}
		seen[n] = true
		return test(n) || !n.marshals && (visit(n.elem) || slices.ContainsFunc(n.fields, func(f field) bool { return visit(f.node) }))
	}
	return visit(n)
}

// elemStep returns what going from n to n.elem adds to a path.
func (n *node) elemStep() string {
	if n.kind == kindArray || n.kind == kindSlice {
		return "[]"
	}
	return ""
}

// pathTo returns the path to the target that lies offset bytes into a value of
// n. Recovering it after a failure spares the walks from tracking it.
func (n *node) pathTo(target *node, offset uintptr) (string, bool) {
	if n == target {
		return "", offset == 0
	}
	if n.kind == kindArray {
		path, ok := n.elem.pathTo(target, offset%max(n.elem.size, 1))
		return "[]" + path, ok
	}
	for _, f := range n.fields {
		if offset >= f.offset && offset-f.offset < max(f.size, 1) {
			if path, ok := f.pathTo(target, offset-f.offset); ok {
				return f.step + path, true
			}
		}
	}
	return "", false
}

// errorAt returns an error that says what is wrong with the part of c's type at
// path, and how to leave that part out.
func (c *Codec) errorAt(path string, problem error) error {
	inField := strings.Contains(path, ".")
	if len(path) > maxPath {
		path = strings.ToValidUTF8(path[:maxPath/2]+"…"+path[len(path)-maxPath/2:], "")
	}
	if !inField {
		return fmt.Errorf(`%v: value%s %w; keep it in a struct field tagged shoal:"-" to leave it out`,
			c.root.typ, path, problem)
	}
	return fmt.Errorf(`%v: field %s %w; tag the field shoal:"-" to leave it out`,
		c.root.typ, strings.TrimPrefix(path, "."), problem)
}
