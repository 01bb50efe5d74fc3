package folder

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// NFS refuses an exclusive lock on a file that is open only for reading.
func TestTheLockIsOpenForWriting(t *testing.T) {
	dir := t.TempDir()
	open(t, dir)
	want, err := os.Stat(filepath.Join(dir, lockFile))
	require.NoError(t, err)
	descriptors, err := filepath.Glob("/proc/self/fd/*")
	require.NoError(t, err)
	var modes []os.FileMode
	for _, path := range descriptors {
		if file, err := os.Stat(path); err == nil && os.SameFile(file, want) {
			link, err := os.Lstat(path) // whose permissions show how the file was opened
			require.NoError(t, err)
			modes = append(modes, link.Mode()&0o600)
		}
	}
	assert.Equal(t, []os.FileMode{0o600}, modes)
}
