package entity_test

import (
	"encoding/json"
	"fmt"
	"math"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal/entity"
)

func TestHandleRoundTrips(t *testing.T) {
	assert.EqualValues(t, 8, unsafe.Sizeof(entity.ID{}))
	for text, id := range map[string]entity.ID{
		"E-00000000:00000":      {},
		"E-00000001:00001":      entity.New(1, 1),
		"E-0000002a:123456":     entity.New(42, 123456),
		"E-ffffffff:4294967295": entity.FromBits(math.MaxUint64),
	} {
		assert.Equal(t, text, id.String())
		assert.Equal(t, id, entity.FromBits(id.Bits()))
		assert.Equal(t, id, entity.New(id.Index(), id.Generation()))

		want := map[entity.ID]entity.ID{id: id}
		encoded, err := json.Marshal(want)
		require.NoError(t, err)
		assert.JSONEq(t, fmt.Sprintf("{%q: %q}", text, text), string(encoded))
		var got map[entity.ID]entity.ID
		require.NoError(t, json.Unmarshal(encoded, &got))
		assert.Equal(t, want, got)
	}
}

func TestBitsHoldTheGenerationHigh(t *testing.T) {
	assert.Equal(t, uint64(2<<32|1), entity.New(1, 2).Bits())
}

func TestBadTextLeavesTheHandleAlone(t *testing.T) {
	for _, text := range []string{"", "E-", "1:1", "E-1", "E-g:1", "E-1:a", "E-1:-1", "E-1:1 ", "E-100000000:1", "E-1:4294967296"} {
		id := entity.New(7, 7)
		assert.ErrorContains(t, id.UnmarshalText([]byte(text)), "not an entity handle", text)
		assert.Equal(t, entity.New(7, 7), id)
	}
}
