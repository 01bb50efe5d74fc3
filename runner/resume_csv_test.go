package runner_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shoal-ecs/shoal"
)

// walked is the CSV of five ticks of walk.
const walked = "tick,sum\n0,1\n1,2\n2,3\n3,4\n4,5\n5,6\n"

func savedAtTick3(t *testing.T) {
	t.Chdir(t.TempDir())
	succeed(t, "-ticks 3 -save a", walk(nil))
}

func TestACSVCutAnywhereIsContinuedOrLeftAlone(t *testing.T) {
	savedAtTick3(t)
	for _, whole := range []string{walked, "\ufeff" + strings.ReplaceAll(walked, "\n", "\r\n")} {
		for cut := 1; cut <= len(whole); cut++ {
			write(t, "a.csv", whole[:cut])
			if cut < strings.Index(whole, "3,4") {
				refuse(t, 1, "cannot be continued from tick 3", "-load a -ticks 5 -csv a.csv", walk(nil))
				assert.Equal(t, whole[:cut], contents(t, "a.csv"))
			} else {
				succeed(t, "-load a -ticks 5 -csv a.csv", walk(nil))
				assert.Equal(t, whole, contents(t, "a.csv"), "cut at %d", cut)
			}
		}
	}
}

func TestCSVsThatAreContinued(t *testing.T) {
	savedAtTick3(t)
	const late = "tick,sum\n3,4\n4,5\n5,6\n"
	for before, want := range map[string]string{
		walked + "6,7\n7,":                          walked,
		walked + "6" + strings.Repeat("\x00", 9000): walked,
		"tick,sum\n3,4\n":                           late,
		"":                                          late,
	} {
		write(t, "a.csv", before)
		succeed(t, "-load a -ticks 5 -csv a.csv", walk(nil))
		assert.Equal(t, want, contents(t, "a.csv"))
	}
	assert.Contains(t, call(t.Context(), "run -load a -ticks 5 -csv new.csv", walk(nil)).stderr, "starts at tick 3")
	assert.Equal(t, late, contents(t, "new.csv"))
	succeed(t, "-load a -ticks 3 -csv new.csv", walk(nil))
	assert.Equal(t, "tick,sum\n3,4\n", contents(t, "new.csv"))
}

func TestCSVsThatAreLeftAlone(t *testing.T) {
	savedAtTick3(t)
	for before, want := range map[string]string{
		"tick,sum\n":                "no rows",
		"tick,sum\n0,1\n1,2\n":      "ends at tick 1, so rows are missing",
		"tick,sum\n0,1\n2,3\n3,4\n": "line 3 has tick 2 after tick 0",
		"tick,sum\n3,4\n3,4\n":      "line 3 has tick 3 after tick 3",
		"tick,sum\n4,5\n":           "starts later, at tick 4",
		"tick,mean\n3,4\n":          `the columns ["tick" "mean"]`,
		"tick,sum\n3,9\n4,9\n":      "from another run",
		"tick,sum\n2,3\n3,9":        `starts with "3,9"`,
		"tick,sum\n2,x\n3,4\n":      "not a number",
		walked + "total,21\n":       `line 8 has "total" for a tick`,
		walked + "6,7,8\n":          "line 8",
		walked + "my notes":         "its last line",
	} {
		write(t, "a.csv", before)
		refuse(t, 1, want, "-load a -save b -csv a.csv", walk(nil))
		assert.Equal(t, before, contents(t, "a.csv"))
	}
	write(t, "a.csv", walked)
	refuse(t, 1, "failed in tick 3", "-load a -csv a.csv", walk(at(3, func() error { return errors.New("no") })))
	assert.Equal(t, walked, contents(t, "a.csv"), "a false start")
	assert.Equal(t, []string{"a", "a.csv"}, folder(t))
}

func TestAResumedAnimationStartsAtTheCheckpoint(t *testing.T) {
	m := filmed(t, nil)
	define := m.Define
	m.Define = func(w *shoal.World, s *shoal.Schedule, p params) {
		shoal.NewComponent[uint64](w)
		define(w, s, p)
	}
	for _, line := range []string{"-ticks 3 -save a", "-load a"} {
		succeed(t, line+allFiles, m)
	}
	assert.Equal(t, []int{3, 4, 5}, filmedTicks(t))
	assert.Equal(t, "tick,n\n0,2\n1,3\n2,4\n3,5\n4,6\n5,7\n", contents(t, "a.csv"))
}
