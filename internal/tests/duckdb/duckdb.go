// Package duckdb lets tests read Parquet files with a reader that shares no code with ours.
package duckdb

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Query returns the lines that DuckDB prints for sql, with | between the cells. It
// skips the test unless the program is on PATH, or SHOAL_DUCKDB names it.
func Query(t *testing.T, sql string) []string {
	t.Helper()
	named := os.Getenv("SHOAL_DUCKDB")
	program, err := exec.LookPath(cmp.Or(named, "duckdb"))
	if err != nil && named == "" {
		t.Skip("no independent reader of Parquet: put duckdb on PATH, or name it in SHOAL_DUCKDB")
	}
	require.NoError(t, err)
	const offline = "set autoinstall_known_extensions = false;"
	out, err := exec.CommandContext(t.Context(), program, "-init", os.DevNull, "-batch", "-list", "-noheader",
		"-nullvalue", "NULL", "-c", offline+sql).Output()
	if failure, ok := errors.AsType[*exec.ExitError](err); ok {
		require.Fail(t, string(failure.Stderr))
	}
	require.NoError(t, err)
	return strings.Split(strings.TrimSpace(strings.ReplaceAll(string(out), "\r\n", "\n")), "\n")
}
