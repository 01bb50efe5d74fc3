//go:build !unix

package atomicfile

import (
	"errors"
	"io/fs"
	"os"
)

// Only Unix has names for descriptors.

func findDescriptor(string, fs.FileInfo) (fd int, found bool) { return 0, false }
func checkDescriptor(int) error                               { return errors.ErrUnsupported }
func duplicate(int, string) (*os.File, error)                 { return nil, errors.ErrUnsupported }
