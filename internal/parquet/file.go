package parquet

import (
	"cmp"
	"encoding/binary"
	"io"
	"math"
	"runtime"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"golang.org/x/sync/errgroup"
)

const (
	magic = "PAR1"
	// createdBy numbers the layout and not the build, which must not show in the bytes.
	createdBy = "shoal version 1.0.0"
)

// A file lays out column chunks and the footer that finds them. A row group's chunks
// need not lie together, so a column can be added to groups that are already written.
// It belongs to its Writer.
type file struct {
	out     io.Writer
	size    int64
	err     error     // the first
	columns []*column // the first is the tick
	groups  []group
}

// A group describes a row group. It is a plain value.
type group struct {
	rows                int
	firstTick, lastTick int64
}

func (f *file) write(data []byte) {
	if f.err == nil {
		_, f.err = f.out.Write(data)
		f.size += int64(len(data))
	}
}

func (f *file) begin() {
	if f.size == 0 {
		f.write([]byte(magic))
	}
}

// writeChunks empties the columns' buffers into the file, compressing them side by side.
func (f *file) writeChunks(columns []*column) {
	var all errgroup.Group
	all.SetLimit(runtime.GOMAXPROCS(0))
	for _, c := range columns {
		all.Go(c.seal)
	}
	f.err = cmp.Or(f.err, all.Wait())
	f.begin()
	for _, c := range columns {
		c.chunks[len(c.chunks)-1].offset = f.size
		f.write(c.header)
		f.write(c.compressed)
	}
}

func (f *file) writeFooter() {
	if f.err != nil {
		return
	}
	footer := format.FileMetaData{
		Version: 1, CreatedBy: createdBy,
		Schema: []format.SchemaElement{{Name: "agents", NumChildren: thrift.New(int32(len(f.columns)))}},
	}
	for _, c := range f.columns {
		footer.Schema = append(footer.Schema, c.schema()...)
		footer.ColumnOrders = append(footer.ColumnOrders, format.ColumnOrder{Value: &format.TypeDefinedOrder{}})
	}
	for i, g := range f.groups {
		footer.NumRows += int64(g.rows)
		footer.RowGroups = append(footer.RowGroups, f.describe(i))
	}
	data, err := thrift.Marshal(&thrift.CompactProtocol{}, &footer)
	f.err = err
	f.begin()
	f.write(append(binary.LittleEndian.AppendUint32(data, uint32(len(data))), magic...))
}

func (f *file) describe(number int) format.RowGroup {
	g := f.groups[number]
	rows := format.RowGroup{NumRows: int64(g.rows), Ordinal: int16(min(number, math.MaxInt16))}
	for _, c := range f.columns {
		chunk, path := c.chunks[number], []string{c.name}
		for range c.lists {
			path = append(path, "list", "element")
		}
		rows.TotalByteSize += chunk.plainSize
		rows.Columns = append(rows.Columns, format.ColumnChunk{MetaData: format.ColumnMetaData{
			Type: c.scalar.physical, Encoding: []format.Encoding{format.Plain, format.RLE}, PathInSchema: path,
			Codec: compressor.CompressionCodec(), NumValues: chunk.levels, DataPageOffset: chunk.offset,
			TotalUncompressedSize: chunk.plainSize, TotalCompressedSize: chunk.size,
			Statistics: format.Statistics{NullCount: chunk.nulls},
		}})
	}
	// With these, a reader that wants some ticks skips the other groups.
	ticks := &rows.Columns[0].MetaData.Statistics
	ticks.MinValue = binary.LittleEndian.AppendUint64(nil, uint64(g.firstTick))
	ticks.MaxValue = binary.LittleEndian.AppendUint64(nil, uint64(g.lastTick))
	return rows
}

func (c *column) schema() (elements []format.SchemaElement) {
	name, optional, one := c.name, thrift.New(format.Optional), thrift.New[int32](1)
	for range c.lists {
		elements = append(elements,
			format.SchemaElement{
				Name: name, RepetitionType: optional, NumChildren: one,
				ConvertedType: thrift.New(deprecated.List), LogicalType: format.LogicalType{Value: &format.ListType{}},
			},
			format.SchemaElement{Name: "list", RepetitionType: thrift.New(format.Repeated), NumChildren: one})
		name = "element"
	}
	leaf := format.SchemaElement{Name: name, RepetitionType: optional, Type: thrift.New(c.scalar.physical)}
	if c.scalar.logical != nil {
		leaf.LogicalType.Value, leaf.ConvertedType = c.scalar.logical, thrift.New(c.scalar.converted)
	}
	return append(elements, leaf)
}
