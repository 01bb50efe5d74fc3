package inspect

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/entity"
	"github.com/shoal-ecs/shoal/internal/inventory"
	"github.com/shoal-ecs/shoal/internal/store"
)

const (
	maxFields  = 200 // of one component or resource
	maxSources = 50  // of one relation
	maxColumns = 12
	// PageSize is the number of rows in a page of the table.
	PageSize = 25
)

// An Entity is what a world holds about a handle. It is immutable.
type Entity struct {
	Handle     shoal.Entity   `json:"handle"`
	Tick       uint64         `json:"tick"`
	Life       inventory.Life `json:"life"`
	Name       string         `json:"name"`
	Components []Value        `json:"components"`
	Links      []Link         `json:"links"`
}

// A Link is an entity's target in a relation, and the first of its sources. It is immutable.
type Link struct {
	Relation string         `json:"relation"`
	Target   shoal.Entity   `json:"target,omitzero"`
	Sources  []shoal.Entity `json:"sources,omitempty"`
	More     bool           `json:"more,omitempty"`
}

// The functions below are for use between ticks, by the one goroutine that has the world.

// Describe returns what w holds about e.
func Describe(w *shoal.World, e shoal.Entity) Entity {
	seen := inventory.Sight(w, e)
	d := Entity{e, w.Tick(), seen.Life, seen.Name, flattenAll(seen.Values, maxFields), []Link{}}
	for _, l := range seen.Links {
		link := Link{Relation: l.Relation.String(), Target: l.Target}
		for source := range l.Sources {
			if link.More = len(link.Sources) == maxSources; link.More {
				break
			}
			link.Sources = append(link.Sources, source)
		}
		if link.Target != (shoal.Entity{}) || link.Sources != nil {
			d.Links = append(d.Links, link)
		}
	}
	return d
}

// Resources returns those of w.
func Resources(w *shoal.World) []Value { return flattenAll(inventory.Resources(w), maxFields) }

func flattenAll(values []reflect.Value, most int) []Value {
	all := []Value{}
	for _, v := range values {
		all = append(all, flatten(v, most))
	}
	slices.SortStableFunc(all, func(a, b Value) int { return cmp.Compare(a.Type, b.Type) })
	return all
}

// A Table is one page of the entities that have a component. It is immutable.
type Table struct {
	// Components counts the entities that have each type.
	Components map[string]int `json:"components"`
	Total      int            `json:"total"`
	Page       int            `json:"page"`
	Pages      int            `json:"pages"`
	Columns    []Column       `json:"columns"`
	Rows       []Row          `json:"rows"`
}

// A Column is a field of a component or, without a Path, all of it. It is a plain value.
type Column struct {
	Type string `json:"type"`
	Path string `json:"path"`
}

// A Row has a cell for each column, which is empty if the entity lacks that field. It is immutable.
type Row struct {
	Handle shoal.Entity `json:"handle"`
	Name   string       `json:"name"`
	Cells  []string     `json:"cells"`
}

// List returns a page, counted from 0, of the entities that have the component, or with ""
// of all. They are in the order of iteration. A page past the end is the last.
func List(w *shoal.World, everything *shoal.Query, component string, page int) (Table, error) {
	t := Table{Components: map[string]int{}, Columns: []Column{}, Rows: []Row{}}
	var handles []shoal.Entity
	err := inventory.Scan(everything, func(view inventory.View) error {
		var chosen []*store.Piece
		for _, p := range view.Pieces {
			has := component == ""
			for _, typ := range p.Table.Archetype.Types {
				t.Components[typ.Go.String()] += len(p.Entities)
				has = has || typ.Go.String() == component
			}
			if has {
				chosen, t.Total = append(chosen, p), t.Total+len(p.Entities)
			}
		}
		t.Pages = max(t.Total-1, 0)/PageSize + 1
		t.Page = min(max(page, 0), t.Pages-1)
		skip := t.Page * PageSize
		for _, p := range chosen {
			rest := p.Entities[min(skip, len(p.Entities)):]
			skip -= len(p.Entities) - len(rest)
			handles = append(handles, rest[:min(len(rest), PageSize-len(handles))]...)
		}
		return nil
	})
	t.fill(w, handles, component)
	return t, err
}

// fill gives the first columns to the chosen component.
func (t *Table) fill(w *shoal.World, handles []shoal.Entity, component string) {
	cells := make([]map[Column]string, len(handles))
	for i, e := range handles {
		seen := inventory.Sight(w, e)
		t.Rows, cells[i] = append(t.Rows, Row{e, seen.Name, []string{}}), map[Column]string{}
		for _, v := range flattenAll(seen.Values, maxColumns) {
			if len(v.Fields) == 0 {
				v.Fields = []Field{{Text: "yes"}}
			}
			for _, f := range v.Fields {
				column := Column{v.Type, f.Path}
				if cells[i][column] = f.Text; !slices.Contains(t.Columns, column) {
					t.Columns = append(t.Columns, column)
				}
			}
		}
	}
	rank := func(c Column) string {
		if c.Type == component {
			return ""
		}
		return c.Type
	}
	slices.SortStableFunc(t.Columns, func(a, b Column) int { return cmp.Compare(rank(a), rank(b)) })
	t.Columns = t.Columns[:min(len(t.Columns), maxColumns)]
	for i := range t.Rows {
		for _, column := range t.Columns {
			t.Rows[i].Cells = append(t.Rows[i].Cells, cells[i][column])
		}
	}
}

// ParseHandle reads a handle as people type or paste it: in either case, with spaces
// round it, or as the number that agents' data holds.
func ParseHandle(text string) (e shoal.Entity, err error) {
	clean := strings.ToUpper(strings.TrimSpace(text))
	bits, err := strconv.ParseUint(clean, 10, 64)
	if e = entity.FromBits(bits); err != nil {
		err = e.UnmarshalText([]byte(clean))
	}
	if err != nil || e.Generation() == 0 {
		return e, fmt.Errorf("%q is not an entity's handle; write one like E-0000002a:00001, or its number from the column entity of -agents", text)
	}
	return e, nil
}
