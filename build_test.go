package shoal_test

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRootPackageLinksNoPlottingOrTerminalCode(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "-f", "{{with .Module}}{{.Path}}{{end}}", ".").Output()
	require.NoError(t, err)
	modules := strings.Fields(string(out))
	require.NotEmpty(t, modules)
	assert.Subset(t, []string{"github.com/shoal-ecs/shoal", "go.uber.org/atomic", "golang.org/x/sync"}, modules)
}

func TestProgramsLinkOnlyWhatTheyOptInto(t *testing.T) {
	const network, files = `^net($|/)|/nats-io/|/shoal/(cluster|watch)($|/)`, `/plot($|/)|parquet`
	links := func(pkg, pattern string) []string {
		out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", pkg).Output()
		require.NoError(t, err)
		matches := regexp.MustCompile(pattern).MatchString
		return slices.DeleteFunc(strings.Fields(string(out)), func(path string) bool { return !matches(path) })
	}
	assert.Empty(t, links(".", network+"|"+files))
	assert.Empty(t, links("./runner", network))
	assert.Subset(t, links("./cluster", network+"|"+files),
		[]string{"net/http", "github.com/nats-io/nats.go", "gonum.org/v1/plot", "github.com/parquet-go/parquet-go/format"})
}

// A call that stops inlining gives the same results, so no other test would notice.
func TestHotCallsInline(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("what a call costs the inliner varies with the processor")
	}
	const program = "testdata/inlining/main.go"
	source, err := os.ReadFile(program)
	require.NoError(t, err)
	report, err := exec.CommandContext(t.Context(), "go", "build", "-gcflags=-m", "-o", os.DevNull, program).CombinedOutput()
	require.NoError(t, err, "%s", report)
	checked := 0
	for i, line := range strings.Split(string(source), "\n") {
		if _, methods, ok := strings.Cut(line, "// inlines "); ok {
			for method := range strings.FieldsSeq(methods) {
				inlined := regexp.MustCompile(fmt.Sprintf(`(?m)main\.go:%d:\d+: inlining call to .*\.%s(\[.*)?$`, i+1, method))
				assert.True(t, inlined.Match(report), "%s is not inlined in: %s", method, strings.TrimSpace(line))
				checked++
			}
		}
	}
	assert.Positive(t, checked)
}
