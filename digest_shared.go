package shoal

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/shoal-ecs/shoal/internal/buffer"
	"github.com/shoal-ecs/shoal/internal/codec"
	"github.com/shoal-ecs/shoal/internal/hash"
	"github.com/shoal-ecs/shoal/shard"
)

// hashing is what a world keeps so that Digest and Checksum need not allocate. It is guarded
// by World.mu. As a job it has a task for each part, and then one for each shard with its links.
type hashing struct {
	world    *World
	checksum bool     // or else the digest
	types    []uint64 // seeds, by ID
	parts    []uint64 // likewise, in the world's order; both are dropped by NameType
	summers  []codec.Summer
	results  []hashed // by task
}

type hashed struct {
	sum uint64
	err error
}

// total adds up the hashes of the names, parts, links and shards, and so does not
// depend on who works out which. It needs a world that is left alone.
func (h *hashing) total(w *World, checksum bool) (sum uint64, err error) {
	h.world, h.checksum = w, checksum
	// Values may share what their pointers lead to, so the user's methods run one at a time.
	shards, serial := len(w.store.Shards()), false
	for id, t := range w.store.Types() {
		if serial = serial || t.Codec().CallsMethods(); id == len(h.types) {
			h.types = append(h.types, hash.String(0, w.typeNames.component(t)))
		}
	}
	for i, p := range w.parts.all {
		if serial = serial || p.codec().CallsMethods(); i == len(h.parts) {
			h.parts = append(h.parts, hash.String(0, w.typeNames.stable(p)))
		}
	}
	h.results = buffer.Resize(h.results, len(h.parts)+shards)
	h.summers = buffer.Extend(h.summers, w.team.Plan(len(h.results), shards > 1 && !serial))
	w.team.Do(h)
	for _, results := range [...][]hashed{h.results[len(h.parts):], h.results[:len(h.parts)]} {
		for _, r := range results {
			sum, err = sum+r.sum, cmp.Or(err, r.err)
		}
	}
	for e, name := range w.names.of {
		sum += hashName(e, name)
	}
	return sum, err
}

func (h *hashing) Do(member, task int) {
	s, r := &h.summers[member], &h.results[task]
	if task < len(h.parts) {
		r.sum, r.err = h.part(s, h.world.parts.all[task], h.parts[task])
		return
	}
	sh := h.world.store.Shards()[task-len(h.parts)]
	if h.checksum {
		r.sum, r.err = sh.Checksum(s, h.types)
	} else {
		r.sum, r.err = sh.Digest(s, h.types)
	}
	for _, rel := range h.world.relations.all {
		seed, nodes := h.parts[slices.Index(h.world.parts.all, rel.part)], rel.state.Nodes
		nodes = nodes[min(sh.Number*shard.Size, len(nodes)):]
		var sum uint64
		for i := range nodes[:min(shard.Size, len(nodes))] {
			if n := &nodes[i]; n.Target != (Entity{}) {
				sum += hashLink(seed, n)
			}
		}
		r.sum += sum
	}
}

func (h *hashing) part(s *codec.Summer, p *Part, seed uint64) (sum uint64, err error) {
	relation, isRelation := reflect.TypeAssert[*relationState](p.state)
	switch {
	case p.keeping == temporary || p.keeping == savedOnly && !h.checksum:
	case isRelation: // whose unlinked nodes decide nothing, and are cut by Shrink
		if slices.ContainsFunc(relation.Nodes, isLinked) {
			sum = chain(seed, uint64(relation.OnDeath))
		}
	case h.checksum:
		sum, err = p.checksum(s, seed)
	case p.keeping != usersOwn || !p.isUntouched():
		sum, err = p.codec().Hash(seed, p.state.UnsafePointer())
	}
	if err != nil {
		return 0, fmt.Errorf("%v: %w", p, err)
	}
	return sum, nil
}
