//go:build !linux

package atomicfile

// checkReplaceable cannot tell here, so Commit finds out.
func checkReplaceable(string) error { return nil }
