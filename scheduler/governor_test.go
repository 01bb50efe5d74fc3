package scheduler

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

// thriftyLaps returns how many of the next thousand laps are thrifty, if each takes as long as cost says.
func thriftyLaps(g *governor, cost func(lap int, thrift bool) time.Duration) (n int) {
	for lap := range 1000 {
		thrift := g.worthSharing() == thrifty
		if g.took = cost(lap, thrift); thrift {
			n++
		}
		g.endLap()
	}
	return n
}

func TestGovernorKeepsToTheFasterWay(t *testing.T) {
	rising := func(extra time.Duration) func(int, bool) time.Duration {
		return func(lap int, thrift bool) time.Duration {
			if thrift {
				return time.Duration(100+50*lap) + extra
			}
			return time.Duration(100 + 50*lap)
		}
	}
	assert.Greater(t, thriftyLaps(new(governor), rising(-10)), 950)
	var g governor
	assert.Less(t, thriftyLaps(&g, rising(10)), 25)
	thriftyLaps(&g, rising(-10))
	assert.Greater(t, thriftyLaps(&g, rising(-10)), 950, "it notices a change")
	assert.Less(t, thriftyLaps(new(governor), func(int, bool) time.Duration { return 0 }), 25, "a clock that stands still")
}
