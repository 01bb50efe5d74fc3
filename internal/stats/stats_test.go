package stats

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

func of(values ...float64) *Running {
	var r Running
	for _, v := range values {
		r.Add(v)
	}
	return &r
}

func TestSummaries(t *testing.T) {
	r := of(1e9+2, math.NaN(), 1e9+4, 1e9+6)
	low, high := r.Interval()
	assert.Equal(t, []float64{3, 1e9 + 4, 2}, []float64{float64(r.N()), r.Mean(), r.SD()})
	assert.InDeltaSlice(t, []float64{4 - 4.968275, 4 + 4.968275}, []float64{low - 1e9, high - 1e9}, 1e-6)
	assert.Equal(t, []float64{0.1, 0}, []float64{of(0.1, 0.1, 0.1).Mean(), of(0.1, 0.1, 0.1).SD()})
	assert.True(t, math.IsInf(of(1, math.Inf(1), 2).Mean(), 1))

	low, _ = of(1).Interval()
	for _, v := range []float64{of().Mean(), of(1).SD(), low} {
		assert.True(t, math.IsNaN(v))
	}
}

func TestNoProcessorCanRoundAQuantileTheOtherWay(t *testing.T) {
	for df := 1; df <= maxRounded; df++ {
		_, fraction := math.Modf(quantile(df) * decimals)
		assert.Greater(t, math.Abs(fraction-0.5)/decimals, 1e-11, df)
	}
	for _, df := range []int{maxRounded + 1, 50_000} {
		assert.InDelta(t, quantile(df), critical(df), 1/decimals)
	}
}
