package shoal

import (
	"iter"

	"github.com/shoal-ecs/shoal/internal/group"
	"github.com/shoal-ecs/shoal/internal/inline"
)

// Messages carries values of type T to one entity or to all. They are how one
// entity changes another: the addressee reads its messages and changes itself.
//
// A system's messages can be read from when it ends until it runs again. Later systems see them in
// the same tick. Earlier systems, and the sender itself, see them when their schedule next runs. So
// a system that runs in every tick sees each message once. Other schedules can read them in the
// next tick only. [Stats] counts the messages that are lost.
//
// Messages is an immutable value, safe to copy and to share.
type Messages[T any] struct {
	part  *Part
	state *mailState[group.Mail[T]]
}

// NewMessages returns w's messages with this name.
func NewMessages[T any](w *World, name string) Messages[T] {
	p, state := NewPart(w, "messages", name, mailDefinition[group.Mail[T], *group.Mail[T]]{})
	return Messages[T]{p, state}
}

// Write declares that the system sends messages. They are sorted, in parallel, when it ends.
func (m Messages[T]) Write(sys *System) MessagesWriter[T] {
	return sendTo(m.part.Use(sys), m.state, (*group.Post[T]).SealFor, (*group.Post[T]).Fill)
}

// MessagesWriter sends messages. It is an immutable value, for use only in the tasks of the system
// that obtained it.
type MessagesWriter[T any] struct {
	use  *Use
	post *group.Post[T]
}

// Send sends v to one entity, which may be a pending spawn.
func (w MessagesWriter[T]) Send(t *Task, to Entity, v T) {
	inline.Do(func() {
		w.post.Send(w.use.Worker(t), to, v)
	})
}

// Broadcast sends v to all entities.
func (w MessagesWriter[T]) Broadcast(t *Task, v T) {
	w.post.SendAll(w.use.Worker(t), v)
}

// Read declares that the system reads messages.
func (m Messages[T]) Read(sys *System) MessagesReader[T] {
	return MessagesReader[T]{receiveFrom(m.part.Use(sys), m.state)}
}

// MessagesReader reads messages. It is an immutable value, for use only in the body of the system
// that obtained it.
type MessagesReader[T any] struct{ *inbox[group.Mail[T]] }

// For yields the messages sent to e, and the broadcasts. They come in the order in which the
// sending systems ran. Each system's broadcasts come first, and then its other messages, by chunk
// and then by call.
func (r MessagesReader[T]) For(e Entity) iter.Seq[T] { return r.letters(e, 2) }

// Broadcasts yields only the broadcast messages, in the same order as [MessagesReader.For].
func (r MessagesReader[T]) Broadcasts() iter.Seq[T] { return r.letters(Entity{}, 1) }

// letters yields from each bag the first so many of two kinds: the letters to
// all, and those to e. It calls yield in one place only, so that the compiler
// inlines the body of the caller's loop.
func (r MessagesReader[T]) letters(e Entity, kinds int) iter.Seq[T] {
	return func(yield func(T) bool) {
		r.use.MustHold()
		for i := range r.state.Bags {
			bag := &r.state.Bags[i]
			if !r.holds(bag) {
				continue
			}
			letters, to, left := bag.Mail.ToAll(), Entity{}, kinds
			for {
				for k := range letters {
					if letters[k].To == to && !yield(letters[k].Value) {
						return
					}
				}
				if left--; left == 0 {
					break
				}
				letters, to = bag.Mail.Near(e), e
			}
		}
	}
}
