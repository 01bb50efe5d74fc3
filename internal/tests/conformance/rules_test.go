package conformance_test

import (
	"bytes"
	"encoding/gob"
	"errors"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
)

var errBoom = errors.New("boom")

func lost(w *shoal.World) map[string]int64 { return maps.Collect(w.Stats().Lost.ByPart()) }

func TestAllThatIsPutIsSeenAndNothingIsReported(t *testing.T) {
	eachKind(t, 0, 0, func(t *testing.T, k kind) {
		for _, option := range []shoal.ScheduleOption{shoal.Workers(1), shoal.Workers(3), shoal.Check()} {
			r := newRig(t, k, option)
			seen := r.pipeline(ownKey)
			RunTicks(t, r.s, 3)
			assert.Equal(t, []int{entities, entities, entities}, *seen)
			assert.Zero(t, r.Stats().Lost)
		}
	})
}

// failing adds a system that fails in one tick, once.
func failing(s *shoal.Schedule, tick uint64) {
	failed := false
	s.Add("fail", func(sys *shoal.System) {
		sys.Once(func(t *shoal.Task) error {
			if t.Tick() != tick || failed {
				return nil
			}
			failed = true
			return errBoom
		})
	})
}

func TestAFailedTickCanBeRunAgain(t *testing.T) {
	eachKind(t, 0, 0, func(t *testing.T, k kind) {
		for _, workers := range []int{1, 4} {
			for _, where := range []string{"beside", "after", "after a barrier"} {
				for tick := range 3 {
					r := newRig(t, k, shoal.Workers(workers))
					if where == "beside" { // so the part's steps may be cut short anywhere
						failing(r.s, uint64(tick))
					}
					seen := r.pipeline(ownKey)
					if where == "after a barrier" {
						r.s.Barrier()
					}
					if where != "beside" {
						failing(r.s, uint64(tick))
					}
					RunTicks(t, r.s, tick)
					digest := DigestOf(t, r.World)
					require.ErrorIs(t, r.s.Run(t.Context(), 1), errBoom)
					if k.traits&undone != 0 {
						assert.Equal(t, digest, DigestOf(t, r.World))
					}
					if k.traits&undone != 0 && r.value != nil {
						assert.Equal(t, min(tick, 1), r.value()(), "the last tick's result")
					}
					fresh := NewFixture(t)
					k.define(fresh.World)
					require.NoError(t, fresh.Load(bytes.NewReader(SnapshotOf(t, r.World))), "the state is valid")
					*seen = nil
					RunTicks(t, r.s, 2)
					assert.Equal(t, []int{entities, entities}, *seen, "%s, tick %d, %d workers", where, tick, workers)
					assert.Zero(t, r.Stats().Lost)
				}
			}
		}
	})
}

func TestAFailedTickKeepsWhatEarlierSystemsHaveYetToRead(t *testing.T) {
	eachKind(t, undone, oneTick, func(t *testing.T, k kind) {
		r := newRig(t, k)
		seen := r.reader("read")
		for i, name := range []string{"first half", "second half"} {
			r.writer(name, false, func(t *shoal.Task, key int) int {
				if t.Tick() > 0 || key/(entities/2) != i {
					return -1
				}
				return key
			})
		}
		r.s.Barrier()
		failing(r.s, 1)
		require.ErrorIs(t, r.s.Run(t.Context(), 2), errBoom)
		RunTicks(t, r.s, 2)
		assert.Equal(t, []int{0, entities, entities, 0}, *seen)
	})
}

func TestAnUnrelatedScheduleChangesNothing(t *testing.T) {
	eachKind(t, 0, oneTick, func(t *testing.T, k kind) {
		r := newRig(t, k)
		seen := r.reader("read")
		r.writer("write", false, ownKey)
		r.complete()
		other := r.Schedule(1)
		other.Add("unrelated", Once(func(*shoal.Task) {}))
		for range 100 {
			RunTicks(t, r.s, 1)
			RunTicks(t, other, 1)
		}
		assert.Equal(t, append([]int{0}, slices.Repeat([]int{entities}, 99)...), *seen)
		assert.Zero(t, r.Stats().Lost)
	})
}

