package viewer

import (
	"encoding/json"
	"maps"
	"math"
	"slices"
)

const (
	maxSamples = 1000 // about as many as a chart has pixels
	maxMetrics = 64
)

// A Number is written to JSON as null if it is not finite. It is a plain value.
type Number float64

// MarshalJSON implements [json.Marshaler].
func (n Number) MarshalJSON() ([]byte, error) {
	if v := float64(n); !math.IsNaN(v) && !math.IsInf(v, 0) {
		return json.Marshal(v)
	}
	return []byte("null"), nil
}

// A Sample is the metrics at one tick. It is immutable.
type Sample struct {
	Tick   uint64            `json:"tick"`
	Values map[string]Number `json:"values"`
}

func newSample(tick uint64, metrics map[string]float64) *Sample {
	s, names := &Sample{tick, map[string]Number{}}, slices.Sorted(maps.Keys(metrics))
	for _, name := range names[:min(len(names), maxMetrics)] {
		s.Values[name] = Number(metrics[name])
	}
	return s
}

// A series keeps evenly spread samples of a run of any length. It only appends
// to a slice that it has given out. It belongs to the session's driver.
type series struct {
	samples []*Sample
	spacing uint64
}

// wants reports whether a sample at this tick would be kept.
func (s *series) wants(tick uint64) bool {
	return len(s.samples) == 0 || tick >= s.samples[len(s.samples)-1].Tick+max(s.spacing, 1)
}

func (s *series) add(next *Sample) {
	if !s.wants(next.Tick) {
		return
	}
	if s.samples = append(s.samples, next); len(s.samples) > maxSamples {
		s.spacing = 2*(next.Tick-s.samples[0].Tick)/maxSamples + 1
		s.keep(func(sample *Sample) bool { return s.wants(sample.Tick) })
	}
}

func (s *series) keep(suits func(*Sample) bool) {
	all := s.samples
	s.samples = nil
	for _, sample := range all {
		if suits(sample) {
			s.samples = append(s.samples, sample)
		}
	}
}
