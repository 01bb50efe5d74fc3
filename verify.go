package shoal

import (
	"cmp"
	"context"
	"fmt"
	"slices"
)

// Divergence is the first difference that [Verify] or [VerifyReplay] found. It is immutable.
type Divergence struct {
	// Tick is the number of ticks completed: 0 if the worlds differ from the start.
	Tick uint64
	// Workers are the two worker counts whose worlds differ. For a replay they are equal.
	Workers [2]int
	// Entity is the lowest entity that differs, or zero if no entity does.
	Entity Entity
	// What names the component, resource or other state that differs.
	What string
}

// Error says where the worlds differ, and what to look for.
func (d *Divergence) Error() string {
	return fmt.Sprintf("shoal: runs on %d and %d workers first differ %s; look for shared variables, "+
		"map order, clocks or other random numbers, and try the Check option", d.Workers[0], d.Workers[1], d.where())
}

func (d *Divergence) where() string {
	what := d.What
	if d.Entity != (Entity{}) {
		what += " of " + d.Entity.String()
	}
	if d.Tick == 0 {
		return "before the first tick: " + what
	}
	return fmt.Sprintf("in tick %d, counting from 0: %s", d.Tick-1, what)
}

const whetherStopped = "whether a system stops the run"

// Verify tests that the number of workers changes no result. It runs a model on several worker
// counts (by default 1, 2, 3 and 8) in step. After each tick it compares all that [World.Digest]
// covers, and also the parts that a digest leaves out, such as reductions. It returns a
// [*Divergence] for the first difference, or else the first error of a run. It ends early if a
// system stops the runs, so ticks may be [Forever].
//
// build must create and populate a new world, and return its schedule with the given number of
// [Workers]. All the worlds are in memory at once.
func Verify(ctx context.Context, build func(workers int) (*Schedule, error), ticks int, workers ...int) error {
	return verify(ctx, build, ticks, workers, false)
}

func verify(ctx context.Context, build func(workers int) (*Schedule, error), ticks int, workers []int, replays bool) error {
	if len(workers) == 0 {
		workers = []int{1, 2, 3, 8}
	}
	if len(workers) < 2 || slices.Min(workers) < 1 || ticks < Forever {
		return fmt.Errorf("shoal: Verify for %d ticks on %v workers; give 0 or more ticks or Forever, and two or more counts from 1", ticks, workers)
	}
	if replays {
		workers = append(slices.Clip(workers), workers[len(workers)-1])
	}
	runs := make([]*Schedule, len(workers))
	for i, n := range workers {
		s, err := build(n)
		if err != nil {
			return err
		}
		if s.workers != n || slices.ContainsFunc(runs[:i], func(other *Schedule) bool { return other.world == s.world }) {
			return fmt.Errorf("shoal: Verify: build(%d) must return a schedule with Workers(%d) on a world of its own", n, n)
		}
		runs[i] = s
	}
	var r *replay
	if replays {
		r, runs = &replay{again: runs[len(runs)-1], straight: runs[len(runs)-2]}, runs[:len(runs)-1]
	}
	for left := ticks; ; left-- {
		if err := compareRuns(runs); err != nil {
			return err
		}
		// A replay comes second, or it would be blamed for what any two runs differ in.
		if r != nil {
			if err := r.catchUp(ctx, left != ticks); err != nil {
				return err
			}
		}
		if left == 0 || left < ticks && runs[0].Stopped() {
			return nil
		}
		for _, s := range runs {
			if err := s.Run(ctx, 1); err != nil {
				return fmt.Errorf("on %d workers: %w", s.workers, err)
			}
			if s.Stopped() != runs[0].Stopped() {
				return &Divergence{Tick: s.world.Tick(), Workers: [2]int{workers[0], s.workers}, What: whetherStopped}
			}
		}
	}
}

func compareRuns(runs []*Schedule) error {
	sums := make([]uint64, len(runs))
	for i, s := range runs {
		if err := s.eachPiece(func(_ piece, h uint64) { sums[i] += h }); err != nil {
			return fmt.Errorf("shoal: Verify: %w", err)
		}
		if sums[i] != sums[0] {
			return locate(runs[0], s)
		}
	}
	return nil
}

func (s *Schedule) eachPiece(visit func(piece, uint64)) error {
	return s.world.alone(func() error { return s.world.hashPieces(true, visit) })
}

// locate returns the first piece in which two worlds differ.
func locate(a, b *Schedule) error {
	balance := map[piece]uint64{}
	for _, s := range []*Schedule{a, b} {
		err := s.eachPiece(func(p piece, h uint64) {
			if balance[p] ^= h; balance[p] == 0 {
				delete(balance, p)
			}
		})
		if err != nil {
			return err
		}
	}
	var first piece
	for p := range balance {
		if first.what == "" || p.compare(first) < 0 {
			first = p
		}
	}
	return &Divergence{a.world.Tick(), [2]int{a.workers, b.workers}, first.entity, first.what}
}

// compare puts entities first, by index, and an entity's existence before its values.
func (p piece) compare(q piece) int {
	rank := func(p piece) string {
		if p.what == existence {
			return ""
		}
		return p.what
	}
	return cmp.Or(compareEntities(p.entity, q.entity), cmp.Compare(rank(p), rank(q)))
}
