package shoal

import (
	"reflect"
	"slices"

	"github.com/shoal-ecs/shoal/internal/inventory"
)

func init() {
	inventory.Of = func(world any) ([]inventory.Item, error) { return world.(*World).inventory() }
	inventory.Scan = func(query any, f func(inventory.View) error) error { return query.(*Query).scan(f) }
	inventory.Sight = func(world any, e Entity) inventory.Sighting { return world.(*World).sight(e) }
	inventory.Resources = func(world any) []reflect.Value { return world.(*World).resources() }
	inventory.Follow = func(schedule any, e Entity, f inventory.Follower) func() { return schedule.(*Schedule).follow(e, f) }
}

func (w *World) resources() (values []reflect.Value) {
	for _, p := range w.allParts() {
		if p.keeping == usersOwn {
			values = append(values, p.state.Elem())
		}
	}
	return values
}

func (w *World) inventory() (items []inventory.Item, _ error) {
	err := w.betweenTicks(func() error {
		hasValues := w.store.UsedTypes()
		for _, t := range w.store.Types() {
			values, tables := hasValues[t]
			items = append(items, inventory.Item{Name: "component " + w.typeNames.component(t), Type: t.Go, HasValues: values, HasTables: tables})
		}
		for _, p := range w.parts.all {
			if p.keeping != temporary {
				items = append(items, inventory.Item{Name: w.typeNames.saved(p), Type: p.state.Type().Elem(), HasValues: true, Named: p.typ == nil})
			}
		}
		return nil
	})
	return items, err
}

func (q *Query) scan(f func(inventory.View) error) error {
	return q.world.betweenTicks(func() error {
		view := inventory.View{Tick: q.world.Tick(), Pieces: q.pieces(), NextRun: q.selection.nextRun,
			Types: slices.Concat(q.selection.with, q.selection.optional)}
		if len(view.Types) == 0 {
			view.Types = q.world.store.Types()
		}
		return f(view)
	})
}
