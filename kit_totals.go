package shoal

import (
	"github.com/shoal-ecs/shoal/internal/group"
	"github.com/shoal-ecs/shoal/internal/inline"
)

// Totals are like [Messages], but combine all the values sent to an entity into one, such as the
// damage dealt to it or the forces on it. They are cheaper than messages when only the sum, the
// maximum or the like matters. Values are combined in the fixed order, so even the rounding of a
// sum is the same on any worker count.
//
// A total can be read for as long as a message could.
//
// Totals is an immutable value, safe to copy and to share.
type Totals[T any] struct {
	part  *Part
	state *mailState[group.Folded[T]]
	fold  *group.Fold[T]
}

// NewTotals returns w's totals with this name. Each total starts as a copy of identity, made by
// assignment. Combining with identity must change nothing, like 0 in a sum. Several goroutines call
// combine at once, and it must not write to anything that its arguments point at.
func NewTotals[T any](w *World, name string, identity T, combine func(a, b T) T) Totals[T] {
	id := partID{kind: "totals", name: name}
	if combine == nil {
		panic("shoal: the " + id.String() + " have no function to combine values; give one, such as a sum")
	}
	p, state := NewPart(w, id.kind, name, totalsDefinition[T]{identity: identity})
	return Totals[T]{p, state, &group.Fold[T]{Identity: identity, Combine: combine}}
}

// totalsDefinition is immutable.
type totalsDefinition[T any] struct {
	mailDefinition[group.Folded[T], *group.Folded[T]]
	identity T
}

// Validate gives the free slots the present identity, which a migration would not make of the old one.
func (d totalsDefinition[T]) Validate(s *mailState[group.Folded[T]], alive func(Entity) bool) error {
	for i := range s.Bags {
		s.Bags[i].Mail.ResetFree(d.identity)
	}
	return d.mailDefinition.Validate(s, alive)
}

// Write declares that the system sends values. They are combined, in parallel, when it ends.
func (m Totals[T]) Write(sys *System) MessagesWriter[T] {
	return sendTo(m.part.Use(sys), m.state, m.fold.Seal, m.fold.Fill)
}

// Read declares that the system reads the totals.
func (m Totals[T]) Read(sys *System) TotalsReader[T] {
	return TotalsReader[T]{receiveFrom(m.part.Use(sys), m.state), m.fold}
}

// TotalsReader reads [Totals]. It is an immutable value, for use only in the body of the system
// that obtained it.
type TotalsReader[T any] struct {
	*inbox[group.Folded[T]]
	fold *group.Fold[T]
}

// For returns the total of the values sent to e and the broadcasts, or the identity if there are
// none. Each sending system has a subtotal of its broadcasts and then a subtotal of its messages to
// e. The subtotals are combined in the order in which the systems ran.
func (r TotalsReader[T]) For(e Entity) T {
	return inline.Call(func() T {
		r.use.MustHold()
		if bags := r.state.Bags; len(bags) == 1 && bags[0].Tick+1 >= r.world.Tick() && bags[0].Mail.ToAll() == nil {
			if slot := bags[0].Mail.Slot(e); slot != nil && slot.Serves(e) {
				return slot.Value
			}
		}
		return r.gather(e)
	})
}

// gather is For when the total may be in several parts, or is not in its slot.
func (r TotalsReader[T]) gather(e Entity) T {
	total := r.fold.Identity
	for i := range r.state.Bags {
		bag := &r.state.Bags[i]
		if !r.holds(bag) {
			continue
		}
		if part := bag.Mail.ToAll(); part != nil {
			total = r.fold.Combine(total, *part)
		}
		if part := bag.Mail.To(e); part != nil {
			total = r.fold.Combine(total, *part)
		}
	}
	return total
}
