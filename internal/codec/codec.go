// Package codec compiles a Go type into a small tree, and walks values of that
// type along it. The walks go through unsafe.Pointer, so they reach unexported
// fields and need no reflection for plain data.
//
// Every walk leaves out padding, blank fields, and transient fields: those
// tagged `shoal:"-"`.
package codec

import (
	"reflect"
	"sync"

	"github.com/shoal-ecs/shoal/internal/hash"
)

// A Codec walks values of one type. Its behaviour is fixed by Compile, and it is
// safe for concurrent use. Nobody may write to a value while it is being walked.
type Codec struct {
	root     *node
	nameHash uint64 // identifies the type when an interface holds it
	opaque   *node  // the first part of the type that has no portable value, or nil
	opaqueAt string // the path to opaque

	unstorable         error // what Storable returns
	sure, callsMethods bool

	// dynamic caches a *Codec for each reflect.Type met inside an interface,
	// since Compile cannot know those. It guards itself.
	dynamic sync.Map
}

// Compile returns the Codec for t. It accepts every type, recursive ones too;
// a walk that cannot handle the type says so when it is called.
func Compile(t reflect.Type) *Codec {
	c := &Codec{root: buildTree(t), nameHash: hash.String(0, TypeName(t))}
	c.opaque, c.opaqueAt = c.root.find(map[*node]bool{}, kindOpaque)
	c.unstorable = c.checkStorable()
	c.callsMethods = c.root.holds(func(n *node) bool { return n.marshals && !n.isTime || n.kind == kindInterface })
	c.sure = c.unstorable == nil && !c.callsMethods && !c.root.holds(func(n *node) bool { return n.recursive || n.kind == kindMap })
	return c
}

// CallsMethods reports whether a walk may call a marshalling method of the user's.
func (c *Codec) CallsMethods() bool { return c.callsMethods }

// TypeName returns a name for t that is the same in every process: the full
// package path and name of a named type, and t.String() for any other.
func TypeName(t reflect.Type) string {
	if pkg := t.PkgPath(); pkg != "" {
		return pkg + "." + t.Name()
	}
	return t.String()
}

// codecFor returns the Codec for a type met inside an interface.
func (c *Codec) codecFor(t reflect.Type) *Codec {
	found, ok := c.dynamic.Load(t)
	if !ok {
		found, _ = c.dynamic.LoadOrStore(t, Compile(t))
	}
	return found.(*Codec)
}
