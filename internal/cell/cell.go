// Package cell spells values for CSV files.
package cell

import (
	"math"
	"strconv"
	"strings"
)

// Number loses no digits, and keeps counts such as 1200000 out of exponent form, so that they are read as integers.
func Number(v float64) string {
	if size := math.Abs(v); size >= 1 && size < 1e15 {
		if whole := int64(v); float64(whole) == v {
			return strconv.FormatInt(whole, 10) // the same, and several times as fast
		}
		return strconv.FormatFloat(v, 'f', -1, 64)
	}
	return strings.TrimPrefix(strconv.FormatFloat(v, 'g', -1, 64), "+")
}

// Text puts an apostrophe before what a spreadsheet would take for a formula.
func Text(text string) string {
	if text != "" && strings.IndexByte("=+-@\t\r", text[0]) >= 0 {
		return "'" + text
	}
	return text
}
