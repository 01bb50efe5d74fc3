package cluster

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"os"

	"github.com/nats-io/nats.go/jetstream"
)

// partSize bounds one object. The object store sends a whole object without waiting
// for the server's disk, and reads it under one deadline, which suits no large file.
const partSize = 2 << 20

// A blob is data of any size in a sweep's object store. It is an immutable value.
type blob struct {
	Name string
	Size int64
}

func (b blob) part(offset int64) string { return fmt.Sprint(b.Name, "-", offset/partSize) }

// inlineLimit is the most data that one message carries, with room for its encoding.
func (l *link) inlineLimit() int { return int(min(l.conn.MaxPayload()/2, 256<<10)) }

func (l *link) upload(ctx context.Context, c channel, data io.ReaderAt, size int64) (blob, error) {
	b := blob{rand.Text(), size}
	store, err := l.js.ObjectStore(ctx, c.bucket())
	for at := int64(0); at < size && err == nil; at += partSize {
		meta := jetstream.ObjectMeta{Name: b.part(at), Opts: &jetstream.ObjectMetaOptions{ChunkSize: uint32(l.inlineLimit())}}
		limited, cancel := context.WithTimeout(ctx, 2*l.lease)
		_, err = store.Put(limited, meta, io.NewSectionReader(data, at, partSize))
		cancel()
	}
	return b, err
}

// download relies on the object store to check each part's SHA-256.
func (l *link) download(ctx context.Context, c channel, b blob, out io.Writer) error {
	store, err := l.js.ObjectStore(ctx, c.bucket())
	for at := int64(0); at < b.Size && err == nil; at += partSize {
		var part []byte
		limited, cancel := context.WithTimeout(ctx, 2*l.lease)
		part, err = store.GetBytes(limited, b.part(at))
		cancel()
		if err == nil {
			_, err = out.Write(part)
		}
	}
	return err
}

// discard frees the server's disk early. What it misses goes with the bucket.
func (l *link) discard(ctx context.Context, c channel, b blob) {
	store, err := l.js.ObjectStore(ctx, c.bucket())
	for at := int64(0); at < b.Size && err == nil; at += partSize {
		err = store.Delete(ctx, b.part(at))
	}
}

// A spool holds a result: in memory up to a limit, and beyond that in a file.
// It belongs to one goroutine.
type spool struct {
	dir    string
	limit  int
	memory bytes.Buffer
	file   *os.File
	size   int64
}

func (s *spool) Write(p []byte) (n int, err error) {
	s.size += int64(len(p))
	if s.size <= int64(s.limit) {
		return s.memory.Write(p)
	}
	if s.file == nil {
		if s.file, err = os.CreateTemp(s.dir, "shoal-result-"); err != nil {
			return 0, err
		}
		_ = os.Remove(s.file.Name()) // where an open file can be removed, a kill leaves nothing
		if _, err := s.memory.WriteTo(s.file); err != nil {
			return 0, err
		}
	}
	return s.file.Write(p)
}

func (s *spool) reader() io.Reader {
	if s.file == nil {
		return &s.memory
	}
	return io.NewSectionReader(s.file, 0, s.size)
}

func (s *spool) close() {
	if s.file != nil {
		_ = s.file.Close()
		_ = os.Remove(s.file.Name())
	}
}
