// Package plain has some of the example models as a Go programmer would write
// them with no library: one goroutine, plain slices, nothing clever. They are
// the yardstick for what Shoal costs or saves, so no change may slow them.
package plain

// A Model is a simulation that is set up. It belongs to one goroutine.
type Model interface {
	Tick()
	// Metrics has the names and meanings that the example gives them.
	Metrics() map[string]float64
}
