package atomicfile

import (
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAWholeDraftThatCannotBePlacedIsKept(t *testing.T) {
	t.Chdir(t.TempDir())
	target, err := Check("a.ckpt")
	require.NoError(t, err)
	require.NoError(t, os.Mkdir("a.ckpt", 0o700))
	replaced, failure := target.Replace(func(w io.Writer) error {
		_, err := io.WriteString(w, "new")
		return err
	})
	assert.False(t, replaced)
	target.sweep()
	kept, err := filepath.Glob("kept-*.ckpt")
	require.NoError(t, err)
	require.Len(t, kept, 1)
	assert.ErrorContains(t, failure, kept[0])
	data, err := os.ReadFile(kept[0])
	require.NoError(t, err)
	assert.Equal(t, "new", string(data))
}
