package codec

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
)

// A stream is a run of frames: a length, that many bytes of payload, and a
// checksum. Length and checksum are little-endian uint32s, and a frame of length
// zero is the last. The checksum is the CRC-32C of all lengths and payloads so
// far. It must skip the earlier checksums: a CRC that takes in its own value
// comes to a constant, which would break the chain.
const (
	maxFrame  = 1 << 20  // the longest payload that may be read
	frameSize = 64 << 10 // where payloads are cut, so that each is summed while in cache
)

var (
	castagnoli = crc32.MakeTable(crc32.Castagnoli)

	errTruncated = errors.New("truncated")
	errChecksum  = errors.New("checksum mismatch")
	errMalformed = errors.New("malformed")
	errClosed    = errors.New("the stream is closed")
)

// A frameWriter cuts bytes into frames, on one goroutine. The cuts do not depend
// on how the bytes were handed in.
type frameWriter struct {
	w    io.Writer
	buf  []byte // payload not yet sent; shorter than frameSize between calls
	crc  uint32
	word [4]byte
	err  error // the first; nothing is sent after it
}

func (f *frameWriter) fail(err error) {
	if f.err == nil {
		f.err = err
	}
}

func (f *frameWriter) write(b []byte) {
	for f.err == nil && len(f.buf)+len(b) >= frameSize {
		n := frameSize - len(f.buf)
		if n == frameSize {
			f.frame(b[:n]) // straight from the caller's memory
		} else {
			f.buf = append(f.buf, b[:n]...)
			f.frame(f.buf)
			f.buf = f.buf[:0]
		}
		b = b[n:]
	}
	if f.err == nil {
		f.buf = append(f.buf, b...)
	}
}

func (f *frameWriter) close() error {
	if len(f.buf) > 0 {
		f.frame(f.buf)
	}
	f.frame(nil)
	err := f.err
	f.fail(errClosed)
	return err
}

func (f *frameWriter) frame(payload []byte) {
	binary.LittleEndian.PutUint32(f.word[:], uint32(len(payload)))
	f.crc = crc32.Update(crc32.Update(f.crc, castagnoli, f.word[:]), castagnoli, payload)
	f.send(f.word[:])
	f.send(payload)
	binary.LittleEndian.PutUint32(f.word[:], f.crc)
	f.send(f.word[:])
}

func (f *frameWriter) send(b []byte) {
	if f.err != nil || len(b) == 0 {
		return
	}
	n, err := f.w.Write(b)
	if err == nil && n < len(b) {
		err = io.ErrShortWrite
	}
	if err != nil {
		f.fail(fmt.Errorf("writing: %w", err))
	}
}

// A frameReader joins checked payloads, on one goroutine. It never reads ahead.
type frameReader struct {
	r      io.Reader
	buf    []byte // room for one payload
	unread []byte // the rest of the payload in buf
	closed bool
	frames int // how many have been begun
	crc    uint32
	word   [4]byte
	err    error // the first; nothing is read after it
}

func (f *frameReader) fail(err error) {
	if f.err == nil {
		f.err = err
	}
}

func (f *frameReader) malformed(format string, args ...any) {
	f.fail(fmt.Errorf("%w: %w", errMalformed, fmt.Errorf(format, args...)))
}

// read fills dst. If it reports false, dst may hold unchecked bytes.
func (f *frameReader) read(dst []byte) bool {
	for f.err == nil {
		n := copy(dst, f.unread)
		dst, f.unread = dst[n:], f.unread[n:]
		if len(dst) == 0 {
			return true
		}
		switch size := f.begin(); {
		case size == 0:
			f.finish(nil)
			f.malformed("the stream ends where more data is due")
		case size <= len(dst):
			f.finish(dst[:size]) // straight into the caller's memory
			dst = dst[size:]
		default:
			f.buffer(size)
		}
	}
	return false
}

func (f *frameReader) close() error {
	if f.err == nil && len(f.unread) == 0 && !f.closed {
		f.buffer(f.begin())
	}
	f.closed = true
	if len(f.unread) > 0 {
		f.malformed("there is data where the stream should end")
	}
	return f.err
}

// begin returns the length of the next frame, or zero after an error.
func (f *frameReader) begin() int {
	if f.closed {
		f.fail(errClosed)
	}
	f.frames++
	if !f.receive(f.word[:]) {
		return 0
	}
	f.crc = crc32.Update(f.crc, castagnoli, f.word[:])
	size := binary.LittleEndian.Uint32(f.word[:])
	if size > maxFrame {
		f.malformed("frame %d claims %d bytes, and the limit is %d", f.frames, size, maxFrame)
		return 0
	}
	return int(size)
}

// finish reads and checks the rest of the frame that was begun.
func (f *frameReader) finish(payload []byte) {
	if !f.receive(payload) || !f.receive(f.word[:]) {
		return
	}
	f.crc = crc32.Update(f.crc, castagnoli, payload)
	if f.crc != binary.LittleEndian.Uint32(f.word[:]) {
		f.fail(fmt.Errorf("%w in frame %d", errChecksum, f.frames))
	}
}

// buffer finishes a frame into unread.
func (f *frameReader) buffer(size int) {
	if size > len(f.buf) {
		f.buf = make([]byte, min(max(size, 2*len(f.buf)), maxFrame))
	}
	f.unread = f.buf[:size]
	f.finish(f.unread)
}

func (f *frameReader) receive(b []byte) bool {
	if f.err != nil {
		return false
	}
	_, err := io.ReadFull(f.r, b)
	switch {
	case err == io.EOF || err == io.ErrUnexpectedEOF: //nolint:errorlint // a wrapped one is the reader's own error
		f.fail(fmt.Errorf("%w in frame %d: %w", errTruncated, f.frames, io.ErrUnexpectedEOF))
	case err != nil:
		f.fail(fmt.Errorf("reading: %w", err))
	}
	return err == nil
}
