package space

import (
	"errors"
	"fmt"

	"github.com/shoal-ecs/shoal/commands"
	"github.com/shoal-ecs/shoal/entity"
	"github.com/shoal-ecs/shoal/internal/buffer"
	"github.com/shoal-ecs/shoal/internal/step"
	"github.com/shoal-ecs/shoal/shard"
)

// A roll says where in a slice each entity is. It is never cleared, so whoever
// asks must check that the entity is indeed there.
//
// It is safe for concurrent reading, outside the steps of a caller.
type roll []*[shard.Size]uint32

func (r roll) find(e entity.ID) uint32 {
	if page := e.Index() / shard.Size; uint(page) < uint(len(r)) && r[page] != nil {
		return r[page][e.Index()%shard.Size]
	}
	return 0
}

// A caller fills a roll. It goes by way of a list for each shard, so that no two
// workers write one entry, even if an entity is there twice.
//
// It belongs to its steps.
type caller struct {
	queue    commands.Queue[answer]
	shards   []int
	entities column[entity.ID]
}

type answer struct{ slot, position uint32 }

// steps returns the steps that fill r from the column of entities that start gives,
// with its length. They fail if an entity is zero or is there twice.
func (c *caller) steps(workers int, r *roll, start func() (column[entity.ID], int)) []step.Step {
	deal := overStretches(func() (n int) {
		c.queue.Reset()
		c.queue.Buffer(workers - 1)
		c.entities, n = start()
		return n
	}, func(worker, task, from, to int) error {
		queue, entities := c.queue.Buffer(worker), c.entities
		for i := uint32(from); i < uint32(to); i++ {
			e := *entities.at(i)
			if e == (entity.ID{}) {
				return errNoEntity
			}
			queue.Push(int(e.Index()/shard.Size), uint64(task), answer{e.Index() % shard.Size, i})
		}
		return nil
	})
	enter := step.Step{
		Start: func() (tasks, size int) {
			if c.shards, size = c.queue.Lists(); size > 0 {
				*r = buffer.Extend(*r, max(len(*r), c.shards[len(c.shards)-1]+1))
			}
			return len(c.shards), size
		},
		Run: func(worker, task int) error { return c.enter(c.queue.Buffer(worker), *r, c.shards[task]) },
	}
	return []step.Step{deal, enter}
}

var errNoEntity = errors.New("a point was put for the zero Entity; a survey needs an entity for each point")

func (c *caller) enter(queue *commands.Buffer[answer], r roll, number int) error {
	if r[number] == nil {
		r[number] = new([shard.Size]uint32)
	}
	page := r[number]
	for _, answers := range queue.Merge(number) {
		for _, a := range answers {
			page[a.slot] = a.position
		}
	}
	for _, answers := range queue.Merge(number) {
		for _, a := range answers {
			if page[a.slot] != a.position {
				return fmt.Errorf("%v has two points; a survey has one result for each entity, so put each once, "+
					"or search with Near", *c.entities.at(a.position))
			}
		}
	}
	return nil
}
