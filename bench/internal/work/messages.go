package work

import (
	"fmt"
	"math"

	"github.com/shoal-ecs/shoal"
)

// An account has the number that an entity sends in each tick, and the sum of what it got.
type account struct{ Gift, Got float64 }

func newAccount(i int) account { return account{Gift: float64(1 + i%7)} }

// checkAccounts wants all that was sent to have arrived, at as many as chance would reach.
func checkAccounts(n, steps int, get func(i int) account) error {
	var sent, got, missed float64
	for i := range n {
		a := get(i)
		sent, got = sent+a.Gift*float64(steps), got+a.Got
		if a.Got == 0 {
			missed++
		}
	}
	if want := float64(n) * math.Exp(-float64(steps)); math.Abs(missed-want) > 3+6*math.Sqrt(want) {
		return fmt.Errorf("%v entities got nothing, want about %.0f", missed, want)
	}
	return expect("sum received", got, sent)
}

// exchange is a trial of the systems that define adds, on n accounts.
func exchange(n, workers int, define func(w *shoal.World, s *shoal.Schedule, all []shoal.Entity)) *Trial {
	w, all := shoal.NewWorld(), make([]shoal.Entity, n)
	accounts, s := shoal.NewComponent[account](w), shoal.NewSchedule(w, shoal.Workers(workers))
	for i := range all {
		all[i] = accounts.Spawn(w, newAccount(i))
	}
	define(w, s, all)
	return &Trial{Units: n, run: ticks(s), warmUp: 1, check: func(steps int) error {
		return checkAccounts(n, steps, func(i int) account { return *accounts.Ref(all[i]) })
	}}
}

// messages has each entity send a number to a random one, which adds up what it got.
func messages(n, workers int) *Trial {
	return exchange(n, workers, func(w *shoal.World, s *shoal.Schedule, all []shoal.Entity) {
		gifts := shoal.NewMessages[float64](w, "gifts")
		s.Add("send", func(sys *shoal.System) {
			own, post := shoal.Read[account](sys), gifts.Write(sys)
			sys.Each(func(t *shoal.Task) error {
				accounts := own.In(t)
				for i, e := range t.Entities() {
					rng := t.Rand(e, 0)
					post.Send(t, all[rng.IntN(len(all))], accounts[i].Gift)
				}
				return nil
			})
		})
		s.Add("receive", func(sys *shoal.System) {
			own, post := shoal.Write[account](sys), gifts.Read(sys)
			sys.Each(func(t *shoal.Task) error {
				accounts := own.In(t)
				for i, e := range t.Entities() {
					for gift := range post.For(e) {
						accounts[i].Got += gift
					}
				}
				return nil
			})
		})
	})
}

// totals is messages with the numbers folded for each addressee, and drawn a chunk at a time.
func totals(n, workers int) *Trial {
	return exchange(n, workers, func(w *shoal.World, s *shoal.Schedule, all []shoal.Entity) {
		gifts := shoal.NewTotals(w, "gifts", 0, func(a, b float64) float64 { return a + b })
		s.Add("send", func(sys *shoal.System) {
			own, post := shoal.Read[account](sys), gifts.Write(sys)
			sys.Each(func(t *shoal.Task) error {
				accounts := own.In(t)
				for i, draw := range t.Float64s(0) {
					post.Send(t, all[int(draw*float64(len(all)))], accounts[i].Gift)
				}
				return nil
			})
		})
		s.Add("receive", func(sys *shoal.System) {
			own, sums := shoal.Write[account](sys), gifts.Read(sys)
			sys.Each(func(t *shoal.Task) error {
				accounts := own.In(t)
				for i, e := range t.Entities() {
					accounts[i].Got += sums.For(e)
				}
				return nil
			})
		})
	})
}

func plainMessages(n, _ int) *Trial {
	rng, accounts, inbox := newPCG(1), make([]account, n), make([]float64, n)
	for i := range accounts {
		accounts[i] = newAccount(i)
	}
	return &Trial{
		Units: n,
		run: repeat(func() {
			for i := range accounts {
				inbox[rng.IntN(n)] += accounts[i].Gift
			}
			for i := range accounts {
				accounts[i].Got += inbox[i]
			}
			clear(inbox)
		}),
		check: func(steps int) error { return checkAccounts(n, steps, func(i int) account { return accounts[i] }) },
	}
}
