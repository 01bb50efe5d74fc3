package folder

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"math/bits"
	"slices"
)

// A result travels as frames, each a kind u8, a length u32 and so many bytes: any
// number with the agents' file, and then one with the rest, which is
//
//	outcome, error, ticks, digest, the number of metrics and their names, the final row, and the series' rows
//
// A row is a tick, a count, and the values of so many metrics. Numbers are
// varints, a text is its length and its bytes, and a value is its bits with the
// bytes reversed, which makes a count short.
const (
	agentsFrame = 'A'
	finalFrame  = 'R'

	maxSeries = 1 << 30
	maxResult = maxSeries + 1<<26
)

// The outcomes of a run.
const (
	succeeded = iota
	failed
	abandoned // its workers died, so it has no result to disagree with
)

var errMalformed = errors.New("a run's result is malformed")

// A Recorder writes one run's result as the stream that [Folder.Done] reads. It belongs to one goroutine.
type Recorder struct {
	out    io.Writer
	err    error // the first of out
	names  []string
	series []byte
}

// NewRecorder returns a Recorder that writes to out.
func NewRecorder(out io.Writer) *Recorder { return &Recorder{out: out} }

// Write adds to the agents' file.
func (r *Recorder) Write(data []byte) (int, error) {
	for piece := range slices.Chunk(data, 1<<20) {
		r.frame(agentsFrame, piece)
	}
	if r.err != nil {
		return 0, r.err
	}
	return len(data), nil
}

func (r *Recorder) frame(kind byte, data []byte) {
	if r.err == nil {
		head := binary.LittleEndian.AppendUint32([]byte{kind}, uint32(len(data)))
		_, r.err = r.out.Write(append(head, data...))
	}
}

// Sample adds a row to the series.
func (r *Recorder) Sample(tick uint64, metrics map[string]float64) error {
	if len(r.series) > maxSeries {
		return fmt.Errorf("its series takes more than %d MiB; raise -every", maxSeries>>20)
	}
	if len(metrics) > 0 {
		r.series = r.appendRow(r.series, tick, metrics)
	}
	return nil
}

func (r *Recorder) appendRow(data []byte, tick uint64, metrics map[string]float64) []byte {
	known := 0
	for _, name := range r.names {
		if _, ok := metrics[name]; ok {
			known++
		}
	}
	if known < len(metrics) {
		fresh := maps.Clone(metrics)
		for _, name := range r.names {
			delete(fresh, name)
		}
		r.names = append(r.names, slices.Sorted(maps.Keys(fresh))...)
	}
	data = binary.AppendUvarint(binary.AppendUvarint(data, tick), uint64(len(r.names)))
	for _, name := range r.names {
		v, ok := metrics[name]
		if !ok || math.IsNaN(v) { // the bits of a NaN depend on the processor
			v = math.NaN()
		}
		data = binary.AppendUvarint(data, bits.ReverseBytes64(math.Float64bits(v)))
	}
	return data
}

// Succeed ends the stream with a run's final state. Its error is the stream's.
func (r *Recorder) Succeed(ticks, digest uint64, metrics map[string]float64) error {
	return r.end(succeeded, "", ticks, digest, metrics)
}

// Fail ends the stream of a run that failed after so many ticks. Its error is the stream's.
func (r *Recorder) Fail(ticks uint64, reason string) error {
	return r.end(failed, reason, ticks, 0, nil)
}

func (r *Recorder) end(outcome uint64, reason string, ticks, digest uint64, metrics map[string]float64) error {
	final := r.appendRow(nil, ticks, metrics)
	data := appendText(binary.AppendUvarint(nil, outcome), reason)
	for _, n := range []uint64{ticks, digest, uint64(len(r.names))} {
		data = binary.AppendUvarint(data, n)
	}
	for _, name := range r.names {
		data = appendText(data, name)
	}
	r.frame(finalFrame, slices.Concat(data, final, r.series))
	return r.err
}

func appendText(data []byte, text string) []byte {
	return append(binary.AppendUvarint(data, uint64(len(text))), text...)
}

// readStream copies a stream's agents to a writer, and returns the rest as an entry without a key.
func readStream(stream io.Reader, agents io.Writer) (e entry, _ error) {
	in, hash := bufio.NewReaderSize(stream, 512), sha256.New()
	for {
		var head [5]byte
		if _, err := io.ReadFull(in, head[:]); err != nil {
			return e, err
		}
		size := int64(binary.LittleEndian.Uint32(head[1:]))
		switch {
		case head[0] == agentsFrame:
			if _, err := io.CopyN(io.MultiWriter(agents, hash), in, size); err != nil {
				return e, err
			}
			e.agentsSize += size
		case head[0] == finalFrame && size <= maxResult:
			var data bytes.Buffer
			if _, err := data.ReadFrom(io.LimitReader(in, size+1)); err != nil { // as far as the end, where a stream may yet fail
				return e, err
			} else if int64(data.Len()) != size {
				return e, errMalformed
			}
			if e.encoded = data.Bytes(); e.agentsSize > 0 {
				e.agentsHash = string(hash.Sum(nil))
			}
			return e, nil
		default:
			return e, errMalformed
		}
	}
}

// A result is a decoded final frame. It belongs to one goroutine.
type result struct {
	outcome, ticks, digest uint64
	reason                 string
	names                  []string
	rows                   decoder // the final row, and then the series
}

func decodeResult(data []byte) (result, error) {
	d := decoder{data: data}
	r := result{outcome: d.number(), reason: d.text(), ticks: d.number(), digest: d.number()}
	for n := d.number(); n > 0 && !d.broken; n-- {
		r.names = append(r.names, d.text())
	}
	r.rows = d
	values := make([]float64, len(r.names))
	for d.row(values); len(d.data) > 0; {
		d.row(values)
	}
	if d.broken || r.outcome > abandoned {
		return r, errMalformed
	}
	return r, nil
}

// A decoder reads numbers and texts, and gives zeros once it is broken. It belongs to one goroutine.
type decoder struct {
	data   []byte
	broken bool
}

func (d *decoder) fail() { d.data, d.broken = nil, true }

func (d *decoder) number() uint64 {
	v, n := binary.Uvarint(d.data)
	if n <= 0 {
		d.fail()
		return 0
	}
	d.data = d.data[n:]
	return v
}

func (d *decoder) text() (text string) {
	if n := d.number(); n > uint64(len(d.data)) {
		d.fail()
	} else {
		text, d.data = string(d.data[:n]), d.data[n:]
	}
	return text
}

// row fills values, with NaN for the metrics that the run had not yet given.
func (d *decoder) row(values []float64) (tick uint64) {
	tick, n := d.number(), d.number()
	if n > uint64(len(values)) {
		d.fail()
	}
	for i := range values {
		if values[i] = math.NaN(); uint64(i) < n {
			values[i] = math.Float64frombits(bits.ReverseBytes64(d.number()))
		}
	}
	return tick
}
