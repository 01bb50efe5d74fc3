package world_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
	"github.com/shoal-ecs/shoal/internal/tests/probe"
)

// The barriers in this file are wide enough for workers to share links and cascades.

// A linkChange despawns its source, or changes its link in one relation.
type linkChange struct {
	source, target  shoal.Entity
	relation        int
	despawn, remove bool
}

// plainLinks does one thing after another. Its relations are in order of name, and the last does not cascade.
type plainLinks struct {
	alive   map[shoal.Entity]bool
	target  [3]map[shoal.Entity]shoal.Entity
	sources [3]map[shoal.Entity][]shoal.Entity
	log     []string
}

func (p *plainLinks) detach(relation int, source shoal.Entity) bool {
	target, linked := p.target[relation][source]
	delete(p.target[relation], source)
	p.sources[relation][target] = slices.DeleteFunc(p.sources[relation][target], func(e shoal.Entity) bool { return e == source })
	return linked
}

func (p *plainLinks) despawn(e shoal.Entity, dead []shoal.Entity) []shoal.Entity {
	if !p.alive[e] {
		return dead
	}
	p.alive[e], p.log = false, append(p.log, fmt.Sprint("dead ", e))
	return append(dead, e)
}

func (p *plainLinks) barrier(changes []linkChange) {
	var dead []shoal.Entity
	var links []linkChange
	for _, c := range changes {
		switch {
		case !p.alive[c.source]:
			p.log = append(p.log, fmt.Sprint("stale ", c.source))
		case c.despawn:
			dead = p.despawn(c.source, dead)
		default:
			links = append(links, c)
		}
	}
	for doomed := p.relink(links); len(dead)+len(doomed) > 0; doomed = nil {
		for _, e := range dead {
			for relation := range p.target {
				p.detach(relation, e)
				for _, source := range slices.Clone(p.sources[relation][e]) {
					if p.detach(relation, source); relation < 2 {
						doomed = append(doomed, source)
					}
				}
			}
		}
		dead = nil
		for _, e := range doomed {
			dead = p.despawn(e, dead)
		}
	}
}

func (p *plainLinks) relink(links []linkChange) (doomed []shoal.Entity) {
	var candidates []linkChange
	dangling := map[linkChange]bool{}
	for _, c := range links {
		key := linkChange{source: c.source, relation: c.relation}
		was := dangling[key]
		dangling[key] = false
		switch current, linked := p.target[c.relation][c.source]; {
		case !p.alive[c.source], !c.remove && linked && current == c.target:
		case c.remove:
			if !p.detach(c.relation, c.source) && !was {
				p.log = append(p.log, fmt.Sprint("needless ", c.source))
			}
		case p.alive[c.target]:
			p.detach(c.relation, c.source)
			p.target[c.relation][c.source] = c.target
			p.sources[c.relation][c.target] = append(p.sources[c.relation][c.target], c.source)
		default:
			p.detach(c.relation, c.source)
			candidates, dangling[key] = append(candidates, key), c.relation < 2
		}
	}
	for _, key := range candidates {
		if dangling[key] {
			doomed = append(doomed, key.source)
		}
	}
	return doomed
}

type anyRelation interface {
	Set(c shoal.Commands, source, target shoal.Entity)
	Remove(c shoal.Commands, source shoal.Entity)
	Target(source shoal.Entity) (shoal.Entity, bool)
}

