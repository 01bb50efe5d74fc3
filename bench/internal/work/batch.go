package work

import (
	"cmp"

	"github.com/shoal-ecs/shoal"
)

// A batchCall is one of the four calls on many entities.
type batchCall int

// Each call is next to the one that undoes it.
const (
	spawnAll batchCall = iota
	despawnAll
	setAll // adds the velocity
	removeAll
)

func (c batchCall) inverse() batchCall { return c ^ 1 }

// batchTrial times one call, and undoes it before each step. It starts from n movers.
// count returns the number of entities, and of those with a velocity.
func batchTrial(call batchCall, n int, calls [4]func(), count func() [2]int, get func(int) mover) *Trial {
	counts := [4][2]int{spawnAll: {n, n}, despawnAll: {0, 0}, setAll: {n, n}, removeAll: {n, 0}}
	if call == despawnAll || call == removeAll {
		calls[call]()
	}
	var undone [2]int
	return &Trial{
		Units: n,
		prepare: func() {
			calls[call.inverse()]()
			undone = count()
		},
		run: repeat(calls[call]),
		check: func(int) error {
			return cmp.Or(expect("counts before", undone, counts[call.inverse()]), expect("counts after", count(), counts[call]),
				allMatch(n, get, func(i int) mover {
					return [4]mover{spawnAll: newMover(i), setAll: {place(i), speed(1)}, removeAll: {P: place(i)}}[call]
				}))
		},
	}
}

func movers(n int) []mover {
	values := make([]mover, n)
	for i := range values {
		values[i] = newMover(i)
	}
	return values
}

func batch(call batchCall) Setup {
	return func(n, _ int) *Trial {
		s, values := populated(n, newMover), movers(n)
		with, without := s.w.Query(s.pos, s.vel), s.w.Query(s.pos, shoal.Without(s.vel))
		return batchTrial(call, n, [4]func(){
			spawnAll:   func() { s.movers.SpawnAll(s.w, values, s.handles) },
			despawnAll: func() { with.DespawnAll(s.w) },
			setAll:     func() { s.vel.SetAll(s.w, without, speed(1)) },
			removeAll:  func() { s.vel.RemoveAll(s.w, with) },
		}, func() [2]int { return [2]int{s.w.Len(), s.vel.Count()} }, s.get)
	}
}

func plainBatch(call batchCall) Setup {
	return func(n, _ int) *Trial {
		s, handles := populatedStore(n, 2, newMover)
		values, with, without := movers(n), &s.tables[0], &s.tables[1]
		moveAll := func(table uint32) {
			from, to := &s.tables[1-table], &s.tables[table]
			for i, h := range from.handles {
				s.slots[h.index] = slot{h.generation, table, uint32(len(to.handles) + i)}
			}
			to.handles = append(to.handles, from.handles...)
			to.columns[0] = append(to.columns[0], from.columns[0]...)
			from.empty()
		}
		return batchTrial(call, n, [4]func(){
			spawnAll: func() {
				ids, p, v := with.handles, with.columns[0], with.columns[1]
				for i, m := range values {
					handles[i] = s.issue(len(ids))
					ids, p, v = append(ids, handles[i]), append(p, vec(m.P)), append(v, vec(m.V))
				}
				with.handles, with.columns[0], with.columns[1] = ids, p, v
			},
			despawnAll: func() {
				for _, h := range with.handles {
					s.release(h)
				}
				with.empty()
			},
			setAll: func() {
				v := with.columns[1]
				for range without.handles {
					v = append(v, vec(speed(1)))
				}
				with.columns[1] = v
				moveAll(0)
			},
			removeAll: func() { moveAll(1) },
		}, func() [2]int { return [2]int{s.len(), len(with.handles)} }, func(i int) mover { return s.get(handles[i]) })
	}
}
