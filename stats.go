package shoal

// Stats is a world's state in numbers. It is a plain value.
type Stats struct {
	// Applied and Skipped count the changes that did something and those that
	// did not, such as the second despawn of one entity.
	Applied, Skipped int64
}

// Stats returns the world's numbers.
func (w *World) Stats() Stats {
	w.enter()
	defer w.mu.Unlock()
	s := Stats{Applied: w.applied, Skipped: w.skipped}
	for _, sh := range w.store.Shards() {
		sh.Lock()
		s.Applied += sh.Changes
		sh.Unlock()
	}
	return s
}
