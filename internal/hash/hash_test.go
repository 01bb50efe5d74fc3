package hash

import (
	"math/bits"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestHashStringIsXXH64(t *testing.T) {
	for s, want := range map[string]uint64{
		"":    0xef46db3751d8e999,
		"a":   0xd24ec4f1a98c6e5b,
		"abc": 0x44bc2cf5ad770999,
		"Nobody inspects the spammish repetition": 0xfbcea83c8a378bf1,
	} {
		assert.Equal(t, want, String(0, s), "%q", s)
		assert.NotEqual(t, want, String(1, s), "%q", s)
	}
}

func TestDigestIgnoresCuts(t *testing.T) {
	data := make([]byte, 130)
	for i := range data {
		data[i] = byte(Mix(uint64(i)))
	}
	for size := range len(data) {
		for cut := range size + 1 {
			d := Digest{Seed: 7}
			d.Write(data[:cut])
			d.Write(data[cut:size])
			assert.Equal(t, Bytes(7, data[:size]), d.Sum(), "%d bytes cut at %d", size, cut)
		}
	}
}

func TestMix(t *testing.T) {
	assert.Equal(t, uint64(0xe220a8397b1dcdaf), Mix(0))
	for bit := range 64 {
		flips := 0
		for x := range uint64(4096) {
			flips += bits.OnesCount64(Mix(x) ^ Mix(x^1<<bit))
		}
		assert.InDelta(t, 32, float64(flips)/4096, 1, "bit %d", bit)
	}
}
