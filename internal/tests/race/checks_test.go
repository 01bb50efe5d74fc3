package race_test

import (
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
	"github.com/shoal-ecs/shoal/internal/tests/probe"
)

// modelChecks compare a trial's world with its reference, after every step.
var modelChecks = []func(x *trial){
	func(x *trial) {
		require.NoError(x.t, probe.CheckInvariants(x.w))
		require.Equal(x.t, len(x.live), x.w.Len())
		got := x.w.Stats()
		require.Equal(x.t, []any{len(x.live), x.stats.Applied, x.stats.Skipped}, []any{got.Entities, got.Applied, got.Skipped})
		require.Equal(x.t, x.stats.Skipped, x.reports)
	},
	(*trial).checkSeed,
	(*trial).checkHandles,
	(*trial).checkQueries,
	(*trial).checkLinks,
	(*trial).checkMirror,
	(*trial).checkEdges,
	(*trial).checkEvents,
	(*trial).checkDynamic,
}

func (x *trial) check() {
	for _, check := range modelChecks {
		check(x)
	}
}

func (x *trial) checkHandles() {
	var counts Contents
	for i, e := range x.known {
		want, alive := x.live[e]
		if x.w.Alive(e) != alive {
			x.t.Fatalf("Alive(%v) is not %v", e, alive)
		}
		if !alive {
			if want = NoContents(); i < len(x.known)-20 {
				continue
			}
		}
		for part, k := range x.kinds[:TestComponents] {
			if v := want[part]; k.Get(e) != v || k.Ref(e) != v || k.Has(e) != (v != Absent) {
				x.t.Fatalf("component %d of %v: Get %d, Ref %d, Has %v; want %d", part, e, k.Get(e), k.Ref(e), k.Has(e), v)
			} else if v != Absent {
				counts[part]++
			}
		}
		name := x.names[e]
		if holder, _ := x.w.Named(name); x.w.Name(e) != name || name != "" && holder != e {
			x.t.Fatalf("%v is named %q, and %q is held by %v", e, x.w.Name(e), name, holder)
		}
	}
	require.Equal(x.t, counts, ReadContents(x.kinds, func(k *TestKind) int { return k.Count() }))
}

func (x *trial) checkQueries() {
	for i, q := range x.queries {
		seen := map[shoal.Entity]bool{}
		for c := range q.Chunks() {
			for row, e := range c.Entities() {
				got := ReadContents(x.kinds, func(k *TestKind) int { return k.At(c, row) })
				if seen[e] || !x.alive(e) || got != x.live[e] || !q.matches(e, got) {
					x.t.Fatalf("query %d yields %v (again: %v) with %v, want %v", i, e, seen[e], got, x.live[e])
				}
				seen[e] = true
			}
		}
		want := len(x.matching(q))
		require.Equal(x.t, []int{want, want}, []int{len(seen), q.Count()}, "query %d", i)
	}
}
