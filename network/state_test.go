package network

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
)

func TestMalformedStatesAreRefused(t *testing.T) {
	for name, damage := range map[string]func(s *state[int], b *block[int]){
		"a short block":    func(_ *state[int], b *block[int]) { b.Nodes = b.Nodes[:9] },
		"a wrong count":    func(_ *state[int], b *block[int]) { b.Halves++ },
		"a misplaced node": func(_ *state[int], b *block[int]) { b.Nodes[3], b.Nodes[9] = b.Nodes[9], b.Nodes[3] },
		"a repeat":         func(_ *state[int], b *block[int]) { b.Nodes[1].Neighbours[1] = b.Nodes[1].Neighbours[0] },
		"a far end":        func(_ *state[int], b *block[int]) { b.Nodes[1].Neighbours[0].Entity = shoal.EntityFromBits(1 << 30) },
		"half an edge":     func(s *state[int], b *block[int]) { s.Out.remove(b.Nodes[1].Self, b.Nodes[2].Self) },
		"a second side":    func(s *state[int], _ *block[int]) { s.In = s.Out },
	} {
		w := shoal.NewWorld()
		g, hub := NewUndirected[int](w, "it"), w.Spawn()
		g.Link(hub, w.Spawn(), 1)
		g.Link(hub, w.Spawn(), 2)
		require.NoError(t, definition[int]{}.Validate(g.state, w.Alive))
		damage(g.state, &g.state.Out.Blocks[0])
		assert.ErrorContains(t, definition[int]{}.Validate(g.state, w.Alive), "malformed", name)
	}
}

func TestReadingStopsAtTheLimit(t *testing.T) {
	text := strings.Repeat("1 2\n", 100)
	_, err := read(strings.NewReader(text), "it", 400)
	require.NoError(t, err)
	_, err = read(strings.NewReader(text), "it", 399)
	assert.ErrorIs(t, err, errTooLarge)
}
