// Package parquet writes entities' components as a Parquet file, a column at a time.
//
// It builds on parquet-go's format, encoding and compression, and not on its
// Writer. That one needs the schema before the first row, takes values one at a
// time, and would link protobuf and five compressors into every model.
package parquet

import (
	"cmp"
	"errors"
	"io"
	"reflect"
	"slices"
	"unsafe"

	"github.com/shoal-ecs/shoal/entity"
	"github.com/shoal-ecs/shoal/internal/codec"
	"github.com/shoal-ecs/shoal/internal/inventory"
	"github.com/shoal-ecs/shoal/internal/store"
)

// A row group ends at the first multiple of batch rows at which it has groupBytes.
// Both count what is in the file, so neither tables nor the size of a word move the cut.
const (
	batch      = 256
	groupBytes = 16 << 20
)

var errClosed = errors.New("record: the Parquet file is closed; start a new one")

// Writer writes one file. One goroutine at a time may use it.
type Writer struct {
	file
	tick, entity *column
	components   []component
	known        map[*store.Type]bool
	omitted      []string
	now          int64 // the tick of the rows being added
	open         group // whose rows are in the columns' buffers
}

// A component is the columns of one type. It belongs to its Writer.
type component struct {
	typ     *store.Type
	columns []*column
}

// NewWriter returns a Writer that has written nothing yet.
func NewWriter(out io.Writer) *Writer {
	w := &Writer{
		tick:   &column{field: field{scalar: scalars[reflect.Int64]}, name: "tick"},
		entity: &column{field: field{scalar: handle}, name: "entity"},
		known:  map[*store.Type]bool{},
	}
	w.out, w.columns = out, []*column{w.tick, w.entity}
	return w
}

// Write adds a row for each entity. After an error, all calls return it.
func (w *Writer) Write(v inventory.View) error {
	w.adopt(v.Types)
	for _, p := range v.Pieces {
		for from, end := v.NextRun(p.Entities, 0); from < end && w.err == nil; {
			n := min(end-from, batch-w.open.rows%batch)
			w.add(int64(v.Tick), p, from, n)
			if from += n; from == end {
				from, end = v.NextRun(p.Entities, end)
			}
			if w.open.rows%batch == 0 && w.buffered() >= groupBytes {
				w.flush()
			}
		}
	}
	for _, c := range w.columns {
		if c.loss != "" && !c.lossTold {
			w.omitted, c.lossTold = append(w.omitted, c.source+" "+c.loss), true
		}
	}
	return w.err
}

// adopt gives columns to the types that are new, with the rows so far lacking them.
func (w *Writer) adopt(types []*store.Type) {
	var fresh []*store.Type
	for _, t := range types {
		if !w.known[t] {
			w.known[t], fresh = true, append(fresh, t)
		}
	}
	slices.SortStableFunc(fresh, func(a, b *store.Type) int { return compareTypes(a.Go, b.Go) })
	for _, t := range fresh {
		fields, omitted := fieldsOf(t.Go)
		w.omitted = append(w.omitted, omitted...)
		added := component{typ: t}
		for _, f := range fields {
			c := &column{field: f, owner: t.Go}
			for _, g := range w.groups {
				c.addAbsent(g.rows)
				w.writeChunks([]*column{c})
			}
			c.addAbsent(w.open.rows)
			added.columns = append(added.columns, c)
		}
		w.components, w.columns = append(w.components, added), append(w.columns, added.columns...)
	}
}

// compareTypes is an order that does not depend on when types were registered.
func compareTypes(a, b reflect.Type) int {
	return cmp.Or(cmp.Compare(shortName(a), shortName(b)), cmp.Compare(codec.TypeName(a), codec.TypeName(b)))
}

func (w *Writer) add(tick int64, p *store.Piece, from, n int) {
	if w.open.rows == 0 {
		w.open.firstTick, w.open.lastTick = tick, tick
	}
	// A world that is restored goes back in time.
	w.open.firstTick, w.open.lastTick = min(w.open.firstTick, tick), max(w.open.lastTick, tick)
	w.open.rows += n
	w.now = tick
	w.tick.add(span{unsafe.Pointer(&w.now), 0, n}, 0, 0) // one value, n times
	w.entity.add(span{unsafe.Pointer(&p.Entities[from]), unsafe.Sizeof(entity.ID{}), n}, 0, 0)
	for _, component := range w.components {
		base, size := p.Table.Column(component.typ), component.typ.Go.Size()
		for _, c := range component.columns {
			if base.Nil() {
				c.addAbsent(n)
			} else {
				c.add(span{span{base.Pointer(), size, from + n}.at(from), size, n}, 0, 0)
			}
		}
	}
}

func (w *Writer) buffered() (bytes int64) {
	for _, c := range w.columns {
		bytes += int64(len(c.values)) + int64(len(c.definitions)) + int64(len(c.repetitions))
	}
	return bytes
}

func (w *Writer) flush() {
	if w.open.rows > 0 {
		w.writeChunks(w.columns)
		w.groups, w.open = append(w.groups, w.open), group{}
	}
}

// Omitted returns what has been left out so far.
func (w *Writer) Omitted() []string { return slices.Clone(w.omitted) }

// Close writes the remaining rows and the footer. It may be called again.
func (w *Writer) Close() error {
	if errors.Is(w.err, errClosed) {
		return nil
	}
	w.flush()
	slices.SortStableFunc(w.components, func(a, b component) int { return compareTypes(a.typ.Go, b.typ.Go) })
	w.columns = w.columns[:2]
	for _, c := range w.components {
		w.columns = append(w.columns, c.columns...)
	}
	nameColumns(w.columns)
	w.writeFooter()
	err := w.err
	w.err = cmp.Or(err, errClosed)
	return err
}