func TestWideBarriersAgreeWithOneChangeAfterAnother(t *testing.T) {
	type (
		a struct{}
		b struct{}
		c struct{}
	)
	outcome := func(workers int) []byte {
		var log []string
		f := NewFixture(t, shoal.Strict(func(err error) {
			words, why := strings.Fields(strings.Split(err.Error(), " did nothing")[0]), "stale "
			if strings.HasSuffix(err.Error(), "no target") {
				why = "needless "
			}
			log = append(log, why+words[len(words)-1])
		}))
		probe.CrampShards(f.World, 4, 1500)
		rc, rb, ra := shoal.NewRelation[c](f.World, shoal.Unlink), shoal.NewRelation[b](f.World, shoal.Cascade), shoal.NewRelation[a](f.World, shoal.Cascade)
		relations, all := []anyRelation{ra, rb, rc}, f.Populate(6000)
		plain := plainLinks{alive: map[shoal.Entity]bool{}}
		for i := range relations {
			plain.target[i], plain.sources[i] = map[shoal.Entity]shoal.Entity{}, map[shoal.Entity][]shoal.Entity{}
		}
		for i, e := range all {
			if plain.alive[e] = true; i%50 == 0 {
				f.SetName(e, fmt.Sprint(i))
			}
		}
		f.OnDespawn("log", func(e shoal.Entity) { log = append(log, fmt.Sprint("dead ", e)) })
		r := rand.New(rand.NewPCG(1, 2))
		for _, step := range []struct{ changes, deaths int }{{12000, 0}, {500, 10}, {6000, 400}, {3000, 1500}} {
			changes := make([]linkChange, step.changes)
			for i := range changes {
				c := linkChange{source: all[r.IntN(len(all))], target: all[r.IntN(len(all))], relation: r.IntN(3), remove: r.IntN(8) == 0}
				if c.despawn = r.IntN(step.changes) < step.deaths; i > 0 && r.IntN(4) == 0 {
					c.source, c.relation = changes[i-1].source, changes[i-1].relation
				}
				if i > 1 && r.IntN(4) == 0 {
					c.target = changes[i-2].target
				}
				changes[i] = c
			}
			Emit(t, f.World, workers, "change", len(changes), func(*shoal.System) func(*shoal.Task, int) {
				return func(task *shoal.Task, i int) {
					switch c := changes[i]; {
					case c.despawn:
						task.Despawn(c.source)
					case c.remove:
						relations[c.relation].Remove(task, c.source)
					default:
						relations[c.relation].Set(task, c.source, c.target)
					}
				}
			})
			plain.barrier(changes)
			require.Equal(t, plain.log, log)
			require.NoError(t, probe.CheckInvariants(f.World))
			for _, e := range all {
				for i, sources := range [][]shoal.Entity{slices.Collect(ra.Sources(e)), slices.Collect(rb.Sources(e)), slices.Collect(rc.Sources(e))} {
					if target, _ := relations[i].Target(e); target != plain.target[i][e] || !slices.Equal(sources, plain.sources[i][e]) {
						t.Fatalf("%v in relation %d has %v and %v, not %v and %v", e, i, target, sources, plain.target[i][e], plain.sources[i][e])
					}
				}
			}
		}
		assert.Less(t, f.Len(), len(all)/2)
		assert.NotZero(t, f.Len())
		return fmt.Append(SnapshotOf(t, f.World), f.Stats().Applied, f.Stats().Skipped)
	}
	assert.True(t, slices.Equal(outcome(1), outcome(3)), "the snapshots or the counts depend on the workers")
}

func TestTheLinksOfAFailedTickAreDropped(t *testing.T) {
	OnWorkers(t, func(t *testing.T, workers int) {
		f := NewFixture(t)
		likes, e, s, fail := f.Likes(), f.Populate(3), f.Schedule(workers), true
		s.Add("link", Once(func(task *shoal.Task) {
			if fail {
				likes.Set(task, e[1], e[0])
				panic(ErrBoom)
			}
			likes.Set(task, e[2], e[0])
		}))
		require.ErrorIs(t, s.Run(t.Context(), 1), ErrBoom)
		fail = false
		RunTicks(t, s, 1)
		assert.Equal(t, e[2:], slices.Collect(likes.Sources(e[0])))
		assert.NoError(t, probe.CheckInvariants(f.World))
	})
}

func TestSteadyLinksAndCascadesDoNotAllocate(t *testing.T) {
	f := NewFixture(t)
	childOf, s := f.ChildOf(), f.Schedule(1)
	var root shoal.Entity
	s.Add("replant", Once(func(task *shoal.Task) {
		task.Despawn(root)
		root = task.Spawn()
		for range 3000 {
			childOf.Set(task, task.Spawn(), root)
		}
	}))
	RunTicks(t, s, 30)
	ctx := t.Context()
	var err error
	assert.Zero(t, testing.AllocsPerRun(5, func() { err = s.Run(ctx, 1) }))
	require.NoError(t, err)
	assert.Equal(t, 3001, f.Len())
}