func TestCheckNamesBothSystemsOfABorrowedReader(t *testing.T) {
	lookup := kind{name: "Health", define: func(*shoal.World) subject {
		return subject{write: func(*shoal.System, bool) writeFunc { return func(*shoal.Task, shoal.Entity, int) {} },
			read: func(sys *shoal.System) readFunc {
				in := shoal.Lookup[Health](sys)
				return func(_ *shoal.Task, e shoal.Entity, _ int) int { return int(*in.Ref(e)) }
			}}
	}}
	test := func(t *testing.T, k kind) {
		for _, otherSchedule := range []bool{false, true} {
			r := newRig(t, k, shoal.Check())
			r.writer("write", false, ownKey)
			var see readFunc
			r.s.Add("owner", func(sys *shoal.System) {
				see = r.read(sys)
				sys.Once(IdleBody)
			})
			if otherSchedule {
				r.s = shoal.NewSchedule(r.World, shoal.Check())
			}
			e := r.Spawn()
			r.s.Add("borrower", Once(func(t *shoal.Task) { see(t, e, 0) }))
			err := r.s.Run(t.Context(), 1)
			assert.ErrorContains(t, err, `system "borrower"`)
			assert.ErrorContains(t, err, `system "owner" asked for`)
		}
	}
	eachKind(t, 0, bare, test)
	t.Run("lookup", func(t *testing.T) { test(t, lookup) })
}

func TestAWriterServesOnlyItsOwnSystem(t *testing.T) {
	eachKind(t, 0, 0, func(t *testing.T, k kind) {
		r := newRig(t, k)
		var put writeFunc
		r.s.Add("owner", func(sys *shoal.System) {
			put = r.write(sys, false)
			sys.Once(IdleBody)
		})
		e := r.Spawn()
		r.s.Add("borrower", Once(func(t *shoal.Task) { put(t, e, 0) }))
		assert.ErrorContains(t, r.s.Run(t.Context(), 1), `system "borrower" uses what system "owner" asked for`)
	})
}

// twoWriters has one system put 300 keys, and another the other 500.
func twoWriters(r rig, add bool, between func()) *[]int {
	r.writer("first", add, func(_ *shoal.Task, key int) int { return key | -oneIf(key >= 300) })
	between()
	r.writer("second", add, func(_ *shoal.Task, key int) int { return key | -oneIf(key < 300) })
	r.complete()
	return r.reader("read")
}

func TestTwoSystemsCanPutIntoOnePart(t *testing.T) {
	eachKind(t, 0, 0, func(t *testing.T, k kind) {
		for _, option := range []shoal.ScheduleOption{shoal.Workers(1), shoal.Workers(3), shoal.Check()} {
			r := newRig(t, k, option)
			seen := twoWriters(r, true, func() {})
			RunTicks(t, r.s, 3)
			assert.Equal(t, []int{entities, entities, entities}, *seen)
		}
	})
}

func TestCheckReportsAWriteThatIsReplacedUnread(t *testing.T) {
	eachKind(t, replaced, 0, func(t *testing.T, k kind) {
		r := newRig(t, k)
		seen := twoWriters(r, false, func() {})
		RunTicks(t, r.s, 2)
		assert.Equal(t, []int{500, 500}, *seen, "replacing stays")

		r = newRig(t, k, shoal.Check())
		twoWriters(r, false, func() {})
		err := r.s.Run(t.Context(), 1)
		assert.ErrorContains(t, err, `system "second" failed in tick 0: check: it replaces what system "first" put`)
		assert.ErrorContains(t, err, k.name)

		if r = newRig(t, k, shoal.Check()); r.finish == nil {
			twoWriters(r, false, func() {
				r.reader("between", func(sys *shoal.System) { sys.Every(2) })
				r.writer("adds nothing", true, func(*shoal.Task, int) int { return -1 })
			})
			RunTicks(t, r.s, 2)
		}
	})
}

