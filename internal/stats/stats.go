// Package stats summarises a stream of numbers, with the same bits on every processor.
package stats

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// Running summarises the numbers added so far. Their order shows in the last
// bits. The zero value is empty, and one goroutine at a time may use it.
type Running struct {
	n int
	// The sum gives counts their exact mean. The centre is Welford's running
	// mean, which keeps the squares from cancelling.
	sum, centre, squares float64
}

// Add takes in v, unless it is NaN, which stands for a missing value.
func (r *Running) Add(v float64) {
	if math.IsNaN(v) {
		return
	}
	r.n++
	r.sum += v
	step := v - r.centre
	r.centre += step / float64(r.n)
	r.squares += float64(step * (v - r.centre))
}

// N returns how many numbers count.
func (r *Running) N() int { return r.n }

// Mean is NaN if there are no numbers.
func (r *Running) Mean() float64 {
	if r.n > 0 && r.squares == 0 {
		return r.centre // three times 0.1, over 3, is not 0.1
	}
	return r.sum / float64(r.n)
}

// SD returns the sample standard deviation, which is NaN for fewer than two numbers.
func (r *Running) SD() float64 {
	if r.n < 2 {
		return math.NaN()
	}
	return math.Sqrt(r.squares / float64(r.n-1))
}

// Interval returns Student's 95% confidence interval of the mean, which is NaN for fewer than two numbers.
func (r *Running) Interval() (low, high float64) {
	if r.n < 2 {
		return math.NaN(), math.NaN()
	}
	half := critical(r.n-1) * r.SD() / math.Sqrt(float64(r.n))
	return r.Mean() - half, r.Mean() + half
}

const (
	maxRounded = 1000
	decimals   = 1e7
)

// critical returns the 97.5% quantile of Student's t, to seven decimals. The last
// bits of gonum's depend on the processor, so they are rounded away, and a test
// shows that none is near a tie. Beyond that test's reach, a series in 1/df serves.
func critical(df int) float64 {
	if df <= maxRounded {
		return math.Round(quantile(df)*decimals) / decimals
	}
	const (
		z      = 1.959963984540054
		first  = (z*z*z + z) / 4
		second = (5*z*z*z*z*z + 16*z*z*z + 3*z) / 96
	)
	return z + (first+second/float64(df))/float64(df)
}

func quantile(df int) float64 { return distuv.StudentsT{Sigma: 1, Nu: float64(df)}.Quantile(0.975) }
