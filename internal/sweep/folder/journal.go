package folder

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/shoal-ecs/shoal/internal/atomicfile"
)

// The journal is a record for each finished run:
//
//	length u32, CRC-32C u32 of the body, and the body, of that length:
//	the point's key, replicate u32, the size and SHA-256 of the agents' file, and the result
//
// A record is in the file when append returns, so it outlasts the process. The file is
// synced only once in syncEvery, so a power cut may cost that much work, but no more.
const (
	headSize  = 8
	keySize   = len(pointKey{}) + 4
	syncEvery = time.Second
)

var (
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
	errDamaged = errors.New("a record of its journal is damaged; give the command again, which repeats that run")
)

// An entry is a record's body. It is not changed once made.
type entry struct {
	key
	agentsSize int64 // 0 if the run has no such file
	agentsHash string
	encoded    []byte // the result
}

func (e entry) encode() []byte {
	le := binary.LittleEndian
	data := le.AppendUint32(append(make([]byte, headSize, 128+len(e.encoded)), e.point[:]...), e.replicate)
	data = append(appendText(binary.AppendUvarint(data, uint64(e.agentsSize)), e.agentsHash), e.encoded...)
	le.PutUint32(data, uint32(len(data)-headSize))
	le.PutUint32(data[4:], crc32.Checksum(data[headSize:], castagnoli))
	return data
}

func (e entry) same(other entry) bool {
	return e.agentsHash == other.agentsHash && bytes.Equal(e.encoded, other.encoded)
}

// A cursor reads records, fastest in the file's order. It belongs to one goroutine.
type cursor struct {
	file      io.ReaderAt
	size      int64
	in        *bufio.Reader
	following int64 // where the record after the last one starts
	body      []byte
}

func newCursor(file io.ReaderAt, size int64) *cursor {
	return &cursor{file: file, size: size, in: bufio.NewReader(io.NewSectionReader(file, 0, size))}
}

// read returns an entry that is valid until the next call. The error is
// io.EOF if no whole record starts there, and errDamaged if one fails its checksum.
func (c *cursor) read(at int64) (e entry, _ error) {
	if at != c.following {
		c.in.Reset(io.NewSectionReader(c.file, at, c.size-at))
	}
	var head [headSize]byte
	if c.size-at < headSize {
		return e, io.EOF
	} else if _, err := io.ReadFull(c.in, head[:]); err != nil {
		return e, err
	}
	le := binary.LittleEndian
	size := int64(le.Uint32(head[:]))
	if size < int64(keySize) || size > min(c.size-at-headSize, maxResult+128) {
		return e, io.EOF
	}
	c.body, c.following = slices.Grow(c.body[:0], int(size))[:size], at+headSize+size
	if _, err := io.ReadFull(c.in, c.body); err != nil {
		return e, err
	}
	d := decoder{data: c.body[keySize:]}
	e = entry{key: key{pointKey(c.body), le.Uint32(c.body[keySize-4:])}, agentsSize: int64(d.number()), agentsHash: d.text()}
	if e.encoded = d.data; d.broken || crc32.Checksum(c.body, castagnoli) != le.Uint32(head[4:]) {
		return e, errDamaged
	}
	return e, nil
}

// scan visits a journal's sound records, and returns where the last one ends.
func scan(file *os.File, visit func(e entry, at int64) error) (end int64, _ error) {
	info, err := file.Stat()
	if err != nil {
		return 0, err
	}
	for c := newCursor(file, info.Size()); ; {
		at := c.following
		e, err := c.read(at)
		if err == nil {
			end, err = c.following, visit(e, at)
		} else if errors.Is(err, io.EOF) {
			return end, nil
		}
		if err != nil && !errors.Is(err, errDamaged) {
			return 0, err
		}
	}
}

// A journal is that file, open for adding. Its folder's lock guards the calls, and mu what the timer shares.
type journal struct {
	file *os.File
	size int64

	mu      sync.Mutex
	pending *time.Timer // the next sync, if there is something to sync
	err     error       // after a failed write, which may have left half a record, or a failed sync
}

// openJournal drops what a crash has left of a last record.
func openJournal(path string, visit func(e entry, at int64) error) (*journal, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return nil, err
	}
	size, err := scan(file, visit)
	if err == nil {
		err = file.Truncate(size)
	}
	if err != nil {
		return nil, cmp.Or(err, file.Close())
	}
	return &journal{file: file, size: size}, nil
}

func (j *journal) append(e entry) (at int64, _ error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.err != nil {
		return 0, j.err
	}
	at, record := j.size, e.encode()
	if _, j.err = j.file.WriteAt(record, at); j.err != nil {
		return 0, j.err
	}
	if j.size += int64(len(record)); j.pending == nil {
		j.pending = time.AfterFunc(syncEvery, j.sync)
	}
	return at, nil
}

// sync holds no lock while the disk works, so that no run waits for it.
func (j *journal) sync() {
	j.mu.Lock()
	j.pending = nil
	j.mu.Unlock()
	if err := atomicfile.Sync(j.file); err != nil {
		j.mu.Lock()
		j.err = cmp.Or(j.err, err)
		j.mu.Unlock()
	}
}

// close may be called again.
func (j *journal) close() (err error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if errors.Is(j.err, os.ErrClosed) {
		return nil
	}
	if j.pending != nil {
		j.pending.Stop()
		err = atomicfile.Sync(j.file)
	}
	j.err = os.ErrClosed
	return cmp.Or(err, j.file.Close())
}
