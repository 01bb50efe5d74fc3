//go:build !unix

package runner

import "os"

// hangUp is nil, since only Unix sends SIGHUP.
var hangUp os.Signal
