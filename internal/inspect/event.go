package inspect

import (
	"fmt"
	"strconv"
	"strings"
)

// An Event is one thing that happened to an entity. It is immutable.
type Event struct {
	// Tick is the number of ticks that were complete, so the effect shows at Tick+1.
	Tick uint64 `json:"tick"`
	// Substep is counted from 0, and is nil outside a Repeat.
	Substep *int `json:"substep,omitempty"`
	// System did it. If no system did it directly, Cause says what did.
	System string `json:"system,omitempty"`
	Cause  string `json:"cause,omitempty"`
	// What is present, spawned, changed, added, removed, renamed, relinked or despawned.
	What    string   `json:"what"`
	Changes []Change `json:"changes"`
	// More says that there are further changes.
	More bool `json:"more,omitempty"`
}

// A Change is a field before and after an event. A side is nil if the field did not exist. It is immutable.
type Change struct {
	// Type is the component's or the relation's, or "name".
	Type   string `json:"type"`
	Path   string `json:"path"`
	Before *Field `json:"before,omitempty"`
	After  *Field `json:"after,omitempty"`
}

const maxChanges = 64

func (e *Event) add(c Change) {
	if e.More = len(e.Changes) == maxChanges; !e.More {
		e.Changes = append(e.Changes, c)
	}
}

// compare adds the fields that differ. A side is nil if the entity lacked the component.
func (e *Event) compare(before, after *Value) {
	if before == nil || after == nil {
		e.addWhole(before, after)
		return
	}
	old := map[string]*Field{}
	for _, f := range before.Fields {
		old[f.Path] = &f
	}
	for _, f := range after.Fields {
		if was := old[f.Path]; was == nil && !before.More || was != nil && was.Text != f.Text {
			e.add(Change{after.Type, f.Path, was, &f})
		}
		delete(old, f.Path)
	}
	for _, f := range before.Fields {
		if old[f.Path] != nil && !after.More {
			e.add(Change{after.Type, f.Path, &f, nil})
		}
	}
}

func (e *Event) addWhole(before, after *Value) {
	whole := before
	if whole == nil {
		whole = after
	}
	if len(whole.Fields) == 0 {
		e.add(Change{Type: whole.Type})
	}
	for _, f := range whole.Fields {
		if before != nil {
			e.add(Change{whole.Type, f.Path, &f, nil})
		} else {
			e.add(Change{whole.Type, f.Path, nil, &f})
		}
	}
}

// String returns the event on one line.
func (e Event) String() string {
	text := fmt.Sprint("tick ", e.Tick)
	if e.Substep != nil {
		text += fmt.Sprint(", sub-step ", *e.Substep)
	}
	if text += ": " + e.What; e.System != "" {
		text += " by " + strconv.Quote(e.System)
	} else if e.Cause != "" {
		text += " by " + e.Cause
	}
	var changes []string
	for _, c := range e.Changes {
		change := c.Type
		if c.Path != "" && c.Path[0] != '[' {
			change += "."
		}
		switch change += c.Path; {
		case c.Before != nil && c.After != nil:
			change += " " + c.Before.Text + " -> " + c.After.Text
		case c.Before != nil:
			change += " was " + c.Before.Text
		case c.After != nil:
			change += " = " + c.After.Text
		}
		changes = append(changes, change)
	}
	if e.More {
		changes = append(changes, "…")
	}
	if len(changes) > 0 {
		text += ": " + strings.Join(changes, ", ")
	}
	return text
}
