package shoal_test

import (
	"go/build"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A manualPage is a Markdown file, split into its Go blocks and the lines outside any block.
type manualPage struct {
	snippets, prose []string
}

func readManualPage(t *testing.T, path string) (page manualPage) {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	var fenced, isGo bool
	for line := range strings.Lines(string(text)) {
		switch language, isFence := strings.CutPrefix(strings.TrimSpace(line), "```"); {
		case isFence:
			fenced = !fenced
			if isGo = fenced && language == "go"; isGo {
				page.snippets = append(page.snippets, "")
			}
		case isGo:
			page.snippets[len(page.snippets)-1] += line
		case !fenced:
			page.prose = append(page.prose, strings.TrimSpace(line))
		}
	}
	require.False(t, fenced, "%s leaves a block open", path)
	return page
}

// anchors returns the names that GitHub gives the page's headings.
func (p manualPage) anchors() (names []string) {
	dropped := regexp.MustCompile(`^#+ |[^\pL\pN _-]`)
	for _, line := range p.prose {
		if strings.HasPrefix(line, "#") {
			names = append(names, strings.ReplaceAll(strings.ToLower(dropped.ReplaceAllString(line, "")), " ", "-"))
		}
	}
	return names
}

func manualPaths(t *testing.T) []string {
	t.Helper()
	paths, err := filepath.Glob("docs/*.md")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	return append(paths, "README.md")
}

// unindented puts a line break at both ends too, so that only whole lines match.
func unindented(text string) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		b.WriteString("\n" + strings.TrimSpace(line))
	}
	return b.String() + "\n"
}

// compiledSources returns the unindented files that "go test ./..." compiles.
func compiledSources(t *testing.T) (sources []string) {
	t.Helper()
	require.NoError(t, filepath.WalkDir(".", func(path string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case d.IsDir() && path != "." && (d.Name() == "testdata" || strings.ContainsAny(d.Name()[:1], "._")):
			return fs.SkipDir
		case d.IsDir() || filepath.Ext(path) != ".go":
			return nil
		}
		if compiled, err := build.Default.MatchFile(filepath.Dir(path), d.Name()); err != nil || !compiled {
			return err
		}
		text, err := os.ReadFile(path)
		sources = append(sources, unindented(string(text)))
		return err
	}))
	return sources
}

func TestManualSnippetsAreCompiled(t *testing.T) {
	sources, checked := compiledSources(t), 0
	for _, path := range manualPaths(t) {
		for _, snippet := range readManualPage(t, path).snippets {
			lines := unindented(snippet)
			found := slices.ContainsFunc(sources, func(source string) bool { return strings.Contains(source, lines) })
			assert.True(t, found, "%s has a block that is in no compiled file; copy it from an Example:\n%s", path, snippet)
			checked++
		}
	}
	assert.Positive(t, checked)
}

func TestManualLinksResolve(t *testing.T) {
	code, link := regexp.MustCompile("`[^`]*`"), regexp.MustCompile(`\]\(([^)\s]+)[^)]*\)`)
	checked := 0
	for _, path := range manualPaths(t) {
		prose := code.ReplaceAllString(strings.Join(readManualPage(t, path).prose, "\n"), "")
		for _, match := range link.FindAllStringSubmatch(prose, -1) {
			if strings.Contains(match[1], "://") {
				continue
			}
			checked++
			file, anchor, _ := strings.Cut(match[1], "#")
			target := path
			if file != "" {
				target = filepath.Join(filepath.Dir(path), file)
			}
			_, err := os.Stat(target)
			if assert.NoError(t, err, "%s links to %s", path, match[1]) && anchor != "" {
				assert.Contains(t, readManualPage(t, target).anchors(), anchor, "%s links to %s", path, match[1])
			}
		}
	}
	assert.Positive(t, checked)
}
