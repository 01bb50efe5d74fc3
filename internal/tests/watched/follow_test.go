package watched_test

import (
	"encoding/json"
	"path/filepath"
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
	_, byNumber, _ := command(t, append(args, "-follow", "4294967297")...)
	assert.Equal(t, strings.Split(printed, "\n")[:7], strings.Split(byNumber, "\n")[:7], "as the column entity of -agents has it")

	_, printed, _ = command(t, append(args, "-follow", fry, "-json")...)
	var result struct{ Follow []inspect.Event }
	require.NoError(t, json.Unmarshal([]byte(printed), &result))
	require.Len(t, result.Follow, 2)
	assert.Equal(t, "a cascade from "+firstFish+", its target in watched_test.Mother", result.Follow[1].Cause)

	_, _, note := command(t, append(args, "-follow", "E-99:1")...)
	assert.Contains(t, note, "was never alive")
	saved := filepath.Join(t.TempDir(), "pond.ckpt")
	command(t, append(args, "-ticks", "6", "-save", saved)...)
	_, _, note = command(t, "run", "-load", saved, "-follow", firstFish)
	assert.Contains(t, note, "has not been alive since tick 6")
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
	addOnce(s, "give", func(t *shoal.Task) { energy.Set(t, e, 1) })
	addOnce(s, "raise", func(t *shoal.Task) { energy.Set(t, e, 2) })
	addOnce(s, "take", func(t *shoal.Task) { energy.Remove(t, e) })
	addOnce(s, "adopt", func(t *shoal.Task) { mother.Set(t, e, parent) })
	addOnce(s, "same", func(t *shoal.Task) { bag.Set(t, e, Bag{[]int{1}}) })
	s.Barrier()
	addOnce(s, "note", func(t *shoal.Task) { note.Set(t, e, Note{"watched"}) })
	addOnce(s, "orphan", func(t *shoal.Task) { t.Despawn(parent) })
	s.Add("direct", func(sys *shoal.System) {
		sys.Exclusive(func(*shoal.World) error {
			held, _ := bag.Get(e)
			held.Items[0] = 7
			w.SetName(e, "nemo")
			return nil
		})
	})
	addOnce(s, "kill", func(t *shoal.Task) { t.Despawn(e) })
	addOnce(s, "too late", func(t *shoal.Task) { t.Despawn(e) })

	story, err := storyOf(t, w, s, e, 1)
	require.NoError(t, err)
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

// storyOf follows e through some ticks.
func storyOf(t *testing.T, w *shoal.World, s *shoal.Schedule, e shoal.Entity, ticks int) (story []string, err error) {
	t.Helper()
	stop := inspect.Follow(w, s, e, func(event inspect.Event) {
		story = append(story, strings.ReplaceAll(event.String(), "watched_test.", ""))
	})
	err = s.Run(t.Context(), ticks)
	stop()
	return story, err
}

func addOnce(s *shoal.Schedule, name string, f func(*shoal.Task)) {
	s.Add(name, func(sys *shoal.System) { sys.Once(func(t *shoal.Task) error { f(t); return nil }) })
}

func TestACommandThatDidNothingIsNotBlamed(t *testing.T) {
	t.Parallel()
	w := shoal.NewWorld()
	s, energy, note := shoal.NewSchedule(w), shoal.NewComponent[Energy](w), shoal.NewComponent[Note](w)
	mother := shoal.NewRelation[Mother](w, shoal.Cascade)
	e, first, second, late := energy.Spawn(w, 1), energy.Spawn(w, 1), energy.Spawn(w, 1), energy.Spawn(w, 1)
	w.SetName(first, "taken")
	note.OnAdd("meddle", func(_ shoal.Entity, n Note) {
		if n.Text == "move" {
			mother.Set(w, e, first)
		} else {
			w.Despawn(e)
		}
	})
	addOnce(s, "name", func(t *shoal.Task) { t.SetName(e, "nemo") })
	addOnce(s, "steal", func(t *shoal.Task) { t.SetName(e, "taken") })
	addOnce(s, "adopt", func(t *shoal.Task) { mother.Set(t, e, second) })
	addOnce(s, "adopt again", func(t *shoal.Task) { mother.Set(t, e, second) })
	s.Barrier()
	addOnce(s, "overruled", func(t *shoal.Task) { mother.Set(t, e, late); note.Spawn(t, Note{"move"}) })
	s.Barrier()
	addOnce(s, "rescue", func(t *shoal.Task) { mother.Set(t, e, second); mother.Set(t, late, first); note.Spawn(t, Note{"kill"}) })
	s.Barrier()
	addOnce(s, "doom", func(t *shoal.Task) { mother.Set(t, late, e) })

	twin, err := w.Clone()
	require.NoError(t, err)
	story, err := storyOf(t, w, s, e, 1)
	require.NoError(t, err)
	assert.Equal(t, []string{
		`tick 0: renamed by "name": name = "nemo"`,
		`tick 0: relinked by "adopt": Mother = E-00000003:00001`,
		`tick 0: relinked by an observer at the barrier after "overruled": Mother E-00000003:00001 -> E-00000002:00001`,
		`tick 0: despawned by an observer at the barrier after "rescue": Energy was 1`,
	}, story[1:])

	require.NoError(t, w.Restore(twin))
	story, err = storyOf(t, w, s, late, 1)
	require.NoError(t, err)
	assert.Contains(t, story, `tick 0: despawned by a cascade from E-00000001:00001, its target in Mother, which "doom" had just given it: Energy was 1`)
}

func TestANewbornDiesWithItsMother(t *testing.T) {
	t.Parallel()
	w := shoal.NewWorld()
	s, energy, mother := shoal.NewSchedule(w), shoal.NewComponent[Energy](w), shoal.NewRelation[Mother](w, shoal.Cascade)
	parent, child := energy.Spawn(w, 9), shoal.Entity{}
	addOnce(s, "bear", func(t *shoal.Task) { child = energy.Spawn(t, 1); mother.Set(t, child, parent) })
	addOnce(s, "hunt", func(t *shoal.Task) { t.Despawn(parent) })
	start, err := w.Clone()
	require.NoError(t, err)
	require.NoError(t, s.Run(t.Context(), 1))
	require.NoError(t, w.Restore(start))
	story, err := storyOf(t, w, s, child, 1)
	require.NoError(t, err)
	assert.Equal(t, []string{
		`tick 0: spawned by "bear": Energy = 1`,
		`tick 0: despawned by a cascade from E-00000001:00001, its target in Mother, which "bear" had just given it: Energy was 1`,
	}, story)
}

func TestASkippedSystemAndAFailedTickInAStory(t *testing.T) {
	t.Parallel()
	w := shoal.NewWorld()
	s, e := shoal.NewSchedule(w, shoal.Workers(3)), shoal.NewComponent[Energy](w).Spawn(w, 0)
	for i, name := range []string{"always", "even", "fail", "after"} {
		s.Add(name, func(sys *shoal.System) {
			energy := shoal.Write[Energy](sys)
			sys.When(func() bool { return []bool{true, w.Tick() == 0, w.Tick() == 1, w.Tick() == 1}[i] })
			sys.Each(func(t *shoal.Task) error {
				if energy.In(t)[0]++; name == "fail" {
					t.Despawn(e)
					return assert.AnError
				}
				return nil
			})
		})
	}
	story, err := storyOf(t, w, s, e, 2)
	require.ErrorIs(t, err, assert.AnError)
	assert.Equal(t, []string{
		`tick 0: changed by "always": Energy 0 -> 1`,
		`tick 0: changed by "even": Energy 1 -> 2`,
		`tick 1: changed by "always": Energy 2 -> 3`,
		`tick 1: changed by "fail": Energy 3 -> 4`,
	}, story[1:])
}

func TestAStoryNamesTheSubstep(t *testing.T) {
	t.Parallel()
	w := shoal.NewWorld()
	s, energy := shoal.NewSchedule(w), shoal.NewComponent[Energy](w)
	e := energy.Spawn(w, 0)
	s.Repeat(2, func() {
		s.Add("grow", func(sys *shoal.System) {
			own := shoal.Write[Energy](sys)
			sys.Each(func(t *shoal.Task) error {
				own.In(t)[0]++
				energy.Set(t, e, 10*own.In(t)[0])
				return nil
			})
		})
	})
	addOnce(s, "reset", func(t *shoal.Task) { energy.Set(t, e, 0) })
	story, err := storyOf(t, w, s, e, 1)
	require.NoError(t, err)
	assert.Equal(t, []string{
		`tick 0, sub-step 0: changed by "grow": Energy 0 -> 1`,
		`tick 0, sub-step 0: changed by "grow": Energy 1 -> 10`,
		`tick 0, sub-step 1: changed by "grow": Energy 10 -> 11`,
		`tick 0, sub-step 1: changed by "grow": Energy 11 -> 110`,
		`tick 0: changed by "reset": Energy 110 -> 0`,
	}, story[1:])
}
