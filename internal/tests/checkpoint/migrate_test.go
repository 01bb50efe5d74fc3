package checkpoint_test

import (
	"bytes"
	"errors"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
	"github.com/shoal-ecs/shoal/internal/tests/probe"
)

type declaration = func(*shoal.World)

var first = shoal.EntityFromBits(1<<32 | 1)

// worldWith returns a world whose first entity has v, as the component "T".
func worldWith[T any](v T) *shoal.World {
	w := shoal.NewWorld()
	registerNamed[T](w)
	shoal.NewComponent[T](w).Spawn(w, v)
	return w
}

func declared(declarations ...declaration) *shoal.World {
	w := shoal.NewWorld()
	for _, declare := range declarations {
		declare(w)
	}
	return w
}

func matching[T any](defaults T) declaration {
	return func(w *shoal.World) { shoal.MatchFields(w, defaults) }
}

func converting[Old, New any](f func(Old) New) declaration {
	return func(w *shoal.World) { shoal.Convert(w, func(old Old) (New, error) { return f(old), nil }) }
}

func discarding(what string) declaration { return func(w *shoal.World) { shoal.Discard(w, what) } }

func loadInto(t *testing.T, w *shoal.World, file []byte) *shoal.World {
	t.Helper()
	require.NoError(t, w.Load(bytes.NewReader(file)))
	require.NoError(t, probe.CheckInvariants(w))
	return w
}

func mustLoad[T any](t *testing.T, file []byte, declarations ...declaration) (T, *shoal.World) {
	t.Helper()
	w := loadInto(t, declared(append([]declaration{registerNamed[T]}, declarations...)...), file)
	return ValueOf(t, shoal.NewComponent[T](w), first), w
}

// refusal returns the error from a Load, which must have changed nothing.
func refusal[T any](t *testing.T, file []byte, declarations ...declaration) error {
	t.Helper()
	w := declared(append([]declaration{registerNamed[T]}, declarations...)...)
	before := SnapshotOf(t, w)
	err := w.Load(bytes.NewReader(file))
	assert.Equal(t, before, SnapshotOf(t, w))
	return err
}

type (
	oldLeaf struct {
		N    int8
		Gone map[string][]struct{}
	}
	newLeaf struct {
		Added string
		N     float32
	}
	oldTree struct {
		Dropped [2]complex64
		Pair    [1]oldLeaf
		ByKey   map[uint8]oldLeaf
		Kids    []oldTree
	}
	newTree struct {
		Kids  []newTree
		ByKey map[int16]newLeaf
		Pair  [2]newLeaf
		Tags  []string
	}
)

func anOldTree() oldTree {
	leaf := oldLeaf{-3, map[string][]struct{}{"a": {{}, {}}, "b": nil}}
	return oldTree{Pair: [1]oldLeaf{leaf}, ByKey: map[uint8]oldLeaf{200: leaf}, Kids: []oldTree{{Kids: []oldTree{}}}}
}

func TestFieldsMatchByNameAtAnyDepth(t *testing.T) {
	file := SnapshotOf(t, worldWith(anOldTree()))
	err := refusal[newTree](t, file)
	assert.ErrorContains(t, err, "field Dropped was removed")
	assert.ErrorContains(t, err, `shoal.MatchFields or shoal.Convert, or leave it out with shoal.Discard(w, "component T")`)

	defaults := newTree{Tags: []string{"new"}, Pair: [2]newLeaf{{Added: "outer"}, {N: 9}}}
	got, _ := mustLoad[newTree](t, file, matching(defaults), matching(newLeaf{Added: "own"}))
	assert.Equal(t, newTree{
		Kids:  []newTree{{Kids: []newTree{}, Pair: defaults.Pair, Tags: defaults.Tags}},
		ByKey: map[int16]newLeaf{200: {"own", -3}},
		Pair:  [2]newLeaf{{"outer", -3}, {N: 9}},
		Tags:  defaults.Tags,
	}, got)
	assert.NotSame(t, &got.Tags[0], &got.Kids[0].Tags[0])
}

func assertWidens[Old, New any](t *testing.T, old Old, want New) {
	t.Helper()
	file := SnapshotOf(t, worldWith(old))
	assert.Error(t, refusal[New](t, file))
	got, w := mustLoad[New](t, file, matching(*new(New)))
	assert.Equal(t, want, got)
	assert.ErrorContains(t, refusal[Old](t, SnapshotOf(t, w), matching(old)), "the value was")
}

