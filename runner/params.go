package runner

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/shoal-ecs/shoal/internal/sweep/design"
)

// A param is a field that the command line can set. It is immutable.
type param struct {
	name, help string
	field      int
	kind       reflect.Kind
	start      bool // it is of the starting state, so a branch cannot change it
	file       bool // it is the path of an input file
	// valid describes the values that parse accepts, and least and most are any bounds.
	valid, least, most string
	// parse stores text in the field, if it is valid.
	parse func(field reflect.Value, text string) bool
}

func paramsOf(t reflect.Type) ([]param, error) {
	if t.Kind() != reflect.Struct {
		return nil, fmt.Errorf("its parameters are a %v; use a struct", t)
	}
	var params []param
	for f := range t.Fields() {
		if _, tagged := f.Tag.Lookup("param"); !tagged {
			continue
		}
		p, err := newParam(f)
		if err != nil {
			return nil, fmt.Errorf("field %s %w", f.Name, err)
		}
		if slices.ContainsFunc(params, func(q param) bool { return q.name == p.name }) {
			return nil, fmt.Errorf("two parameters are named %s", p.name)
		}
		params = append(params, p)
	}
	return params, nil
}

func newParam(f reflect.StructField) (param, error) {
	p := param{name: f.Tag.Get("param"), help: f.Tag.Get("help"), field: f.Index[0], kind: f.Type.Kind()}
	if !f.IsExported() {
		return p, fmt.Errorf("is parameter %q, so it must be exported", p.name)
	}
	if p.name == "" || strings.ContainsAny(p.name, "= ") {
		return p, fmt.Errorf(`has the parameter name %q; give one without "=" or spaces`, p.name)
	}
	for _, mark := range []struct {
		tag string
		to  *bool
	}{{"start", &p.start}, {"file", &p.file}} {
		if text, tagged := f.Tag.Lookup(mark.tag); tagged {
			var err error
			if *mark.to, err = strconv.ParseBool(text); err != nil {
				return p, fmt.Errorf("has %s %q; give true or false", mark.tag, text)
			}
		}
	}
	if p.file && f.Type.Kind() != reflect.String {
		return p, fmt.Errorf("has type %v; a file's path is a string", f.Type)
	}
	switch f.Type.Kind() {
	case reflect.Int:
		return numeric(p, f.Tag, "a whole number", parseInt, reflect.Value.SetInt)
	case reflect.Float64:
		return numeric(p, f.Tag, "a finite number", parseFloat, reflect.Value.SetFloat)
	case reflect.String:
		p.valid, p.parse = "any text", func(field reflect.Value, text string) bool {
			field.SetString(text)
			return true
		}
	case reflect.Bool:
		p.valid, p.parse = "true or false", func(field reflect.Value, text string) bool {
			v, err := strconv.ParseBool(text)
			field.SetBool(v)
			return err == nil
		}
	default:
		return p, fmt.Errorf("has type %v; a parameter is an int, float64, string or bool", f.Type)
	}
	if f.Tag.Get("min")+f.Tag.Get("max") != "" {
		return p, fmt.Errorf("has type %v; min and max are for numbers", f.Type)
	}
	return p, nil
}

// numeric completes p as a number within the bounds that the tag gives.
func numeric[T int64 | float64](p param, tag reflect.StructTag, noun string, parse func(string) (T, bool), set func(reflect.Value, T)) (param, error) {
	from, to := tag.Get("min"), tag.Get("max")
	p.least, p.most = from, to
	least, hasLeast := parse(from)
	most, hasMost := parse(to)
	switch {
	case from != "" && !hasLeast:
		return p, fmt.Errorf("has min %q; give %s", from, noun)
	case to != "" && !hasMost:
		return p, fmt.Errorf("has max %q; give %s", to, noun)
	case hasLeast && hasMost && least > most:
		return p, fmt.Errorf("has min %s above max %s", from, to)
	case hasLeast && hasMost:
		p.valid = fmt.Sprintf("%s from %s to %s", noun, from, to)
	case hasLeast:
		p.valid = fmt.Sprintf("%s, %s or more", noun, from)
	case hasMost:
		p.valid = fmt.Sprintf("%s, %s or less", noun, to)
	default:
		p.valid = noun
	}
	p.parse = func(field reflect.Value, text string) bool {
		v, ok := parse(text)
		if !ok || hasLeast && v < least || hasMost && v > most {
			return false
		}
		set(field, v)
		return true
	}
	return p, nil
}

// spellOut turns a whole number such as 2.5e6 into digits, and leaves other text
// alone. It is exact, where a float64 would round both 1.00000000000000001 and a long seed.
func spellOut(text string) string {
	if v, ok := design.Exact(text); ok && v.IsInt() {
		return v.Num().String()
	}
	return text
}

func parseInt(text string) (int64, bool) {
	v, err := strconv.ParseInt(spellOut(text), 10, strconv.IntSize)
	return v, err == nil
}

func parseFloat(text string) (float64, bool) {
	v, err := strconv.ParseFloat(text, 64)
	return v, err == nil && !math.IsNaN(v) && !math.IsInf(v, 0)
}

// set stores text in p's field of an addressable struct.
func (p param) set(values reflect.Value, text string) error {
	if !p.parse(values.Field(p.field), text) {
		return fmt.Errorf("invalid value %q for parameter %s: want %s", text, p.name, p.valid)
	}
	return nil
}

// check reports whether a user could have set the value that p has in values.
func (p param) check(values reflect.Value) error {
	return p.set(reflect.New(values.Type()).Elem(), p.text(values))
}

// text is p's value as a user would type it, whatever String method its type has.
func (p param) text(values reflect.Value) string {
	switch field := values.Field(p.field); field.Kind() {
	case reflect.Int:
		return strconv.FormatInt(field.Int(), 10)
	case reflect.Float64:
		return formatFloat(field.Float())
	case reflect.Bool:
		return strconv.FormatBool(field.Bool())
	default:
		return field.String()
	}
}
