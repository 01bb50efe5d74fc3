package shoal

import (
	"go.uber.org/atomic"

	"github.com/shoal-ecs/shoal/internal/store"
)

// deaths tells those who listen of every entity that dies. Each shard lists its own,
// so listing is parallel, and the order does not depend on the workers.
//
// It is guarded by World.mu. So are the shards' lists, except from the tasks of a
// barrier: while deaths are wanted, no despawn takes the direct path.
type deaths struct {
	wanted    atomic.Bool
	listeners []func(dead []Entity)
}

func (d *deaths) listen(f func(dead []Entity)) {
	d.listeners = append(d.listeners, f)
	d.wanted.Store(true)
}

// list records deaths in a shard, if they are wanted.
func (d *deaths) list(sh *store.Shard, dead ...Entity) {
	if d.wanted.Load() {
		sh.Dead = append(sh.Dead, dead...)
	}
}

// announce hands the listed deaths to the listeners, shard by shard.
func (d *deaths) announce(s *store.Store) {
	if len(d.listeners) == 0 {
		return
	}
	for _, sh := range s.Shards() {
		if dead := sh.Dead; len(dead) > 0 {
			sh.Dead = dead[:0]
			for _, f := range d.listeners {
				f(dead)
			}
		}
	}
}