func TestOnlyLosslessChangesMatch(t *testing.T) {
	assertWidens(t, int8(-128), -128)
	assertWidens(t, uint32(math.MaxUint32), int64(math.MaxUint32))
	assertWidens(t, int32(math.MinInt32), float64(math.MinInt32))
	assertWidens(t, float32(0.1), float64(float32(0.1)))
	assertWidens(t, complex64(1+2i), 1+2i)
	assertWidens(t, [1]bool{true}, [2]bool{true})
	for _, err := range []error{
		refusal[float64](t, SnapshotOf(t, worldWith(int64(1))), matching(0.0)),
		refusal[float32](t, SnapshotOf(t, worldWith(int32(1))), matching(float32(0))),
		refusal[uint64](t, SnapshotOf(t, worldWith(int8(1))), matching(uint64(0))),
		refusal[int32](t, SnapshotOf(t, worldWith(uint32(1))), matching(int32(0))),
		refusal[newLeaf](t, SnapshotOf(t, worldWith(Position{})), matching(newLeaf{})),
	} {
		assert.ErrorContains(t, err, "has changed since the snapshot")
	}
}

func TestMatchingABundleSaysThatItsComponentNeedsTheDeclaration(t *testing.T) {
	type was struct{ Waited int }
	type walker struct{ Waited, Speed int }
	type person struct{ Walker walker }
	file := SnapshotOf(t, worldWith(was{3}))
	assert.ErrorContains(t, refusal[walker](t, file, matching(person{})), "person does not cover it, since a bundle's components")
	assert.NotContains(t, refusal[walker](t, file).Error(), "bundle")
}

type (
	version1 struct{ Grams int32 }
	version2 struct{ Kilos float64 }
	version3 struct{ Kilos, Water float64 }
)

func versions(w *shoal.World) {
	converting(func(v version1) version2 { return version2{float64(v.Grams) / 1000} })(w)
	converting(func(v version2) version3 { return version3{v.Kilos, v.Kilos / 2} })(w)
}

func TestConversionsChain(t *testing.T) {
	renamed := func(w *shoal.World) {
		shoal.NameType[version3](w, "mass")
		shoal.NameType[version1](w, "T")
		shoal.NameType[version2](w, "T")
	}
	for _, old := range []*shoal.World{worldWith(version1{4000}), worldWith(version2{4}), worldWith(struct{ Grams int16 }{4000})} {
		for _, other := range []declaration{versions, renamed} {
			got, _ := mustLoad[version3](t, SnapshotOf(t, old), versions, other, matching(version1{}))
			assert.Equal(t, version3{4, 2}, got)
		}
	}
	got, _ := mustLoad[version3](t, SnapshotOf(t, worldWith(version2{4})), versions, matching(version3{}))
	assert.Equal(t, version3{4, 2}, got, "an exact layout comes first")
}

func TestConversionsThatFail(t *testing.T) {
	errHeavy := errors.New("too heavy")
	assert.ErrorIs(t, refusal[version2](t, SnapshotOf(t, worldWith(version1{})), func(w *shoal.World) {
		shoal.Convert(w, func(version1) (version2, error) { return version2{}, errHeavy })
	}), errHeavy)
	assert.ErrorContains(t, refusal[version3](t, SnapshotOf(t, worldWith(struct{ Kilos float32 }{})),
		versions, matching(version2{}), matching(version3{})), "could be read as")
	assert.ErrorContains(t, refusal[map[bool]int](t, SnapshotOf(t, worldWith(map[string]int{"a": 1, "b": 2})),
		converting(func(string) bool { return true })), "have become the same")
	assert.ErrorContains(t, PanicOf(func() { declared(versions, converting(func(version3) version1 { return version1{} })) }), "back to itself")
	assert.ErrorContains(t, PanicOf(func() { declared(discarding("heat")) }), "lacks a kind")
}

func TestATypeWithoutValuesNeedsNoRegistration(t *testing.T) {
	old := worldWith(Health(5))
	shoal.NewComponent[Position](old).Set(old, first, Position{})
	assert.ErrorContains(t, refusal[Health](t, SnapshotOf(t, old)), "Position, and the world does not")
	shoal.NewComponent[Position](old).Remove(old, first)
	old.Despawn(shoal.NewComponent[func()](old).Spawn(old, nil))
	_, w := mustLoad[Health](t, SnapshotOf(t, old))
	assert.Equal(t, DigestOf(t, old), DigestOf(t, w))
	assert.Equal(t, old.Spawn(), w.Spawn())
}
