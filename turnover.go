package shoal

import "github.com/shoal-ecs/shoal/internal/store"

// fewestTurns is the fewest spawns and despawns in a row that pay for being applied together.
const fewestTurns = 8

// applyRun is apply, but leaves stretches of spawns and despawns to the store's faster way.
func (r *recorder) applyRun(w *World, sh *store.Shard, order uint64, run []command) (deaths int) {
	for len(run) >= fewestTurns && len(w.observers) == 0 {
		n, kind := readTurns(run, &r.turns)
		if n < fewestTurns {
			break
		}
		done, died := sh.Turnover(r.turns[:n], kind)
		deaths += died + r.apply(w, sh, order, run[done:n])
		run = run[n:]
	}
	return deaths + r.apply(w, sh, order, run)
}

// readTurns takes despawns, and spawns of one kind, from the start of a run.
func readTurns(run []command, turns *[store.MaxTurns]store.Turn) (n int, kind store.KindID) {
	despawn, spawn := newAction(opDespawn, store.Bare), newAction(opDespawn, store.Bare)
	for ; n < min(len(run), len(turns)); n++ {
		c := &run[n]
		if c.action != despawn && c.action != spawn {
			if spawn != despawn || !c.action.spawns() || c.value.Nil() {
				break
			}
			spawn = c.action
		}
		turns[n] = store.Turn{Entity: c.entity, Value: c.value}
	}
	return n, spawn.kind()
}
