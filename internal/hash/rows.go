package hash

import (
	"encoding/binary"

	"github.com/shoal-ecs/shoal/entity"
)

// Rows returns the total of [Bytes] over values of one width that lie end to end in b.
// Each one's seed is the mix of this one and its owner.
//
// A value's hash is a long chain of products. Taking one step for many values
// before the next lets the processor work on several at a time.
func Rows(seed uint64, owners []entity.ID, b []byte, width int) (total uint64) {
	var states [128]uint64
	blocks, words := width&^(blockSize-1), width&^7
	for len(owners) > 0 {
		all := states[:min(len(states), len(owners))]
		for i, e := range owners[:len(all)] {
			all[i] = Mix(seed ^ e.Bits())
		}
		if blocks > 0 {
			takeBlocks(all, b, width)
		} else {
			for i := range all {
				all[i] += prime5 + uint64(width)
			}
		}
		for offset := blocks; offset < words; offset += 8 {
			for i, at := 0, offset; i < len(all); i, at = i+1, at+width {
				all[i] = takeWord(all[i], binary.LittleEndian.Uint64(b[at:at+8]))
			}
		}
		for i, at := 0, words; i < len(all) && width&4 != 0; i, at = i+1, at+width {
			all[i] = takeHalf(all[i], binary.LittleEndian.Uint32(b[at:at+4]))
		}
		for offset := width &^ 3; offset < width; offset++ {
			for i := range all {
				all[i] = takeByte(all[i], b[i*width+offset])
			}
		}
		for _, h := range all {
			total += scramble(h)
		}
		owners, b = owners[len(all):], b[len(all)*width:]
	}
	return total
}

// takeBlocks turns each value's seed into its state after its whole blocks.
func takeBlocks(all []uint64, b []byte, width int) {
	for i, seed := range all {
		v0, v1, v2, v3 := seed+prime1+prime2, seed+prime2, seed, seed-prime1
		for at, end := i*width, (i+1)*width; at+blockSize <= end; at += blockSize {
			block := (*[blockSize]byte)(b[at : at+blockSize])
			v0, v1 = round(v0, binary.LittleEndian.Uint64(block[0:])), round(v1, binary.LittleEndian.Uint64(block[8:]))
			v2, v3 = round(v2, binary.LittleEndian.Uint64(block[16:])), round(v3, binary.LittleEndian.Uint64(block[24:]))
		}
		all[i] = takeLane(takeLane(takeLane(takeLane(gather(v0, v1, v2, v3), v0), v1), v2), v3) + uint64(width)
	}
}
