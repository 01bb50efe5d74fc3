// Package report draws a sweep's results as one page of HTML that stands alone.
package report

import "io"

// Write draws the runs.csv and series.csv in dir. varied names the parameters
// that differ between points, without the param_ of their columns.
func Write(out io.Writer, dir, title string, varied []string) error { return nil }
