package runner

import (
	"fmt"
	"reflect"
	"slices"
)

// sizeParam is the name that picks one of a model's sizes.
const sizeParam = "size"

// A setting is one -set flag. It is a plain value.
type setting struct{ name, value string }

// picksSize leaves the name "size" free for a parameter in models without sizes.
func (m *model) picksSize(name string) bool { return name == sizeParam && len(m.sizes) > 0 }

// chosenSize returns the size that the settings pick, or "".
func (m *model) chosenSize(settings []setting) (size string) {
	for _, s := range settings {
		if m.picksSize(s.name) {
			size = s.value
		}
	}
	return size
}

// resolve returns the parameters that the settings ask for.
func (m *model) resolve(settings []setting) (reflect.Value, error) {
	return m.apply(m.defaults, settings)
}

// copyOf returns a copy of the values that can be set.
func copyOf(values reflect.Value) reflect.Value {
	twin := reflect.New(values.Type()).Elem()
	twin.Set(values)
	return twin
}

// apply returns base as the settings change it. The size goes first, so that
// the others override it wherever they stand.
func (m *model) apply(base reflect.Value, settings []setting) (reflect.Value, error) {
	values := copyOf(base)
	for _, s := range settings {
		if !m.picksSize(s.name) {
			continue
		}
		size, ok := m.sizes[s.value]
		if !ok {
			return values, unknown("size", s.value, m.sizeNames())
		}
		values.Set(size)
	}
	for _, s := range settings {
		if m.picksSize(s.name) {
			continue
		}
		i := slices.IndexFunc(m.params, func(p param) bool { return p.name == s.name })
		if i < 0 {
			return values, m.unknownParam(s.name)
		}
		if err := m.params[i].set(values, s.value); err != nil {
			return values, usageError(err.Error())
		}
	}
	return values, nil
}

func (m *model) unknownParam(name string) error {
	var choices []string
	if m.picksSize(sizeParam) {
		choices = append(choices, sizeParam)
	}
	for _, p := range m.params {
		choices = append(choices, p.name)
	}
	if choices == nil {
		return usageError(fmt.Sprintf("unknown parameter %q; %s has none", name, m.name))
	}
	return unknown("parameter", name, choices)
}
