package record

import (
	"io"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/internal/inventory"
	"github.com/shoal-ecs/shoal/internal/parquet"
)

// Parquet writes a row for each entity of a query at each recorded tick. The
// columns are tick, entity, and one for each field of a component, such as
// Position_X. A tag is a boolean, and a component that an entity lacks is null.
//
// The bytes are the same on every processor and any number of workers. One
// goroutine at a time may use it.
type Parquet struct {
	query *shoal.Query
	file  *parquet.Writer
}

// NewParquet returns a Parquet that records q's entities to w, with the components that q asks for,
// [shoal.Optional] ones included. A query that asks for none, such as World.Query(), records all
// the world's components, even those registered in a later tick.
func NewParquet(w io.Writer, q *shoal.Query) *Parquet { return &Parquet{q, parquet.NewWriter(w)} }

// Write adds the rows of the world's current tick. Call it between ticks. Rows are buffered until
// there are about 16 MB of them.
func (p *Parquet) Write() error { return inventory.Scan(p.query, p.file.Write) }

// Omitted returns a sentence for each thing that Write has left out so far, such as a field that is
// a map. Show them to the user. Later calls only add to the list.
func (p *Parquet) Omitted() []string { return p.file.Omitted() }

// Close completes the file, which cannot be read until then. It does not close the writer.
func (p *Parquet) Close() error { return p.file.Close() }
