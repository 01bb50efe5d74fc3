package checkpoint_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
)

// withSatchel builds a world of one entity, whose one system calls what newBody returns.
func withSatchel(newBody func() func(*shoal.Task, *satchel) error) func(int) (*shoal.Schedule, error) {
	return func(workers int) (*shoal.Schedule, error) {
		w, body := shoal.NewWorld(), newBody()
		shoal.NewComponent[satchel](w).Spawn(w, satchel{Items: []int{1}})
		s := shoal.NewSchedule(w, shoal.Workers(workers))
		s.Add("carry", func(sys *shoal.System) {
			satchels := shoal.Write[satchel](sys)
			sys.Each(func(task *shoal.Task) error { return body(task, &satchels.In(task)[0]) })
		})
		return s, nil
	}
}

func TestVerifyReplayFindsWhatVerifyPasses(t *testing.T) {
	const satchels = "the component checkpoint_test.satchel"
	for name, c := range map[string]struct {
		newBody func() func(*shoal.Task, *satchel) error
		tick    uint64
		index   uint32
		what    string
	}{
		"a shared slice, written long after the copy": {func() func(*shoal.Task, *satchel) error {
			return func(task *shoal.Task, s *satchel) error {
				if task.Tick() == 1 {
					task.Copy(task.Entities()[0])
				} else if task.Tick() == 6 {
					s.Items[0]++
				}
				return nil
			}
		}, 7, 2, satchels},
		"a transient field": {func() func(*shoal.Task, *satchel) error {
			return func(_ *shoal.Task, s *satchel) error {
				s.Cache++
				s.Items[0] = s.Cache
				return nil
			}
		}, 2, 1, satchels},
		"captured state": {func() func(*shoal.Task, *satchel) error {
			calls := 0
			return func(*shoal.Task, *satchel) error {
				if calls++; calls == 4 {
					return shoal.ErrStop
				}
				return nil
			}
		}, 2, 0, "whether a system stops the run"},
	} {
		t.Run(name, func(t *testing.T) {
			require.NoError(t, shoal.Verify(t.Context(), withSatchel(c.newBody), 9))
			err := shoal.VerifyReplay(t.Context(), withSatchel(c.newBody), 9, 1, 2)
			var d *shoal.Divergence
			require.ErrorAs(t, err, &d)
			assert.Equal(t, []any{c.tick, c.index, c.what, [2]int{2, 2}}, []any{d.Tick, d.Entity.Index(), d.What, d.Workers})
			assert.ErrorContains(t, err, "a replay first differs")
		})
	}
}

func TestVerifyReplayPassesSoundModels(t *testing.T) {
	require.NoError(t, shoal.VerifyReplay(t.Context(), func(workers int) (*shoal.Schedule, error) {
		return DefineColony(shoal.NewWorld(), workers).Populate(20).Schedule, nil
	}, 5, 1, 2))
	assert.NoError(t, shoal.VerifyReplay(t.Context(), withSatchel(func() func(*shoal.Task, *satchel) error {
		return func(task *shoal.Task, s *satchel) error {
			task.Copy(task.Entities()[0])
			if s.Items = append(slices.Clone(s.Items), 1); task.Tick() == 4 {
				return shoal.ErrStop
			}
			return nil
		}
	}), shoal.Forever))
}

func TestVerifyReplayBlamesNoReplayForWhatWorkersDifferIn(t *testing.T) {
	shared := 0
	err := shoal.VerifyReplay(t.Context(), withSatchel(func() func(*shoal.Task, *satchel) error {
		return func(_ *shoal.Task, s *satchel) error {
			shared++
			s.Items[0] = shared
			return nil
		}
	}), 3)
	assert.ErrorContains(t, err, "runs on 1 and 2 workers first differ in tick 0")
}

func TestVerifyReplayReportsAFailureInTheReplay(t *testing.T) {
	err := shoal.VerifyReplay(t.Context(), withSatchel(func() func(*shoal.Task, *satchel) error {
		done := map[uint64]error{}
		return func(task *shoal.Task, _ *satchel) error {
			defer func() { done[task.Tick()] = ErrBoom }()
			return done[task.Tick()]
		}
	}), 3)
	require.ErrorIs(t, err, ErrBoom)
	assert.ErrorContains(t, err, "in a replay")
}
