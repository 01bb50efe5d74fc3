package runner

import (
	"fmt"
	"strconv"
)

// stats are what -stats adds to a result. They are not changed once made.
type stats struct {
	Shards  int      `json:"shards"`
	Tables  int      `json:"tables"`
	Bytes   int64    `json:"bytes"`
	Applied int64    `json:"applied"`
	Skipped int64    `json:"skipped"`
	Timings []timing `json:"timings"`
}

// A timing is a shoal.Timing in seconds. It is a plain value.
type timing struct {
	Name    string  `json:"name"`
	Barrier bool    `json:"barrier"`
	Seconds float64 `json:"seconds"`
}

func (s *simulation) stats() *stats {
	w := s.world.Stats()
	all := &stats{w.Shards, w.Tables, w.Bytes, w.Applied, w.Skipped, []timing{}}
	for _, t := range s.schedule.Timings() {
		all.Timings = append(all.Timings, timing{t.Name, t.Barrier, t.Time.Seconds()})
	}
	return all
}

// summary is for a run of so many ticks.
func (s *stats) summary(ticks uint64) string {
	text := "\nWorld:\n" + table("  ", [][]string{
		{"shards", strconv.Itoa(s.Shards)},
		{"tables", strconv.Itoa(s.Tables)},
		{"bytes", fmt.Sprintf("%d (%.1f MiB)", s.Bytes, float64(s.Bytes)/(1<<20))},
		{"changes applied", strconv.FormatInt(s.Applied, 10)},
		{"changes skipped", strconv.FormatInt(s.Skipped, 10)},
	})
	var total float64
	for _, t := range s.Timings {
		total += t.Seconds
	}
	rows := [][]string{{"system", fmt.Sprintf("%10s  %11s  %6s", "seconds", "ms per tick", "share")}}
	add := func(name string, seconds float64) {
		share := 0.0
		if total > 0 {
			share = 100 * seconds / total
		}
		rows = append(rows, []string{name, fmt.Sprintf("%10.4f  %11.4f  %5.1f%%", seconds, 1000*seconds/float64(max(ticks, 1)), share)})
	}
	for _, t := range s.Timings {
		if t.Barrier {
			add("(barrier)", t.Seconds)
		} else {
			add(printable(t.Name), t.Seconds)
		}
	}
	add("(all)", total)
	return text + "\nTime, summed over workers:\n" + table("  ", rows)
}
