package shoal

import (
	"sync/atomic"

	"github.com/shoal-ecs/shoal/internal/step"
)

// Marking each message as it is read would cost as much as reading it. So a message
// counts as lost if its addressee was not alive for any reader, if a reading system
// was skipped while it waited, or if its sender replaced it before any reader ran.

// A receipt says what became of a bag. It changes only when a tick ends.
type receipt struct {
	letters, undeliverable int
	read, missed, expired  bool
	counted                int // as lost, so far
}

// settle brings the part's count up to date.
func (r *receipt) settle(u *Use) {
	lost := r.undeliverable
	if r.missed || r.expired && !r.read {
		lost = r.letters
	}
	u.lose(int64(lost - r.counted))
	r.counted = lost
}

// expire is for a bag that its sender has replaced.
func (r *receipt) expire(u *Use) {
	r.expired = true
	r.settle(u)
}

// An audit is what one reading system finds in a tick. It belongs to that
// system's steps, whose tasks only add to the visits' counts.
type audit[M any, P mail[M]] struct {
	visits []visit[M]
	turns  int    // that the steps have seen: one in a tick, or one in each sub-step
	ran    []bool // by turn; written by the body's job, which may run beside the steps
}

type visit[M any] struct {
	mail          *M // good until the system's body ends
	receipt       *receipt
	firstTask     int
	turn          int
	undeliverable atomic.Int64
}

func (a *audit[M, P]) attach(u *Use, in *inbox[M]) {
	u.inspect(step.New(func() (tasks, size int) {
		for i := range in.state.Bags {
			if b := &in.state.Bags[i]; b.receipt != nil && b.receipt.letters > 0 && in.holds(b) {
				a.visits = append(a.visits, visit[M]{mail: &b.Mail, receipt: b.receipt, firstTask: tasks, turn: a.turns})
				tasks, size = tasks+P(&b.Mail).Shards(), size+b.receipt.letters
			}
		}
		a.turns++
		return tasks, size
	}, func(_, task int) {
		i := len(a.visits) - 1
		for a.visits[i].firstTask > task {
			i--
		}
		v := &a.visits[i]
		if n := P(v.mail).Undeliverable(task-v.firstTask, u.world().slots()); n > 0 {
			v.undeliverable.Add(int64(n))
		}
	}))
	u.onTurn(func(runs bool) { a.ran = append(a.ran, runs) })
	u.OnEnd(func(failed bool) {
		for i := range a.visits {
			if v := &a.visits[i]; !failed {
				v.sign(u, a.ran[v.turn])
			}
		}
		clear(a.visits)
		a.visits, a.turns, a.ran = a.visits[:0], 0, a.ran[:0]
	})
}

func (v *visit[M]) sign(u *Use, ran bool) {
	r, n := v.receipt, int(v.undeliverable.Load())
	if ran && (!r.read || n < r.undeliverable) {
		r.read, r.undeliverable = true, n
	}
	r.missed = r.missed || !ran
	r.settle(u)
}
