package step

// Flush returns a step that calls flush for each worker's buffer, on any worker.
// It does nothing if there are only a few, so the next step must flush what is
// left. For many, doing that alone would keep all the other workers waiting.
func Flush(buffers func() int, flush func(buffer int)) Step {
	const few = 3
	return New(func() (tasks, size int) {
		if n := buffers(); n > few {
			return n, n
		}
		return 0, 0
	}, func(_, buffer int) { flush(buffer) })
}
