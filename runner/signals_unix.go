//go:build unix

package runner

import (
	"os"
	"syscall"
)

var hangUp os.Signal = syscall.SIGHUP
