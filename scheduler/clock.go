package scheduler

import "time"

// coarsestGrain is the longest step of any clock that Go runs on, which is that of Windows.
const coarsestGrain = 16 * time.Millisecond

// A clock tells the time since it was made. It is immutable.
type clock struct {
	now func() time.Duration
	// grain is how far a reading may be out. Work that is shorter mostly seems to take no time.
	grain time.Duration
}

// newClock finds the grain of now. Waiting for a coarse clock to move would take
// milliseconds, so one that stands still for a moment is taken for the coarsest.
func newClock(now func() time.Duration) clock {
	c, last := clock{now, coarsestGrain}, now()
	for reads, steps := 0, 0; reads < 256 && steps < 3; reads++ {
		if t := now(); t > last {
			c.grain, last, steps = min(c.grain, t-last), t, steps+1
		}
	}
	return c
}

func systemClock() clock {
	origin := time.Now()
	return newClock(func() time.Duration { return time.Since(origin) })
}

// A pace estimates the time that a unit of some work takes. On a fine clock that
// is the last reading. On a coarse one most readings are 0 and a few are far too
// long, but their sum is right, so it adds them up until they span a few grains.
//
// Its zero value knows nothing. Its owner guards it.
type pace struct {
	took, units float64 // recent sums
	each        float64 // nanoseconds per unit
}

// add records that so many units, more than 0, took this long by a clock of this grain.
func (p *pace) add(units float64, took, grain time.Duration) {
	if memory := 2 * float64(grain); p.took > memory {
		p.took, p.units = memory, p.units*memory/p.took
	}
	p.took, p.units = p.took+float64(took), p.units+units
	// In doubt the work is long: sharing short work wastes microseconds, and
	// keeping long work to one worker wastes all the others.
	p.each = (p.took + float64(grain)) / p.units
}

// of estimates the time of so many units; with nothing to go by, a long one.
func (p *pace) of(units int) time.Duration {
	if p.units == 0 {
		return time.Hour
	}
	return time.Duration(min(p.each*float64(units), float64(time.Hour)))
}
