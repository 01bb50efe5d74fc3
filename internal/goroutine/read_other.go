//go:build !amd64

package goroutine

import "runtime"

// read parses the heading of a traceback, "goroutine 7 [running]:", the only place where Go shows the number.
func read(buffer *[32]byte) (id ID) {
	for _, digit := range buffer[len("goroutine "):runtime.Stack(buffer[:], false)] {
		if digit < '0' || digit > '9' {
			break
		}
		id = 10*id + ID(digit-'0')
	}
	return id
}
