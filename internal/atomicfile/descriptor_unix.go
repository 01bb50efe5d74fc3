//go:build unix

package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"syscall"
)

// maxLinks is as many as Linux follows.
const maxLinks = 40

var descriptorPath = regexp.MustCompile(`^/(?:dev|proc/(?:self|thread-self|` + strconv.Itoa(os.Getpid()) + `))/fd/([0-9]+)$`)

// findDescriptor reports whether name stands for a descriptor, as /dev/fd/3
// does, or is by any name the file behind standard output or standard error.
func findDescriptor(name string, info fs.FileInfo) (fd int, found bool) {
	for range maxLinks {
		if match := descriptorPath.FindStringSubmatch(filepath.Clean(name)); match != nil {
			fd, err := strconv.Atoi(match[1])
			return fd, err == nil
		}
		next, err := os.Readlink(name)
		if err != nil {
			break
		}
		if !filepath.IsAbs(next) {
			next = filepath.Join(filepath.Dir(name), next)
		}
		name = next
	}
	file, _ := info.Sys().(*syscall.Stat_t)
	for _, fd := range []int{syscall.Stdout, syscall.Stderr} {
		var open syscall.Stat_t
		if info.Mode().IsRegular() && syscall.Fstat(fd, &open) == nil && open.Dev == file.Dev && open.Ino == file.Ino {
			return fd, true
		}
	}
	return 0, false
}

func checkDescriptor(fd int) error {
	if _, err := syscall.Write(fd, nil); errors.Is(err, syscall.EBADF) {
		return errors.New("it is open only for reading; name another file")
	}
	return nil
}

// duplicate returns a file that shares fd's position, and may be closed without it.
func duplicate(fd int, name string) (*os.File, error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	twin, err := syscall.Dup(fd)
	if err != nil {
		return nil, err
	}
	syscall.CloseOnExec(twin)
	return os.NewFile(uintptr(twin), name), nil
}