func TestLostMessagesAreCounted(t *testing.T) {
	eachKind(t, mailed, 0, func(t *testing.T, k kind) {
		for name, c := range map[string]struct {
			setUp func(r rig)
			want  int64
		}{
			"to the dead, in 3 ticks": {func(r rig) {
				dead := r.Spawn()
				r.Despawn(dead)
				r.s.Add("write", func(sys *shoal.System) {
					put := r.write(sys, false)
					Once(func(t *shoal.Task) { put(t, dead, 0) })(sys)
				})
				r.reader("read")
				r.reader("read too")
			}, 3},
			"to the zero handle and a far one": {func(r rig) {
				r.s.Add("write", func(sys *shoal.System) {
					put := r.write(sys, false)
					Once(func(t *shoal.Task) {
						put(t, shoal.Entity{}, 0)
						put(t, shoal.EntityFromBits(1<<32|900<<14), 0)
					})(sys)
				})
				r.reader("read")
			}, 6},
			"to those who die before they read": {func(r rig) {
				r.writer("write", false, killing(r))
				r.s.Barrier()
				r.reader("read")
			}, 10},
			"to those who read before they die": {func(r rig) {
				r.pipeline(killing(r))
				r.s.Barrier()
				r.reader("read too")
			}, 0},
			"to a reader that runs every 10 ticks": {func(r rig) {
				r.writer("write", false, ownKey)
				r.reader("read", func(sys *shoal.System) { sys.Every(10) })
			}, 2 * entities},
			"to no reader": {func(r rig) { r.writer("write", false, ownKey) }, 2 * entities},
		} {
			reports := 0
			f := NewFixture(t, shoal.Strict(func(error) { reports++ }))
			f.Populate(entities)
			r := rig{f, k.define(f.World), f.Schedule(2)}
			c.setUp(r)
			RunTicks(t, r.s, 3)
			assert.Equal(t, c.want, lost(r.World)[k.name], name)
			assert.Len(t, lost(r.World), int(min(c.want, 1)), name)
			assert.Zero(t, reports, "Strict stays as it was")
		}
	})
}

// killing is ownKey, but despawns ten entities in the first tick.
func killing(r rig) func(*shoal.Task, int) int {
	all := slices.Collect(r.Query().Entities())
	return func(t *shoal.Task, key int) int {
		if key < 10 && t.Tick() == 0 {
			t.Despawn(all[key])
		}
		return key
	}
}

func TestAValueIsTheCallersToKeep(t *testing.T) {
	eachKind(t, 0, 0, func(t *testing.T, k kind) {
		r := newRig(t, k)
		if r.value == nil {
			return
		}
		r.writer("write", false, func(t *shoal.Task, key int) int {
			if t.Tick() == 0 {
				return key
			}
			return (entities - 1 - key) | -oneIf(key == entities-1)
		})
		RunTicks(t, r.s, 1)
		kept := r.value()
		require.Equal(t, 1, kept())
		RunTicks(t, r.s, 3)
		assert.Equal(t, 1, kept())
	})
}

func TestVerifyNamesAPartThatDependsOnTheWorkers(t *testing.T) {
	eachKind(t, 0, oneTick, func(t *testing.T, k kind) {
		verify := func(keyOf func(workers, key int) int) error {
			return shoal.Verify(t.Context(), func(workers int) (*shoal.Schedule, error) {
				r := newRig(t, k, shoal.Workers(workers))
				r.pipeline(func(_ *shoal.Task, key int) int { return keyOf(workers, key) })
				return r.s, nil
			}, 2)
		}
		require.NoError(t, verify(func(_, key int) int { return key }))
		divergence, ok := errors.AsType[*shoal.Divergence](verify(func(workers, key int) int { return key / workers }))
		require.True(t, ok)
		assert.Contains(t, divergence.What, k.name)
	})
}

