package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"slices"

	"github.com/shoal-ecs/shoal"
)

// queueState is all that outlasts a tick.
type queueState struct{ Waiting []shoal.Entity }

// queueDefinition would hold the part's settings, if it had any.
type queueDefinition struct{}

func (queueDefinition) NewState() *queueState { return &queueState{} }
func (queueDefinition) Trim(s *queueState)    { s.Waiting = slices.Clone(s.Waiting) }

func (queueDefinition) Validate(s *queueState, alive func(shoal.Entity) bool) error {
	if slices.ContainsFunc(s.Waiting, func(e shoal.Entity) bool { return !alive(e) }) {
		return errors.New("holds a dead entity")
	}
	return nil
}

func (queueDefinition) Forget(s *queueState, dead []shoal.Entity) {
	gone := map[shoal.Entity]bool{}
	for _, e := range dead {
		gone[e] = true
	}
	s.Waiting = slices.DeleteFunc(s.Waiting, func(e shoal.Entity) bool { return gone[e] })
}

// A Queue lists entities in the order in which they joined. It is an immutable value.
type Queue struct {
	part  *shoal.Part
	state *queueState
}

func NewQueue(w *shoal.World, name string) Queue {
	part, state := shoal.NewPart(w, "queue", name, queueDefinition{})
	return Queue{part, state}
}

// Read returns a function that gives the system's body the queue.
func (q Queue) Read(sys *shoal.System) func() []shoal.Entity {
	use := q.part.Use(sys).Read()
	return func() []shoal.Entity {
		use.MustHold()
		return q.state.Waiting
	}
}

type arrival struct {
	order  uint64
	entity shoal.Entity
}

// arrivals is one system's buffer. During the body each list belongs to one worker.
type arrivals struct {
	byWorker [][]arrival
	all      []arrival
}

// Write returns a function by which a task has the entity in one of its rows join.
func (q Queue) Write(sys *shoal.System) func(t *shoal.Task, row int) {
	use := q.part.Use(sys).Write()
	buffer := shoal.BufferOf(use, func(b *arrivals) {
		use.OnStart(func() {
			if b.byWorker == nil { // at first, and after Shrink
				b.byWorker = make([][]arrival, use.Workers())
			}
			for i := range b.byWorker {
				b.byWorker[i] = b.byWorker[i][:0]
			}
		})
		use.After(shoal.Step{
			Start: func() (tasks, size int) { return 1, 1 },
			Run: func(_, _ int) error {
				b.all = b.all[:0]
				for _, list := range b.byWorker {
					b.all = append(b.all, list...)
				}
				slices.SortStableFunc(b.all, func(x, y arrival) int { return cmp.Compare(x.order, y.order) })
				for _, a := range b.all {
					q.state.Waiting = append(q.state.Waiting, a.entity)
				}
				return nil
			},
		})
	})
	return func(t *shoal.Task, row int) {
		worker := use.Worker(t)
		list := &buffer.byWorker[worker.Index()]
		*list = append(*list, arrival{worker.Order(), t.Entities()[row]})
	}
}

func Example_part() {
	type Ticket int

	build := func(workers int) (*shoal.Schedule, error) {
		w := shoal.NewWorld()
		tickets, queue := shoal.NewComponent[Ticket](w), NewQueue(w, "counter")
		for i := range 10_000 {
			tickets.Spawn(w, Ticket(i))
		}
		s := shoal.NewSchedule(w, shoal.Workers(workers))
		s.Add("arrive", func(sys *shoal.System) {
			ticket, join := shoal.Read[Ticket](sys), queue.Write(sys)
			sys.Each(func(t *shoal.Task) error {
				for row, number := range ticket.In(t) {
					if uint64(number)%100 == t.Tick() {
						join(t, row)
					}
				}
				return nil
			})
		})
		s.Add("serve", func(sys *shoal.System) {
			waiting := queue.Read(sys)
			sys.Once(func(t *shoal.Task) error {
				if t.Despawn(waiting()[0]); workers == 1 {
					fmt.Println(len(waiting()), "wait")
				}
				return nil
			})
		})
		return s, nil
	}
	if err := shoal.Verify(context.Background(), build, 3, 1, 4); err != nil {
		log.Fatal(err)
	}
	// Output:
	// 100 wait
	// 199 wait
	// 298 wait
}
