package shoal

import (
	"slices"

	"github.com/shoal-ecs/shoal/internal/buffer"
	"github.com/shoal-ecs/shoal/internal/group"
	"github.com/shoal-ecs/shoal/internal/step"
	"github.com/shoal-ecs/shoal/shard"
)

// mail is what one system sent in one turn, as [Messages] or [Totals] keep it.
type mail[M any] interface {
	*M
	// Shards returns the number of its boxes for shards.
	Shards() int
	// Undeliverable counts the letters in one of those to entities that are not alive.
	Undeliverable(box int, slots []*shard.Shard) int
	// Follow readies it, with any contents, to replace the last. A digest tells nil from
	// empty, so which of the two it is must not depend on whether its memory was used before.
	Follow(last *M)
	Valid() bool
	Trim()
}

// mailState has what each system last sent, the oldest first. It is guarded by the access sets.
type mailState[M any] struct {
	Bags []mailbag[M] `restore:"in place"`
}

type mailbag[M any] struct {
	Sender  string
	Tick    uint64
	Mail    M
	receipt *receipt `shoal:"-"` // nil if the bag came from another world
}

// mailDefinition is immutable.
type mailDefinition[M any, P mail[M]] struct{}

func (mailDefinition[M, P]) NewState() *mailState[M] { return new(mailState[M]) }

func (mailDefinition[M, P]) Validate(s *mailState[M], _ func(Entity) bool) error {
	return wellFormed(!slices.ContainsFunc(s.Bags, func(b mailbag[M]) bool { return !P(&b.Mail).Valid() }))
}

func (mailDefinition[M, P]) Trim(s *mailState[M]) {
	for i := range s.Bags {
		P(&s.Bags[i].Mail).Trim()
	}
}

// senders has the names of a schedule's systems that send to a part. It does not change during a Run.
type senders struct{ names []string }

// An outbox is one system's buffer for sending. It is guarded by the access sets.
type outbox[T, M any] struct {
	post group.Post[T]
	// The system's last bag is kept until the tick has completed, and then lends its memory to the next.
	last      mailbag[M]
	lastPlace int // among the bags, or -1 if there was none
	renewed   bool
	// A system in a Repeat replaces bags of the same tick too. The latest of those lends
	// its memory to the next, and their receipts wait for the tick's end.
	spare    M
	replaced []*receipt
}

// sendTo declares that a system sends to a part's bags. When it ends, even if it
// did not run, it gets a new bag: seal returns the tasks in which fill fills that.
func sendTo[T, M any, P mail[M]](u *Use, s *mailState[M],
	seal func(*group.Post[T], *M) (tasks, letters int), fill func(_ *group.Post[T], worker, task int, _ *M),
) MessagesWriter[T] {
	return MessagesWriter[T]{u, &BufferOf(u.Write(), func(out *outbox[T, M]) {
		var bag *mailbag[M]
		var dropped int
		all := sharedOf[senders](u)
		u.onAccept(func() { all.names = append(all.names, u.systemName()) })
		u.onTurn(func(bool) { out.post.Begin(u.Workers()) })
		u.After(out.post.Flush())
		u.afterAnyTurn(step.New(func() (tasks, letters int) {
			var before *M
			bag, before = out.renew(s, u.systemName(), u.world().Tick())
			P(&bag.Mail).Follow(before)
			dropped += out.post.End(len(u.world().slots()))
			tasks, letters = seal(&out.post, &bag.Mail)
			*bag.receipt = receipt{letters: letters}
			return tasks, letters
		}, func(worker, task int) { fill(&out.post, worker, task, &bag.Mail) }))
		u.OnEnd(func(failed bool) {
			switch {
			case !out.renewed:
			case failed:
				out.undo(s, u.systemName())
			default:
				if u.lose(int64(dropped)); out.lastPlace >= 0 && out.last.receipt != nil {
					out.last.receipt.expire(u)
				}
				for _, r := range out.replaced {
					r.expire(u)
				}
			}
			out.renewed, out.replaced, dropped = false, out.replaced[:0], 0
		})
	}).post}
}

// renew gives the sender a bag that is the newest, in place of its last, whose mail it returns too.
func (out *outbox[T, M]) renew(s *mailState[M], sender string, tick uint64) (_ *mailbag[M], before *M) {
	place := slices.IndexFunc(s.Bags, func(b mailbag[M]) bool { return b.Sender == sender })
	if out.renewed {
		return out.renewAgain(s, place), &out.spare
	}
	next := mailbag[M]{sender, tick, out.last.Mail, out.last.receipt}
	if next.receipt == nil {
		next.receipt = new(receipt)
	}
	out.last, out.renewed = mailbag[M]{}, true
	if out.lastPlace = place; out.lastPlace >= 0 {
		out.last = s.Bags[out.lastPlace]
		s.Bags = slices.Delete(s.Bags, out.lastPlace, out.lastPlace+1)
	}
	s.Bags = append(s.Bags, next)
	return &s.Bags[len(s.Bags)-1], &out.last.Mail
}

// renewAgain is renew for a later sub-step.
func (out *outbox[T, M]) renewAgain(s *mailState[M], place int) *mailbag[M] {
	next, n := s.Bags[place], len(out.replaced)
	if out.replaced = buffer.Extend(out.replaced, n+1); out.replaced[n] == nil {
		out.replaced[n] = new(receipt)
	}
	next.Mail, out.spare = out.spare, next.Mail
	next.receipt, out.replaced[n] = out.replaced[n], next.receipt
	s.Bags = append(slices.Delete(s.Bags, place, place+1), next)
	return &s.Bags[len(s.Bags)-1]
}

// undo reverses renew, once those of later systems have been undone.
func (out *outbox[T, M]) undo(s *mailState[M], sender string) {
	if s.Bags = slices.DeleteFunc(s.Bags, func(b mailbag[M]) bool { return b.Sender == sender }); out.lastPlace >= 0 {
		s.Bags = slices.Insert(s.Bags, out.lastPlace, out.last)
	} else if len(s.Bags) == 0 {
		s.Bags = nil // as it started; a digest tells that from empty
	}
	out.last = mailbag[M]{}
}

// An inbox is one system's view of a part's bags. It is immutable after the set-up.
type inbox[M any] struct {
	use     *Use
	state   *mailState[M]
	world   *World
	senders *senders
}

// holds reports whether the system can read a bag: that of a sender in its own
// schedule until the sender's next turn, and any other until the end of the next tick.
func (in *inbox[M]) holds(b *mailbag[M]) bool {
	return b.Tick+1 >= in.world.Tick() || slices.Contains(in.senders.names, b.Sender)
}

// receiveFrom declares that a system reads a part's bags, and has what it misses counted.
func receiveFrom[M any, P mail[M]](u *Use, s *mailState[M]) *inbox[M] {
	in := &inbox[M]{u.Read(), s, u.world(), sharedOf[senders](u)}
	BufferOf(u, func(a *audit[M, P]) { a.attach(u, in) })
	return in
}
