package shoal_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The engine must know no part of the kit, and the kit nothing private of the
// engine but the extension point. Only contests go further.
func TestKitAndEngineMeetOnlyAtTheExtensionPoint(t *testing.T) {
	extensionPoint := []string{"part.go", "part_use.go", "scratch.go"}
	privileged := []string{"kit_contest.go", "kit_claims.go"}
	paths, err := filepath.Glob("*.go")
	require.NoError(t, err)
	positions := token.NewFileSet()
	var files []*ast.File
	for _, path := range slices.DeleteFunc(paths, func(p string) bool { return strings.HasSuffix(p, "_test.go") }) {
		file, err := parser.ParseFile(positions, path, nil, 0)
		require.NoError(t, err)
		files = append(files, file)
	}
	// Only this package's own names matter, so it does without its imports.
	info := types.Info{Uses: map[*ast.Ident]types.Object{}}
	root, _ := (&types.Config{Error: func(error) {}}).Check("shoal", positions, files, &info)
	crossings := 0
	for name, object := range info.Uses {
		at, home := positions.Position(name.Pos()), positions.Position(object.Pos()).Filename
		inKit, ofKit := strings.HasPrefix(at.Filename, "kit_"), strings.HasPrefix(home, "kit_")
		if object.Pkg() != root || inKit == ofKit {
			continue
		}
		crossings++
		assert.True(t, inKit && (object.Exported() || slices.Contains(extensionPoint, home) || slices.Contains(privileged, at.Filename)),
			"%v uses %s of %s", at, name.Name, home)
	}
	assert.Greater(t, crossings, 100)
}
