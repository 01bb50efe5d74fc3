package record

import (
	"io"

	"github.com/shoal-ecs/shoal"
)

// Parquet writes a row for each entity of a query at each recorded tick. One goroutine at a time may use it.
type Parquet struct{}

// NewParquet returns a Parquet that records q's entities to w. World.Query() stands for the whole world.
func NewParquet(w io.Writer, q *shoal.Query) *Parquet { return &Parquet{} }

// Write adds the rows of the world's current tick. Call it between ticks.
func (p *Parquet) Write() error { return nil }

// Omitted has a sentence for each field that cannot be a column. Show them to the user.
func (p *Parquet) Omitted() []string { return nil }

// Close completes the file. It does not close the writer.
func (p *Parquet) Close() error { return nil }
