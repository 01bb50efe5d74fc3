package report

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf8"
)

// An extent is the least and greatest of some numbers, NaN aside. It is a plain value.
type extent struct {
	low, high float64
	filled    bool
}

func (e *extent) add(v float64) {
	if !e.filled && !math.IsNaN(v) {
		*e = extent{v, v, true}
	} else if !math.IsNaN(v) {
		e.low, e.high = min(e.low, v), max(e.high, v)
	}
}

// An axis is a range with labelled ticks. It is not changed once made.
type axis struct {
	title     string
	low, high float64
	ticks     []tick
}

type tick struct {
	at    float64
	label string
}

// exponent is the power of ten of v's first digit. math.Log10 would vary with the processor.
func exponent(v float64) int {
	_, digits, _ := strings.Cut(strconv.FormatFloat(v, 'e', -1, 64), "e")
	n, _ := strconv.Atoi(digits) // v is finite
	return n
}

// numberAxis has ticks at round numbers, which are whole if the values are.
func numberAxis(title string, e extent, whole bool) axis {
	size := max(math.Abs(e.low), math.Abs(e.high))
	if e.high-e.low <= max(size/1e11, 1/largest) {
		margin := size / 10
		if size <= 1/largest || whole && margin < 1 {
			margin = 1
		}
		e.low, e.high, size = e.low-margin, e.high+margin, size+margin
	}
	rough := (e.high - e.low) / 7.6 // so that seven steps fit with their padding
	if whole {
		rough = max(rough, 1)
	}
	power, step := exponent(rough), 0.0
	for _, factor := range []float64{1, 2, 5, 10} {
		if step = factor * math.Pow10(power); step >= rough {
			power += int(factor) / 10
			break
		}
	}
	a := axis{title: title, low: e.low, high: e.high}
	for i := int64(math.Ceil(e.low / step)); float64(i) <= e.high/step+1e-6; i++ {
		at := float64(float64(i) * step)
		label := thousands(strconv.FormatFloat(at, 'f', max(0, -power), 64))
		if at == 0 {
			label = "0"
		} else if size >= 1e7 || size < 1e-4 {
			label = scientific(at, max(0, exponent(size)-power))
		}
		a.ticks = append(a.ticks, tick{at, label})
	}
	return a
}

func scientific(v float64, decimals int) string {
	return strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e-").Replace(strconv.FormatFloat(v, 'e', decimals, 64))
}

// short writes about four digits of v, but all those of a moderate whole part.
func short(v float64) string {
	switch size := math.Abs(v); {
	case math.IsNaN(v):
		return "–"
	case size == 0:
		return "0"
	case size >= 1e9 || size < 1e-4:
		return scientific(v, 2)
	case size >= 1000:
		return thousands(strconv.FormatFloat(v, 'f', 0, 64))
	}
	return strconv.FormatFloat(v, 'g', 4, 64)
}

// padded keeps marks at the ends clear of the frame.
func (e extent) padded() extent {
	margin := (e.high - e.low) / 25
	return extent{e.low - margin, e.high + margin, e.filled}
}

// rankedAxis puts the labels at 0, 1, 2 and so on.
func rankedAxis(title string, labels []string) axis {
	a := axis{title: title, low: -0.5, high: float64(len(labels)) - 0.5}
	for i, label := range labels {
		a.ticks = append(a.ticks, tick{float64(i), clip(label, 14)})
	}
	return a
}

// letters is the length of the longest label.
func (a axis) letters() (most int) {
	for _, t := range a.ticks {
		most = max(most, utf8.RuneCountInString(t.label))
	}
	return most
}

// scale maps v, held within the axis, onto the whole numbers from 0 to length.
func (a axis) scale(v float64, length int) int {
	share := (min(max(v, a.low), a.high) - a.low) / (a.high - a.low)
	return int(math.Round(share * float64(length)))
}
