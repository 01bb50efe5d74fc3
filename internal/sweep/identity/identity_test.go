package identity

import (
	"runtime/debug"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyVouchedSourceNamesABuild(t *testing.T) {
	name := func(arch, revision, modified string, dep *debug.Module) string {
		name, ok := ofSource(&debug.BuildInfo{Deps: []*debug.Module{dep}, Settings: []debug.BuildSetting{
			{Key: "GOARCH", Value: arch}, {Key: "vcs.revision", Value: revision}, {Key: "vcs.modified", Value: modified},
		}})
		return map[bool]string{true: name}[ok]
	}
	published := &debug.Module{Sum: "h1:a"}
	assert.NotEmpty(t, name("amd64", "1", "false", published))
	assert.Equal(t, name("amd64", "1", "false", published), name("arm64", "1", "false", published))
	assert.NotEqual(t, name("amd64", "1", "false", published), name("amd64", "2", "false", published))
	assert.Empty(t, name("amd64", "1", "true", published))
	assert.Empty(t, name("amd64", "1", "false", &debug.Module{Sum: "h1:a", Replace: &debug.Module{Path: "../fork"}}))
}