// eventful adds systems whose load comes and goes, one of them often skipped, and
// a reader whose condition reads too. It returns what that has seen.
func eventful(r rig) *[]int {
	if r.peek != nil {
		r.s.Add("peek", func(sys *shoal.System) {
			sys.When(r.peek(sys))
			sys.Once(func(t *shoal.Task) error {
				t.Spawn()
				return nil
			})
		})
	}
	seen := r.reader("read")
	for half, name := range []string{"first", "second"} {
		r.writer(name, true, func(t *shoal.Task, key int) int {
			if idle := t.Tick() >= 3 && t.Tick() < 7; idle || key%2 != half {
				return -1
			}
			return entities - 1 - key
		}, func(sys *shoal.System) {
			sys.When(func() bool { return r.Tick() != 2 && (half == 0 || r.Tick() != 8) })
		})
	}
	r.complete()
	return seen
}

func TestCarryingOrShrinkingAtAnyTickChangesNothing(t *testing.T) {
	const ticks = 9
	eachKind(t, 0, oneTick, func(t *testing.T, k kind) {
		untouched := newRig(t, k)
		wantSeen := eventful(untouched)
		var want [][]byte
		for range ticks {
			RunTicks(t, untouched.s, 1)
			want = append(want, SnapshotOf(t, untouched.World))
		}
		test := func(t *testing.T, carry CarryFunc) {
			for _, at := range []int{2, 4, 7} {
				r := newRig(t, k)
				seen := eventful(r)
				RunTicks(t, r.s, at)
				w := carry(r.World, func(w *shoal.World) {
					r = rig{Fixture{World: w}, k.define(w), shoal.NewSchedule(w)}
					seen = eventful(r)
				})
				*seen = nil
				for tick := at; tick < ticks; tick++ {
					RunTicks(t, r.s, 1)
					require.True(t, bytes.Equal(want[tick], SnapshotOf(t, w)), "from tick %d, in tick %d", at, tick)
				}
				assert.Equal(t, (*wantSeen)[at:], *seen)
			}
		}
		EachCarrier(t, test)
		test(t, func(w *shoal.World, _ func(*shoal.World)) *shoal.World {
			require.NoError(t, w.Shrink())
			return w
		})
	})
}

func TestCheckAlwaysCatchesAnEntityThatEntersFromTwoTasks(t *testing.T) {
	eachKind(t, oneTick, 0, func(t *testing.T, k kind) {
		r := newRig(t, k, shoal.Workers(4), shoal.Check())
		e := r.Spawn()
		r.s.Add("write", func(sys *shoal.System) {
			put := r.write(sys, false)
			EachIndex(sys, 2, func(t *shoal.Task, i int) error {
				put(t, e, i)
				return nil
			})
			sys.ChunkSize(1)
		})
		for range 50 {
			require.ErrorContains(t, r.s.Run(t.Context(), 1), "entered one contest twice")
		}
	})
}

func TestStoppingInARowStillUpdatesTheOthers(t *testing.T) {
	f := NewFixture(t)
	grid, s := shoal.NewGrid[int](f.World, "grid", shoal.Lattice{Width: 1, Height: 4}), f.Schedule(1)
	s.Add("update", func(sys *shoal.System) {
		grid.Read(sys)
		grid.UpdateRows(sys, func(_ *shoal.Task, y int, row []int) error {
			row[0] = 7
			return []error{nil, shoal.ErrStop, nil, nil}[y]
		})
	})
	RunTicks(t, s, shoal.Forever)
	assert.Equal(t, []int{7, 7, 7, 7}, grid.Cells())
}

func TestStatsCanStillBeComparedAndEncoded(t *testing.T) {
	stats, back := shoal.Stats{Lost: "3 messages \"it\"\n"}, shoal.Stats{}
	var wire bytes.Buffer
	require.NoError(t, gob.NewEncoder(&wire).Encode(stats))
	require.NoError(t, gob.NewDecoder(&wire).Decode(&back))
	assert.True(t, stats == back)
	assert.Nil(t, shoal.NewCollection[int](shoal.NewWorld(), "empty").Value())
}
