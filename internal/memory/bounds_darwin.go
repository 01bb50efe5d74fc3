package memory

import (
	"encoding/binary"
	"syscall"
)

func bounds() []Bound {
	text, err := syscall.Sysctl("hw.memsize")
	if err != nil {
		return nil
	}
	var size [8]byte // Sysctl takes the number for a string, and drops its last zero
	copy(size[:], text)
	return []Bound{{int64(binary.LittleEndian.Uint64(size[:])), "this machine has"}}
}
