package atomicfile

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// oldFile moves to an empty folder, and creates the file "a" there.
func oldFile(t *testing.T) *Target {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("a", []byte("old"), 0o666))
	return check(t, "a")
}

func check(t *testing.T, name string) *Target {
	t.Helper()
	target, err := Check(name)
	require.NoError(t, err)
	return target
}

// folder returns the contents of each file in the working folder.
func folder(t *testing.T) map[string]string {
	t.Helper()
	names, err := filepath.Glob("*")
	require.NoError(t, err)
	files := map[string]string{}
	for _, name := range names {
		data, err := os.ReadFile(name)
		require.NoError(t, err)
		files[name] = string(data)
	}
	return files
}

func writeNew(w io.Writer) error {
	_, err := io.WriteString(w, "new")
	return err
}

func TestCheckLeavesNoTrace(t *testing.T) {
	old, fresh := oldFile(t), check(t, "b")
	assert.True(t, old.Existed() && old.HasContents())
	assert.False(t, fresh.Existed() || fresh.HasContents() || fresh.IsStream())
	assert.True(t, fresh.Same(check(t, "./b")))
	assert.False(t, fresh.Same(check(t, "c")) || fresh.Same(old) || old.Is(nil))
	for name, want := range map[string]string{".": "it is a folder", "none/a": "its folder does not exist"} {
		_, err := Check(name)
		assert.ErrorContains(t, err, want)
	}
	assert.Equal(t, map[string]string{"a": "old"}, folder(t))
}

func TestReplaceIsAllOrNothing(t *testing.T) {
	target, full := oldFile(t), errors.New("full")
	replaced, err := target.Replace(func(w io.Writer) error { return errors.Join(writeNew(w), full) })
	assert.ErrorIs(t, err, full)
	assert.False(t, replaced)
	assert.Equal(t, map[string]string{"a": "old"}, folder(t))

	replaced, err = target.Replace(func(w io.Writer) error {
		defer func() { assert.Equal(t, "old", folder(t)["a"]) }()
		return writeNew(w)
	})
	assert.NoError(t, err)
	assert.True(t, replaced)
	assert.Equal(t, map[string]string{"a": "new"}, folder(t))
}

func TestCommitReportsAWriteThatFailed(t *testing.T) {
	d, err := oldFile(t).Open()
	require.NoError(t, err)
	require.NoError(t, d.file.Close())
	d.file, err = os.Open(d.file.Name()) // so that only writing fails
	require.NoError(t, err)
	failure := writeNew(d)
	require.Error(t, failure)
	assert.Equal(t, failure, d.Commit())
	assert.NotContains(t, Cause(failure).Error(), draftSuffix)
	assert.Equal(t, map[string]string{"a": "old"}, folder(t))
}

func TestPrepareSweepsOnlyItsOwnDrafts(t *testing.T) {
	target := oldFile(t)
	var last string
	for _, killed := range []*Target{target, check(t, "b")} {
		d, err := killed.Open()
		require.NoError(t, err)
		require.NoError(t, d.file.Close())
		last = filepath.Base(d.file.Name())
	}
	require.Len(t, folder(t), 3)
	require.NoError(t, target.Prepare())
	assert.Equal(t, map[string]string{"a": "old", last: ""}, folder(t))
}

func TestReplaceKeepsLinksAndModes(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no modes, and links need a privilege")
	}
	direct := oldFile(t)
	require.NoError(t, errors.Join(os.Chmod("a", 0o662), os.Symlink("a", "soft"), os.Link("a", "hard")))
	assert.True(t, direct.Same(check(t, "soft")) && direct.Same(check(t, "hard")))
	_, err := check(t, "soft").Replace(writeNew)
	require.NoError(t, err)
	assert.Equal(t, map[string]string{"a": "new", "soft": "new", "hard": "old"}, folder(t))
	info, err := os.Stat("a")
	require.NoError(t, err)
	assert.Equal(t, fs.FileMode(0o662), info.Mode())
}
