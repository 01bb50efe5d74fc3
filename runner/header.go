package runner

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"strings"
)

// A checkpoint is a header and then a snapshot of the world. The header is
//
//	magic, version u32, length u32, body, CRC-32C u32 of all that precedes it
//
// and its body, of that length, is
//
//	seed u64, tick u64, stopped u8, model, size, and each parameter's name and value
//
// Numbers are little-endian, and a text is its length as a u32 and then its bytes.
// A change needs a new version and a way to read the old ones.
const (
	headerMagic   = "\x89SHRUN\r\n"
	headerVersion = 1
	prefixSize    = len(headerMagic) + 4 + 4
	numbersSize   = 8 + 8 + 1
	maxBodySize   = 1 << 20

	snapshotMagic = "\x89SHOAL\r\n" // how the output of World.Save starts
)

var (
	errTruncated = errors.New("the checkpoint is truncated; use an earlier one")
	errCorrupt   = errors.New("the checkpoint's header is corrupt; use an earlier checkpoint")
)

// A header is what a run needs besides its world. It is not changed once made.
type header struct {
	seed, tick uint64
	stopped    bool // a system has ended the run
	model      string
	// size is the preset, or "". It decides the fields that are not parameters.
	size   string
	params []setting
}

func checksum(data []byte) uint32 { return crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli)) }

func (h header) encode() ([]byte, error) {
	le := binary.LittleEndian
	body := append(le.AppendUint64(le.AppendUint64(nil, h.seed), h.tick), 0)
	if h.stopped {
		body[numbersSize-1] = 1
	}
	texts := []string{h.model, h.size}
	for _, p := range h.params {
		texts = append(texts, p.name, p.value)
	}
	for _, text := range texts {
		body = append(le.AppendUint32(body, uint32(len(text))), text...)
	}
	if len(body) > maxBodySize {
		return nil, fmt.Errorf("the parameters take %d bytes, and a checkpoint holds %d; put long text in a file", len(body), maxBodySize)
	}
	data := append(le.AppendUint32(le.AppendUint32([]byte(headerMagic), headerVersion), uint32(len(body))), body...)
	return le.AppendUint32(data, checksum(data)), nil
}

// readHeader leaves in at the start of the snapshot.
func readHeader(in io.Reader) (header, error) {
	prefix, err := io.ReadAll(io.LimitReader(in, int64(prefixSize)))
	switch magic := string(prefix[:min(len(prefix), len(headerMagic))]); {
	case err != nil:
		return header{}, err
	case magic == "":
		return header{}, errors.New("the file is empty; name one that -save wrote")
	case magic == snapshotMagic:
		return header{}, errors.New("the file is a bare snapshot, without a model or parameters; read it with World.Load, or name one that -save wrote")
	case !strings.HasPrefix(headerMagic, magic):
		return header{}, errors.New("the file is not a checkpoint; name one that -save wrote")
	case len(prefix) < prefixSize:
		return header{}, errTruncated
	}
	le := binary.LittleEndian
	version, size := le.Uint32(prefix[prefixSize-8:]), int64(le.Uint32(prefix[prefixSize-4:]))
	if version != headerVersion {
		return header{}, fmt.Errorf("the checkpoint has format %d, and this program reads format %d; it is corrupt, or needs a newer Shoal",
			version, headerVersion)
	}
	if size < numbersSize || size > maxBodySize {
		return header{}, errCorrupt
	}
	rest, err := io.ReadAll(io.LimitReader(in, size+4))
	switch {
	case err != nil:
		return header{}, err
	case int64(len(rest)) < size+4:
		return header{}, errTruncated
	case le.Uint32(rest[size:]) != checksum(slices.Concat(prefix, rest[:size])):
		return header{}, errCorrupt
	}
	return decodeBody(rest[:size])
}

func decodeBody(body []byte) (header, error) {
	le := binary.LittleEndian
	var texts []string
	for rest := body[numbersSize:]; len(rest) > 0; {
		if len(rest) < 4 || le.Uint32(rest) > uint32(len(rest)-4) {
			return header{}, errCorrupt
		}
		end := 4 + le.Uint32(rest)
		texts, rest = append(texts, string(rest[4:end])), rest[end:]
	}
	stopped := body[numbersSize-1]
	if stopped > 1 || len(texts) < 2 || len(texts)%2 != 0 {
		return header{}, errCorrupt
	}
	h := header{seed: le.Uint64(body), tick: le.Uint64(body[8:]), stopped: stopped == 1, model: texts[0], size: texts[1]}
	for pair := range slices.Chunk(texts[2:], 2) {
		h.params = append(h.params, setting{pair[0], pair[1]})
	}
	return h, nil
}
