package goroutine

// read returns the address of the runtime's record of the goroutine, which never moves. A traceback,
// as on other processors, would double the cost of a Run of one small tick.
//
//go:noescape
func read(*[32]byte) ID
