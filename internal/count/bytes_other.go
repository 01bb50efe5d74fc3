//go:build !amd64

package count

func countBytes(_, _ []int, _, _ []byte, _, _ int) (done int) { return 0 }
