package scheduler

import "time"

// Sharing a short job moves its data between the cores' caches, and the next job
// pays for that too. Whether it is worth it depends on the model and the machine,
// so the pool tries both ways on whole laps, and keeps the faster for a while.
const (
	// Work below eager is never shared: handing it out would take longer. Work
	// above thrifty always is.
	eager   = 15 * time.Microsecond
	thrifty = 500 * time.Microsecond

	// A trial is three stages: eager, thrifty and eager again, so that a load that
	// rises or falls favours neither. A stage's first lap only moves the data.
	stageLaps = 3
	trialLaps = 3 * stageLaps
	// Trials get rarer for as long as they agree.
	shortestRest, longestRest = 32, 1024
)

// A governor decides which work is worth sharing. It belongs to the pool's driver.
type governor struct {
	grain    time.Duration    // of the clock
	took     time.Duration    // so far in this lap
	lap      int              // since the last trial began
	quickest [3]time.Duration // of each stage's laps
	rest     int              // laps between trials
	thrift   bool             // what the last trial chose
}

// Lap says that the plans since the last call are a round, which will be repeated
// in much the same way. The pool uses that to find out how much sharing pays.
// Under WebAssembly it also lets timers, other goroutines and the host run.
// Only the function passed to [Pool.Run] may call it.
func (p *Pool) Lap() {
	p.governor.endLap()
	p.yield()
}

func (g *governor) worthSharing() time.Duration {
	if g.lap/stageLaps == 1 || g.lap >= trialLaps && g.thrift {
		return thrifty
	}
	return eager
}

func (g *governor) endLap() {
	if stage, step := g.lap/stageLaps, g.lap%stageLaps; g.lap < trialLaps && (step <= 1 || g.took < g.quickest[stage]) {
		g.quickest[stage] = g.took
	}
	g.took = 0
	switch g.lap++; g.lap {
	case trialLaps:
		// Each reading may be a grain out, which must not pass for a gain.
		thrift := 2*(g.quickest[1]+2*g.grain) < g.quickest[0]+g.quickest[2]
		if thrift != g.thrift {
			g.rest = 0
		}
		g.thrift, g.rest = thrift, min(max(2*g.rest, shortestRest), longestRest)
	case trialLaps + g.rest:
		g.lap = 0
	}
}
