package design

import (
	"errors"
	"fmt"
	"math/big"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"
	"gonum.org/v1/gonum/stat/samplemv"
)

// decimal keeps out the fractions and other bases that big.Rat takes, and vast exponents.
var decimal = regexp.MustCompile(`^[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,4})?$`)

// Exact reads a decimal number without rounding it.
func Exact(text string) (*big.Rat, bool) {
	if !decimal.MatchString(text) {
		return nil, false
	}
	return new(big.Rat).SetString(text)
}

// A span is a range to sample from. It is not changed once made.
type span struct {
	Param
	from, to *big.Rat
}

// parseVary returns an axis or, for from:to, a span.
func parseVary(text string, params []Param, sampling bool) (Axis, *span, error) {
	name, list, ok := strings.Cut(text, "=")
	if !ok || list == "" {
		return Axis{}, nil, errors.New("want name=a,b,c or name=from:to:step")
	}
	i := slices.IndexFunc(params, func(p Param) bool { return p.Name == name })
	if i < 0 {
		return Axis{}, nil, unknown(name, params)
	}
	p, axis := params[i], Axis{Name: name}
	for item := range strings.SplitSeq(list, ",") {
		if item = strings.TrimSpace(item); !p.Kind.numeric() || !strings.Contains(item, ":") {
			value, err := p.Check(item)
			if err != nil {
				return axis, nil, err
			}
			axis.Values = append(axis.Values, value)
			continue
		}
		numbers, err := parseRange(item)
		switch {
		case err != nil:
		case len(numbers) == 3:
			axis.Values, err = p.appendSteps(axis.Values, numbers[0], numbers[1], numbers[2])
		case !sampling || strings.Contains(list, ","):
			err = fmt.Errorf("the range has no step; write %s:STEP, or give it alone and add -sample N", item)
		default:
			return axis, &span{p, numbers[0], numbers[1]}, nil
		}
		if err != nil {
			return axis, nil, err
		}
	}
	return axis, nil, nil
}

func parseRange(text string) (numbers []*big.Rat, _ error) {
	for field := range strings.SplitSeq(text, ":") {
		v, ok := Exact(strings.TrimSpace(field))
		if !ok || len(numbers) == 3 {
			return nil, fmt.Errorf("%q is not a range; want from:to:step, such as 0.1:0.3:0.1", text)
		}
		numbers = append(numbers, v)
	}
	return numbers, nil
}

// appendSteps counts in exact fractions, so that each value is the one that a user would have typed.
func (p Param) appendSteps(values []string, from, to, step *big.Rat) ([]string, error) {
	steps := new(big.Rat).Sub(to, from)
	if step.Sign() == 0 || steps.Quo(steps, step).Sign() < 0 {
		return nil, errors.New("the step does not lead from the start to the end; want from:to:step")
	}
	if steps.Cmp(big.NewRat(int64(MaxPoints-len(values)), 1)) >= 0 {
		return nil, errTooLarge
	}
	v := new(big.Rat).Set(from)
	for range floor(steps).Num().Int64() + 1 {
		value, err := p.spell(v)
		if err != nil {
			return nil, err
		}
		values = append(values, value)
		v.Add(v, step)
	}
	return values, nil
}

func floor(v *big.Rat) *big.Rat { return new(big.Rat).SetInt(new(big.Int).Div(v.Num(), v.Denom())) }

func (p Param) spell(v *big.Rat) (string, error) {
	if v.IsInt() {
		return p.Check(v.Num().String())
	}
	nearest, _ := v.Float64()
	return p.Check(strconv.FormatFloat(nearest, 'g', -1, 64))
}

// sample draws a Latin hypercube. gonum draws it in the unit cube, where a fused
// multiply-add changes nothing, and exact fractions stretch it over the spans.
func sample(spans []span, n int, seed uint64) (Factor, error) {
	if len(spans) == 0 {
		return nil, errors.New("-sample has no range to draw from; add -vary name=from:to, without a step")
	}
	unit := mat.NewDense(n, len(spans), nil)
	samplemv.LatinHypercube{Q: distmv.NewUnitUniform(len(spans), nil), Src: rand.NewPCG(seed, 0)}.Sample(unit)
	rows := make(Factor, len(spans))
	for i, s := range spans {
		values, err := s.stretch(mat.Col(nil, i, unit))
		if err != nil {
			return nil, fmt.Errorf("-vary %s: %w", s.Name, err)
		}
		rows[i] = Axis{s.Name, values}
	}
	return rows, nil
}

// stretch gives each whole number of a span, its ends included, the same share of the unit interval.
func (s span) stretch(unit []float64) (values []string, err error) {
	for _, end := range []*big.Rat{s.from, s.to} {
		if _, err := s.spell(end); err != nil {
			return nil, err
		}
	}
	width := new(big.Rat).Sub(s.to, s.from)
	if width.Sign() < 0 {
		return nil, errors.New("the range ends below its start; want from:to")
	} else if s.Kind == Whole {
		width.Add(width, big.NewRat(1, 1))
	}
	values = make([]string, len(unit))
	for i, u := range unit {
		v := new(big.Rat).SetFloat64(min(u, 1-0x1p-53)) // gonum's sum can round up to 1
		if v.Add(s.from, v.Mul(v, width)); s.Kind == Whole {
			v = floor(v)
		}
		if values[i], err = s.spell(v); err != nil {
			return nil, err
		}
	}
	return values, nil
}
