package checkpoint_test

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
	"github.com/shoal-ecs/shoal/internal/tests/probe"
)

const snapshotHeader = "\x89SHOAL\r\n\x01\x00\x00\x00"

// framed returns a snapshot with this payload and good checksums, made as docs/formats.md says.
func framed(payload []byte) []byte {
	file, table, sum := []byte(snapshotHeader), crc32.MakeTable(crc32.Castagnoli), uint32(0)
	for _, part := range append(slices.Collect(slices.Chunk(payload, 1<<16)), nil) {
		frame := append(binary.LittleEndian.AppendUint32(nil, uint32(len(part))), part...)
		sum = crc32.Update(sum, table, frame)
		file = binary.LittleEndian.AppendUint32(append(file, frame...), sum)
	}
	return file
}

func payloadOf(t testing.TB, file []byte) (payload []byte) {
	for rest := file[len(snapshotHeader):]; len(rest) > 0; {
		n := binary.LittleEndian.Uint32(rest)
		payload, rest = append(payload, rest[4:4+n]...), rest[8+n:]
	}
	require.Equal(t, file, framed(payload))
	return payload
}

func TestDamagedSnapshotsAreRefused(t *testing.T) {
	file, w := SnapshotOf(t, SmallColony(t).World), DefineColony(shoal.NewWorld(shoal.Seed(1)), 1).World
	before := SnapshotOf(t, w)
	for i := range file {
		err := w.Load(bytes.NewReader(file[:i]))
		require.ErrorContains(t, err, "truncated", "cut at %d", i)
		require.ErrorIs(t, err, io.ErrUnexpectedEOF, "cut at %d", i)

		damaged := slices.Clone(file)
		damaged[i] ^= byte(1 + i%255)
		require.Error(t, w.Load(bytes.NewReader(damaged)), "byte %d", i)
	}
	for want, data := range map[string]string{
		"not a Shoal snapshot":                            "tick,wolves,sheep\n",
		"format 3, and this release reads formats 1 to 2": strings.Replace(string(file), "\n\x01", "\n\x03", 1),
		"checksum mismatch":                               strings.Replace(string(file), "scent", "scant", 1),
		"there is data where the stream should end":       string(framed(append(payloadOf(t, file), 0))),
		"the stream ends where more data is due":          string(framed(payloadOf(t, file)[:500])),
		"not a Shoal snapshot; pass what World.Save wr":   strings.Replace(string(file), "\r\n", "\n", 1),
	} {
		assert.ErrorContains(t, w.Load(strings.NewReader(data)), want)
	}
	assert.Equal(t, before, SnapshotOf(t, w))
	assert.NoError(t, w.Load(bytes.NewReader(file)))
}

// loadForged loads a payload behind good checksums. A world that refuses it must
// be unchanged, and one that accepts it must be sound and able to go on.
func loadForged(t *testing.T, payload []byte) (accepted bool) {
	c, file := DefineColony(shoal.NewWorld(), 1), framed(payload)
	before := SnapshotOf(t, c.World)
	if c.Load(bytes.NewReader(file)) != nil {
		require.Equal(t, before, SnapshotOf(t, c.World))
		return false
	}
	require.NoError(t, probe.CheckInvariants(c.World))
	if err := c.Schedule.Run(t.Context(), 1); err != nil {
		require.ErrorIs(t, err, shoal.ErrLimit)
	}
	require.NoError(t, probe.CheckInvariants(c.World))
	require.NoError(t, DefineColony(shoal.NewWorld(), 1).Load(bytes.NewReader(SnapshotOf(t, c.World))))
	return true
}

func TestForgedSnapshotsAreRefusedOrSound(t *testing.T) {
	payload, rng, outcomes := payloadOf(t, SnapshotOf(t, SmallColony(t).World)), NewRNG(1, 0), map[bool]int{}
	for range 60 + Sized(400) {
		forged := slices.Clone(payload)
		forged[rng.IntN(len(forged))] ^= 1 << rng.IntN(8)
		outcomes[loadForged(t, forged)]++
	}
	assert.Len(t, outcomes, 2)
}

func TestLyingLengthsAllocateLittle(t *testing.T) {
	payload := payloadOf(t, SnapshotOf(t, SmallColony(t).World))
	w := DefineColony(shoal.NewWorld(), 1).World
	// Each byte in turn becomes a huge number, and the file ends soon after. Zeros
	// are passed over, and so is text, which is most of the rest.
	for i, b := range payload {
		if b == 0 || b >= ' ' && i > 0 && payload[i-1] >= ' ' {
			continue
		}
		lie := []uint64{1 << 28, math.MaxInt64}[i%2]
		file := framed(append(binary.AppendUvarint(slices.Clone(payload[:i]), lie), 1, 1, 1))
		var err error
		require.Less(t, bytesAllocatedBy(func() { err = w.Load(bytes.NewReader(file)) }), uint64(3<<20), "byte %d", i)
		if err == nil { // the bytes took the place of a value
			w = DefineColony(shoal.NewWorld(), 1).World
		}
	}
}

func TestAForgedLaneIsRefused(t *testing.T) {
	// The seed, tick and limit; no types; the clock; an empty shard; no names; a system "s".
	start := []byte{0, 0, 0, 0, 1, 1, 0, 0, 0, 1, 1, 's'}
	load := func(lane uint64) error {
		return shoal.NewWorld().Load(bytes.NewReader(framed(append(binary.AppendUvarint(slices.Clone(start), lane), 0, 0))))
	}
	assert.NoError(t, load(1<<16))
	assert.ErrorContains(t, load(1<<16+1), `the system "s" has malformed data`)
}

func FuzzLoad(f *testing.F) {
	f.Add(payloadOf(f, SnapshotOf(f, SmallColony(f).World)))
	f.Add(payloadOf(f, SnapshotOf(f, DefineColony(shoal.NewWorld(), 1).Populate(2).World)))
	f.Add(payloadOf(f, SnapshotOf(f, shoal.NewWorld())))
	f.Fuzz(func(t *testing.T, payload []byte) { loadForged(t, payload) })
}
