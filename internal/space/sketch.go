package space

import "math"

// A sketcher rounds places to 16 bits a coordinate. A vector holds eight such
// sketches, and a cache line sixteen, so a search first rules out most points by
// their sketches, and loads only the rest. It never rules out one that is near.
//
// Coordinates repeat about every 16 radii, and a whole number of times in a
// period. So the difference of two, in 16 bits, is the short way round.
//
// It is plain data, safe for concurrent reading.
type sketcher struct {
	scale [3]float64 // units per length; 0 leaves the axis out
	// weight, over 2¹⁶, brings a radius to sketchRadius, or just under.
	weight [4]int16
}

const (
	sketchRadius = 1024
	// sketchLimit allows for rounding, which adds under 2.1 along each axis.
	sketchLimit = (sketchRadius + 4) * (sketchRadius + 4)
)

// A sketch has x in its low half and y in its high one, or else z and 0.
type sketch uint32

func newSketcher(m *Metric, b bounds) (s sketcher) {
	low, high := [...]float64{b.low.X, b.low.Y, b.low.Z}, [...]float64{b.high.X, b.high.Y, b.high.Z}
	for i := range s.scale {
		period := m.period[i]
		reach := beyond(m.radius, period)
		scale, largest := 1<<12/reach, max(-low[i], high[i])+reach
		if !math.IsInf(period, 0) {
			scale, largest = max(math.Round(period/reach/16), 1)*(1<<16)/period, period
		}
		// Further out, the product would be rounded by a good part of a unit.
		if scale > 0 && largest*scale < 1<<48 && low[i] < high[i] {
			s.scale[i], s.weight[i] = scale, int16(min(sketchRadius<<16/(reach*scale), math.MaxInt16))
		}
	}
	return s
}

func (s *sketcher) flat() bool { return s.scale[2] == 0 }

func (s *sketcher) xy(p *Vec) sketch {
	return sketch(uint16(int64(p.X*s.scale[0]))) | sketch(int64(p.Y*s.scale[1]))<<16
}

func (s *sketcher) z(p *Vec) sketch { return sketch(uint16(int64(p.Z * s.scale[2]))) }

// weighed returns the square of the difference between the low halves of two sketches.
func weighed(a, b sketch, weight int16) int32 {
	v := int32(int16(a-b)) * int32(weight) >> 16
	return v * v
}
