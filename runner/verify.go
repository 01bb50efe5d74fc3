package runner

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/shoal-ecs/shoal"
)

// verify is the command that runs a model on several worker counts and compares them.
func (p *program) verify(ctx context.Context, args []string) error {
	var o options
	counts := []int{1, 2, 3, 8}
	fs := o.modelFlags("verify")
	fs.Func("workers", "compare these worker counts", func(text string) (err error) {
		counts, err = parseCounts(text)
		return err
	})
	replay := fs.Bool("replay", false, "also roll back and replay every tick, and compare that with a straight run")
	m, values, err := p.parse(&o, fs, args)
	if err != nil {
		return err
	}
	if o.ticks == shoal.Forever {
		return usageError(m.name + " has no fixed length; say how far to verify it with -ticks N")
	}

	verify, worlds, also := shoal.Verify, len(counts), ""
	if *replay {
		verify, worlds, also = shoal.VerifyReplay, worlds+2, ", or in a replay of each"
	}
	if err := m.fits(values, o.ticks, worlds); err != nil {
		return err
	}

	// Worlds take their turns in order, so the last one's ticks are those that all have run.
	var last *shoal.World
	err = verify(ctx, func(workers int) (*shoal.Schedule, error) {
		o.workers = workers
		var sim *simulation
		if err := p.setUp(ctx, m.name, func() (err error) {
			sim, err = m.start(values, o)
			return err
		}); err != nil {
			return nil, err
		}
		last = sim.world
		return sim.schedule, nil
	}, o.ticks, counts...)
	if err != nil && last != nil && errors.Is(err, ctx.Err()) {
		return fmt.Errorf("%w with no difference in %s", errInterrupted, plural(last.Tick(), "tick"))
	}
	if err != nil {
		return err
	}
	return p.print(fmt.Sprintf("%s, seed %d: no difference in %s on %s workers%s\n",
		m.name, o.seed, plural(last.Tick(), "tick"), listCounts(counts), also))
}

func parseCounts(text string) ([]int, error) {
	want := fmt.Sprintf("two or more whole numbers from 1 to %d, such as 1,2,3,8", maxWorkers)
	fields := strings.Split(text, ",")
	if len(fields) < 2 {
		return nil, errors.New("want " + want)
	}
	counts := make([]int, len(fields))
	for i, field := range fields {
		if err := intFlag(&counts[i], 1, maxWorkers, want)(strings.TrimSpace(field)); err != nil {
			return nil, err
		}
	}
	return counts, nil
}

// listCounts writes two or more counts as "1, 2 and 3".
func listCounts(counts []int) string {
	var texts []string
	for _, n := range counts {
		texts = append(texts, strconv.Itoa(n))
	}
	end := len(texts) - 1
	return strings.Join(texts[:end], ", ") + " and " + texts[end]
}
