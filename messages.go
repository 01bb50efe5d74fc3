package shoal

import (
	"iter"
	"slices"

	"github.com/shoal-ecs/shoal/internal/group"
	"github.com/shoal-ecs/shoal/scheduler"
)

// Messages carries values of type T to one entity or to all. They are how one
// entity changes another: the addressee reads its messages and changes itself.
//
// What a system sends can be read from its end until it comes round again: by
// the later systems of that tick, and by the earlier ones and itself in the
// next. So a system that runs in every tick sees each message once.
//
// Messages is an immutable value, safe to copy and to share.
type Messages[T any] struct {
	holding *holding
	state   *messagesState[T]
}

type messagesState[T any] struct {
	Bags []mailbag[T] // one for each sender, the oldest first
}

type mailbag[T any] struct {
	Sender string
	Tick   uint64
	Mail   group.Mail[T]
}

// NewMessages returns w's messages with this name.
func NewMessages[T any](w *World, name string) Messages[T] {
	h, state := hold[messagesState[T]](w, holdingID{kind: "messages", name: name}, primary, nil)
	return Messages[T]{h, state}
}

// Write declares that the system sends messages. They are sorted, in parallel, when it ends.
func (m Messages[T]) Write(sys *System) MessagesWriter[T] {
	return MessagesWriter[T]{sys, writerOf(sys, m.holding, func(post *group.Post[T]) {
		var mail *group.Mail[T]
		sys.starts = append(sys.starts, func() { post.Begin(sys.schedule.workers) })
		sys.after = append(sys.after, step(m.holding, func() (tasks, size int) {
			if !sys.ran {
				post.Begin(sys.schedule.workers)
			}
			mail = m.state.renew(sys.name, sys.world.Tick())
			return post.SealFor(mail)
		}, func(w *scheduler.Worker, box int) { post.Fill(w, box, mail) }))
	})}
}

// renew makes the sender's bag the newest, and returns its mail.
func (s *messagesState[T]) renew(sender string, tick uint64) *group.Mail[T] {
	var bag mailbag[T]
	if i := slices.IndexFunc(s.Bags, func(b mailbag[T]) bool { return b.Sender == sender }); i >= 0 {
		bag = s.Bags[i]
		s.Bags = slices.Delete(s.Bags, i, i+1)
	}
	bag.Sender, bag.Tick = sender, tick
	s.Bags = append(s.Bags, bag)
	return &s.Bags[len(s.Bags)-1].Mail
}

// MessagesWriter sends messages. It is an immutable value, for the tasks of the
// system that asked for it.
type MessagesWriter[T any] struct {
	sys  *System
	post *group.Post[T]
}

// Send sends v to one entity, which may be a pending spawn.
func (w MessagesWriter[T]) Send(t *Task, to Entity, v T) {
	t.mustBelongTo(w.sys)
	w.post.Send(t.worker, to, v)
}

// Broadcast sends v to all.
func (w MessagesWriter[T]) Broadcast(t *Task, v T) {
	t.mustBelongTo(w.sys)
	w.post.SendAll(t.worker, v)
}

// Read declares that the system reads messages.
func (m Messages[T]) Read(sys *System) MessagesReader[T] {
	sys.readHolding(m.holding)
	return MessagesReader[T]{sys.world, m.state}
}

// MessagesReader reads messages. It is an immutable value, for the body of the
// system that asked for it.
type MessagesReader[T any] struct {
	world *World
	state *messagesState[T]
}

// For yields the messages to e and to all: by sending system in the order they
// ran, its broadcasts first, and then by chunk and call.
func (r MessagesReader[T]) For(e Entity) iter.Seq[T] {
	return func(yield func(T) bool) { r.each(e, true, yield) }
}

// Broadcasts yields only the messages to all, in the same order.
func (r MessagesReader[T]) Broadcasts() iter.Seq[T] {
	return func(yield func(T) bool) { r.each(Entity{}, false, yield) }
}

func (r MessagesReader[T]) each(e Entity, personal bool, yield func(T) bool) {
	for i := range r.state.Bags {
		bag := &r.state.Bags[i]
		if bag.Tick+1 < r.world.Tick() {
			continue // its sender belongs to a schedule that no longer runs
		}
		for _, letter := range bag.Mail.ToAll() {
			if !yield(letter.Value) {
				return
			}
		}
		if !personal {
			continue
		}
		for _, letter := range bag.Mail.Near(e) {
			if letter.To == e && !yield(letter.Value) {
				return
			}
		}
	}
}
