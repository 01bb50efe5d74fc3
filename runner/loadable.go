package runner

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shoal-ecs/shoal/internal/atomicfile"
	"github.com/shoal-ecs/shoal/internal/codec"
	"github.com/shoal-ecs/shoal/internal/inventory"
)

// checkLoadable returns an error if -load could not resume the run, as when the world holds
// what Define did not register. It compares names, so it needs no second world.
func (s *simulation) checkLoadable() error {
	if s.unkept != nil {
		return fmt.Errorf("-load could not resume the checkpoint, because %w", s.unkept)
	}
	items, err := inventory.Of(s.world)
	if err != nil {
		return err
	}
	var late []string
	for _, item := range items {
		// Load drops an unknown type's empty tables. A system would make them again, in another order.
		recurs := item.HasTables && !lists(s.atStart, item)
		if (item.HasValues || recurs) && !lists(s.defined, item) {
			late = append(late, item.Name)
		}
	}
	if late == nil {
		return nil
	}
	slices.Sort(late) // tasks register in any order
	return fmt.Errorf("-load could not resume the checkpoint, because Define does not register the %s; "+
		"register that in Define, with shoal.NewComponent or the like and any shoal.NameType", strings.Join(late, ", the "))
}

func lists(items []inventory.Item, item inventory.Item) bool {
	return slices.ContainsFunc(items, func(d inventory.Item) bool { return d.Name == item.Name && d.Type == item.Type })
}

// noteStrayParts names the parts that Define did not register. A constructor makes a new,
// empty part of any name that it does not know, so a misspelt name has no other symptom.
func (p *program) noteStrayParts(s *simulation) error {
	items, err := inventory.Of(s.world)
	slices.SortFunc(items, func(a, b inventory.Item) int { return strings.Compare(a.Name, b.Name) }) // tasks register in any order
	for _, item := range items {
		if item.Named && !lists(s.defined, item) {
			p.note("check: the model uses the %s, which Define did not register; if that name is misspelt, this is a second, separate part", item.Name)
		}
	}
	return err
}

// rehearse finds what would keep the starting state from being saved and loaded. The
// risks are types that cannot be saved, but which no entity need ever have between ticks.
func (s *simulation) rehearse() (risks []error, err error) {
	if err := s.writeCheckpoint(io.Discard); err != nil {
		return nil, err
	}
	if s.atStart, err = inventory.Of(s.world); err != nil {
		return nil, err
	}
	if err := s.checkLoadable(); err != nil {
		return nil, err
	}
	for _, item := range s.atStart {
		if risk := codec.Compile(item.Type).Storable(); risk != nil {
			risks = append(risks, risk)
		}
	}
	return risks, nil
}

// setAside writes a checkpoint that only a mended model can load to a new file, and says where.
func (s *saver) setAside(sim *simulation) string {
	dir, name := filepath.Split(s.to.Path())
	file, err := os.CreateTemp(filepath.Clean(dir), fmt.Sprintf("%s.tick%d-*", name, sim.world.Tick()))
	if err == nil {
		if err = errors.Join(sim.writeCheckpoint(file), atomicfile.Sync(file), file.Close()); err == nil {
			return fmt.Sprintf("the state is kept in %s, which -load will then take", file.Name())
		}
		_ = os.Remove(file.Name()) // half a checkpoint is of no use
	}
	return fmt.Sprintf("the state could not be kept in another file either: %v", atomicfile.Cause(err))
}
