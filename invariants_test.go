package shoal

import "fmt"

func (w *World) checkInvariants() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if err := w.store.Check(); err != nil {
		return err
	}
	if w.limit > 0 && int(w.population.Load()) != w.Len()+w.reserved {
		return fmt.Errorf("%d entities count against the limit, of %d live and %d pending", w.population.Load(), w.Len(), w.reserved)
	}
	if w.locks == 0 && w.pending.used() {
		return fmt.Errorf("commands linger on an unlocked world")
	}
	if len(w.names.of) != len(w.names.holder) {
		return fmt.Errorf("%d named entities for %d names", len(w.names.of), len(w.names.holder))
	}
	for e, name := range w.names.of {
		if !w.Alive(e) || w.names.holder[name] != e || !w.store.ShardOf(e).Tied(e) {
			return fmt.Errorf("the name %q of %v is out of step", name, e)
		}
	}
	return nil
}
