package runner

import (
	"fmt"
	"math"
	"reflect"
	"slices"
)

// checkKept returns an error if a checkpoint would not bring back what Derive made of the given
// values. A checkpoint holds only the parameters, and -load holds those to their ranges.
func (m *model) checkKept(given, derived reflect.Value) error {
	for i := range given.NumField() {
		if identical(given.Field(i), derived.Field(i)) {
			continue
		}
		at := slices.IndexFunc(m.params, func(p param) bool { return p.field == i })
		if at < 0 {
			return fmt.Errorf("the model's Derive sets the field %s, which is not a parameter and so is not saved; "+
				"have Derive set only fields with a param tag, such as a width and a height", given.Type().Field(i).Name)
		}
		if err := m.params[at].check(derived); err != nil {
			return fmt.Errorf("the model's Derive gives the %w; widen the parameter's range", err)
		}
	}
	return nil
}

// noteDerived says which settings Derive replaced, since the run would seem to have used them.
func (p *program) noteDerived(m *model, given reflect.Value, sim *simulation, settings []setting) {
	for i, used := range sim.params {
		asked := m.params[i].text(given)
		if asked != used.value && slices.ContainsFunc(settings, func(s setting) bool { return s.name == used.name }) {
			p.note("%s derives %s from its other parameters, so this run has %[2]s=%s and not %s", m.name, used.name, used.value, asked)
		}
	}
}

// identical reports whether b is a plain copy of a. Unlike reflect.DeepEqual, it takes
// a function or a NaN to equal itself, and does not follow pointers.
func identical(a, b reflect.Value) bool {
	switch a.Kind() {
	case reflect.Struct:
		for i := range a.NumField() {
			if !identical(a.Field(i), b.Field(i)) {
				return false
			}
		}
		return true
	case reflect.Array:
		for i := range a.Len() {
			if !identical(a.Index(i), b.Index(i)) {
				return false
			}
		}
		return true
	case reflect.Interface:
		if a.IsNil() || b.IsNil() {
			return a.IsNil() == b.IsNil()
		}
		return a.Elem().Type() == b.Elem().Type() && identical(a.Elem(), b.Elem())
	case reflect.Slice:
		return a.Len() == b.Len() && a.Pointer() == b.Pointer()
	case reflect.Map, reflect.Func:
		return a.Pointer() == b.Pointer()
	case reflect.Float32, reflect.Float64:
		return math.Float64bits(a.Float()) == math.Float64bits(b.Float())
	}
	return a.Equal(b)
}
