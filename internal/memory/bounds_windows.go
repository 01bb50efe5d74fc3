package memory

import (
	"syscall"
	"unsafe"
)

// status is MEMORYSTATUSEX. It is a plain value.
type status struct {
	length, _ uint32
	_, _      uint64
	committed uint64 // the most that may be: physical memory and the page files
	_         [4]uint64
}

func bounds() []Bound {
	s := status{length: 64}
	// The system call fills s, so it needs its address.
	ok, _, _ := syscall.NewLazyDLL("kernel32.dll").NewProc("GlobalMemoryStatusEx").Call(uintptr(unsafe.Pointer(&s)))
	if ok == 0 {
		return nil
	}
	return []Bound{{int64(s.committed), "this machine has"}}
}
