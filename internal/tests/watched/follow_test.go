package watched_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/internal/inspect"
)

func TestFollowNamesEachSystem(t *testing.T) {
	t.Parallel()
	args := []string{"run", "pond", "-set", "drift=0", "-set", "label=x"}
	code, printed, _ := command(t, append(args, "-follow", " e-1:1")...)
	require.Zero(t, code)
	lines := strings.Split(strings.ReplaceAll(printed, `starve <img id=\"injected\" src=\"x\">`, "starve"), "\n")
	assert.Equal(t, []string{
		`tick 3: changed by "starve": watched_test.Energy 2 -> 1`,
		`tick 4: changed by "starve": watched_test.Energy 1 -> 0`,
		`tick 4: despawned by "starve": shoal.Vec.X was 10, shoal.Vec.Y was 50, shoal.Vec.Z was 0, watched_test.Energy was 0, watched_test.Note.Text was "x"`,
	}, lines[4:7])

	_, printed, _ = command(t, append(args, "-follow", fry, "-json")...)
	var result struct{ Follow []inspect.Event }
	require.NoError(t, json.Unmarshal([]byte(printed), &result))
	require.Len(t, result.Follow, 2)
	assert.Equal(t, "a cascade from "+firstFish+", its target in watched_test.Mother", result.Follow[1].Cause)

	_, _, note := command(t, append(args, "-follow", "E-99:1")...)
	assert.Contains(t, note, "was never alive")
	code, _, note = command(t, append(args, "-follow", "12")...)
	assert.Equal(t, 2, code)
	assert.Contains(t, note, "write one like")
}

func TestFollowChangesNoResult(t *testing.T) {
	t.Parallel()
	args := []string{"run", "wolfsheep", "-ticks", "15"}
	assert.Equal(t, digestOf(t, args...), digestOf(t, append(args, "-follow", secondFish, "-workers", "3")...))
	assert.Equal(t, digestOf(t, args...), digestOf(t, append(args, "-follow", secondFish, "-check")...))
}

// Each system here acts in the one tick, and most in the one barrier, which undoes what they did.
func TestEveryKindOfChangeIsBlamedOnItsAuthor(t *testing.T) {
	t.Parallel()
	type Bag struct{ Items []int }
	w := shoal.NewWorld()
	s := shoal.NewSchedule(w, shoal.Workers(3))
	energy, note, bag := shoal.NewComponent[Energy](w), shoal.NewComponent[Note](w), shoal.NewComponent[Bag](w)
	mother := shoal.NewRelation[Mother](w, shoal.Unlink)
	parent := energy.Spawn(w, 9)
	e := bag.Spawn(w, Bag{[]int{1}})
	note.OnAdd("charge", func(e shoal.Entity, n Note) {
		if n.Text == "watched" {
			energy.Set(w, e, 5)
		}
	})
	once := func(name string, f func(*shoal.Task)) {
		s.Add(name, func(sys *shoal.System) { sys.Once(func(t *shoal.Task) error { f(t); return nil }) })
	}
	once("give", func(t *shoal.Task) { energy.Set(t, e, 1) })
	once("raise", func(t *shoal.Task) { energy.Set(t, e, 2) })
	once("take", func(t *shoal.Task) { energy.Remove(t, e) })
	once("adopt", func(t *shoal.Task) { mother.Set(t, e, parent) })
	once("same", func(t *shoal.Task) { bag.Set(t, e, Bag{[]int{1}}) })
	s.Barrier()
	once("note", func(t *shoal.Task) { note.Set(t, e, Note{"watched"}) })
	once("orphan", func(t *shoal.Task) { t.Despawn(parent) })
	s.Add("direct", func(sys *shoal.System) {
		sys.Exclusive(func(*shoal.World) error {
			held, _ := bag.Get(e)
			held.Items[0] = 7
			w.SetName(e, "nemo")
			return nil
		})
	})
	once("kill", func(t *shoal.Task) { t.Despawn(e) })
	once("too late", func(t *shoal.Task) { t.Despawn(e) })

	var story []string
	stop := inspect.Follow(w, s, e, func(event inspect.Event) {
		story = append(story, strings.ReplaceAll(event.String(), "watched_test.", ""))
	})
	require.NoError(t, s.Run(t.Context(), 1))
	stop()
	assert.Equal(t, []string{
		`tick 0: present: Bag.Items.len = 1, Bag.Items[0] = 1`,
		`tick 0: added by "give": Energy = 1`,
		`tick 0: changed by "raise": Energy 1 -> 2`,
		`tick 0: removed by "take": Energy was 2`,
		`tick 0: relinked by "adopt": Mother = E-00000001:00001`,
		`tick 0: added by "note": Note.Text = "watched"`,
		`tick 0: added by an observer at the barrier after "orphan": Energy = 5`,
		`tick 0: relinked by the death of E-00000001:00001: Mother was E-00000001:00001`,
		`tick 0: changed by "direct": Bag.Items[0] 1 -> 7`,
		`tick 0: renamed by "direct": name = "nemo"`,
		`tick 0: despawned by "kill": Bag.Items.len was 1, Bag.Items[0] was 7, Energy was 5, Note.Text was "watched"`,
	}, story)
}
