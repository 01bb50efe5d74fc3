package runner

import (
	"context"
	"errors"
	"flag"
	"fmt"

	"github.com/shoal-ecs/shoal/internal/sweep/folder"
)

// merge is the command that joins the folders of sweep -part. It needs neither their model nor their build.
func (p *program) merge(ctx context.Context, args []string) (err error) {
	var out string
	fs := flag.NewFlagSet("merge", flag.ContinueOnError)
	fs.Func("out", "write the whole sweep to the folder `DIR`", fileFlag(&out))
	parts, err := parseFlags(fs, args)
	if err != nil {
		return err
	}
	if out == "" || len(parts) == 0 {
		return usageError(fmt.Sprintf("merge needs a folder to write and the parts' folders, as in: %s merge -out results part1 part2", p.name))
	}
	plan, err := folder.Survey(parts)
	if err != nil {
		return err
	}
	f, err := folder.Open(out, plan)
	if err != nil {
		return fileError("out", out, err)
	}
	defer func() { err = errors.Join(err, fileError("out", out, f.Close())) }()
	for _, part := range parts {
		if err := interruption(ctx, nil, "in the merge; the same command goes on"); err != nil {
			return err
		}
		if err := f.Absorb(part); err != nil {
			return fmt.Errorf("merging %s into %s: %w", part, out, err)
		}
	}
	if f.Left() > 0 {
		return errors.New("the parts changed during the merge; merge again")
	}
	tally, err := f.Finish()
	if err != nil {
		return fileError("out", out, err)
	}
	return p.conclude(f, out, tally, "from "+plural(len(parts), "folder"))
}
