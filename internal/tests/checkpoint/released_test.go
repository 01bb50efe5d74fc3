package checkpoint_test

import (
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/entity"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
	"github.com/shoal-ecs/shoal/shard"
)

// The values in this file come from the first release, and users have stored
// them. If a test here fails, mend the code and leave the value.

// nameAsReleased gives a type the name that it had when the digests were taken, in the root's tests.
func nameAsReleased[T any](w *shoal.World) {
	shoal.NameType[T](w, "github.com/shoal-ecs/shoal_test."+reflect.TypeFor[T]().Name())
}

type fixedWorld func(t *testing.T, w *shoal.World, workers int)

func withOccupants(shape shoal.Lattice, n int) fixedWorld {
	return func(t *testing.T, w *shoal.World, workers int) {
		rooms := shoal.NewOccupants(w, "rooms", shape)
		Emit(t, w, workers, "put", n, func(sys *shoal.System) func(*shoal.Task, int) {
			lists := rooms.Write(sys)
			return func(task *shoal.Task, i int) {
				lists.Put(task, Scattered(i, 3), shape.Cell(int(Scattered(i, 99).Index())%shape.Len()))
			}
		})
	}
}

// withMessages has a sender for each count, whose every 1,000th message is to all.
func withMessages[T any](shards int, value func(int) T, counts ...int) fixedWorld {
	return func(t *testing.T, w *shoal.World, workers int) {
		mail := shoal.NewMessages[T](w, "mail")
		for sender, n := range counts {
			Emit(t, w, workers, fmt.Sprint("sender ", sender%2), n, func(sys *shoal.System) func(*shoal.Task, int) {
				post := mail.Write(sys)
				return func(task *shoal.Task, i int) {
					if post.Send(task, Scattered(i+1, shards), value(i)); i%1000 == 999 {
						post.Broadcast(task, value(-i))
					}
				}
			})
		}
	}
}

func TestReleasedDigests(t *testing.T) {
	type mixed struct {
		Flag    bool
		Small   int8
		Wide    complex128
		Text    string
		List    []uint16
		Table   map[string]float32
		Pointer *int
		Boxed   any
		Whom    shoal.Entity
		Cache   int `shoal:"-"`
	}
	number := func(i int) int { return i }
	for name, c := range map[string]struct {
		want  string
		build fixedWorld
	}{
		"empty": {"e220a8397b1dcdaf", func(*testing.T, *shoal.World, int) {}},
		"handles and names": {"0c7062cbc9c08711", func(_ *testing.T, w *shoal.World, _ int) {
			w.Despawn(w.Spawn())
			w.SetName(w.Spawn(), "heir")
			for range shard.Size {
				w.Spawn()
			}
		}},
		"components": {"cbf5d7677c001e95", func(_ *testing.T, w *shoal.World, _ int) {
			shoal.NameType[mixed](w, "mixed")
			nameAsReleased[Frozen](w)
			nameAsReleased[Position](w)
			nameAsReleased[Velocity](w)
			values := shoal.NewComponent[mixed](w)
			e := values.Spawn(w, mixed{})
			values.Spawn(w, mixed{true, -3, 1 + 2i, "é", []uint16{1, 2}, map[string]float32{"a": 1, "b": -2}, new(7), shoal.Cell{X: 4}, e, 9})
			values.Spawn(w, mixed{List: []uint16{}, Table: map[string]float32{}})
			shoal.NewComponent[Frozen](w).Set(w, e, Frozen{})
			shoal.NewBundle[Mover](w).Spawn(w, Mover{Position: Position{X: 1.5, Y: math.Inf(-1)}, Velocity: Velocity{X: math.Copysign(0, -1), Y: 2}})
		}},
		"links": {"b83a4586614dad83", func(_ *testing.T, w *shoal.World, _ int) {
			nameAsReleased[ChildOf](w)
			nameAsReleased[Likes](w)
			childOf, likes := shoal.NewRelation[ChildOf](w, shoal.Cascade), shoal.NewRelation[Likes](w, shoal.Unlink)
			a, b, c := w.Spawn(), w.Spawn(), w.Spawn()
			childOf.Set(w, c, a)
			childOf.Set(w, b, a)
			likes.Set(w, a, b)
		}},
		"resources": {"94459aa39571d6a9", func(_ *testing.T, w *shoal.World, _ int) {
			nameAsReleased[Health](w)
			shoal.NewResource[Health](w)
			*shoal.NewResource[shoal.Vec](w).Ref() = shoal.Vec{X: 1, Y: 2, Z: 3}
		}},
		"grids": {"ea259c7408c8f107", func(t *testing.T, w *shoal.World, workers int) {
			shoal.NewGrid[string](w, "signs", shoal.Lattice{Width: 2, Height: 1}).Cells()[1] = "stop"
			heat := shoal.NewGrid[int16](w, "heat", shoal.Lattice{Width: 300, Height: 70, Wrap: true})
			Emit(t, w, workers, "set", 30_000, func(sys *shoal.System) func(*shoal.Task, int) {
				cells := heat.Write(sys)
				return func(task *shoal.Task, i int) { cells.Set(task, shoal.Cell{X: i * 7, Y: -i / 3}, int16(i)) }
			})
		}},
		"parts never written": {"1024c8447dc73902", func(_ *testing.T, w *shoal.World, _ int) {
			shoal.NewOccupants(w, "rooms", shoal.Lattice{Width: 2, Height: 2})
			shoal.NewMessages[int](w, "mail")
		}},
		"parts that are left out": {"e220a8397b1dcdaf", func(t *testing.T, w *shoal.World, workers int) {
			shoal.NewClaims[int](w, "claims")
			shoal.NewPairs[int](w, "pairs")
			space, summary := shoal.NewNeighbours[int](w, "space", shoal.Box{Size: shoal.Vec{X: 9, Y: 9}}, 1), shoal.NewSummary(w, "summary")
			Emit(t, w, workers, "put", 5, func(sys *shoal.System) func(*shoal.Task, int) {
				points, numbers := space.Write(sys), summary.Write(sys)
				return func(task *shoal.Task, i int) {
					points.Put(task, Scattered(i, 1), shoal.Vec{X: float64(i)}, i)
					numbers.In(task).Add(float64(i))
				}
			})
		}},
		"no occupants":             {"900a50a652b13ebf", withOccupants(shoal.Lattice{Width: 3, Height: 2}, 0)},
		"crowded occupants":        {"50e20d70a76ee127", withOccupants(shoal.Lattice{Width: 3, Height: 2, Wrap: true}, 9000)},
		"sparse occupants":         {"0926e0fbc39d1285", withOccupants(shoal.Lattice{Width: 500, Height: 301}, 20_000)},
		"no messages":              {"d9c317a10dd1965a", withMessages(1, number, 0)},
		"one message":              {"54d07d26e4230329", withMessages(1, number, 1)},
		"messages to many shards":  {"34afe6e47c004614", withMessages(70, number, 50)},
		"a power of two messages":  {"36d0e0fc376c36e7", withMessages(1, func(i int) uint8 { return uint8(i) }, 256)},
		"more messages than slots": {"ce8a7ed5c7a9e94f", withMessages(2, func(i int) float64 { return float64(i) }, 40_000)},
		"empty messages":           {"9b55090e2e1335de", withMessages(3, func(int) struct{} { return struct{}{} }, 2000)},
		"large messages":           {"a1604f8c05e2b6a4", withMessages(3, func(i int) [100]int32 { return [100]int32{99: int32(i)} }, 1200)},
		"messages that dwindle":    {"d8e9ecbfdd1e081d", withMessages(5, func(i int) string { return fmt.Sprint(i) }, 3000, 1500, 2)},
	} {
		for _, workers := range []int{1, 3} {
			w := shoal.NewWorld(shoal.Seed(5))
			c.build(t, w, workers)
			assert.Equal(t, c.want, fmt.Sprintf("%016x", DigestOf(t, w)), "%s, on %d workers", name, workers)
		}
	}
}

func TestReleasedRandomNumbers(t *testing.T) {
	got := map[string]string{}
	draw := func(name string, r shoal.Rand) {
		first := fmt.Sprintf("%016x %v %d %d %d", r.Uint64(), r.Float64(), r.IntN(1), r.IntN(6), r.IntN(math.MaxInt32))
		var rest uint64
		for n := range 1000 {
			rest = rest*31 + uint64(r.IntN(n+1)) + r.Uint64() + math.Float64bits(r.Float64())
		}
		got[name] = fmt.Sprintf("%s %016x", first, rest)
	}
	draw("no seed", shoal.NewWorld().Rand(""))
	w := shoal.NewWorld(shoal.Seed(1<<63 + 42))
	draw("world", w.Rand("populate"))
	s := shoal.NewSchedule(w)
	s.Add("walk", Once(func(task *shoal.Task) {
		draw(fmt.Sprint("entity, tick ", task.Tick()), task.Rand(entity.New(70_000, 3), 0))
		draw(fmt.Sprint("index, tick ", task.Tick()), task.RandAt(12, 0))
		draw("salted entity", task.Rand(entity.New(1, 1), 1<<40))
		draw("salted negative index", task.RandAt(-1, 9))
	}))
	RunTicks(t, s, 2)
	draw("world, tick 2", w.Rand("populate"))
	assert.Equal(t, map[string]string{
		"entity, tick 0":        "8778cbd28b0fd047 0.2478858823606045 0 4 1691751392 1ecf2b5224a7d6ed",
		"entity, tick 1":        "7ed5fb12e046f748 0.6872341804525762 0 4 1818013135 858c607be98b203d",
		"index, tick 0":         "ebd34eb63d6de967 0.6108433150272745 0 1 1532766369 4c769407a564cb7b",
		"index, tick 1":         "d35192aa5fb0f33b 0.9196278159077396 0 4 1571809991 423a166ad56580f0",
		"no seed":               "67249ba7dd4c0c0e 0.9849371154797075 0 4 1530947398 b91dea279ea9823e",
		"salted entity":         "7d36fcedf4a91c1e 0.22782379815666443 0 1 669962788 827378e78c4dfc5c",
		"salted negative index": "53436e07cc43eb87 0.49014708783049477 0 1 1125919293 17f34235c4d6a700",
		"world":                 "3142cb2d39662220 0.09867895402816851 0 1 1366919432 d7427d8ae115c2f5",
		"world, tick 2":         "4a4ebd65060d9d88 0.8684625559253581 0 2 137327863 36483d29b98a07b6",
	}, got)
}

// A bound of three quarters of the largest int makes IntN reject many draws.
func TestReleasedRejectionOfDraws(t *testing.T) {
	if math.MaxInt == math.MaxInt32 {
		t.Skip("no bound is large enough")
	}
	r, sum := shoal.NewWorld().Rand("reject"), uint64(0)
	for range 100 {
		sum = sum*31 + uint64(r.IntN(math.MaxInt/4*3))
	}
	assert.Equal(t, "79b5bad133ec389f", fmt.Sprintf("%016x", sum))
}

// savedAs checks the name and the layout under which a snapshot has a T.
func savedAs[T any](t *testing.T, name, layout string) {
	t.Helper()
	w := shoal.NewWorld()
	shoal.NewResource[T](w)
	file := string(SnapshotOf(t, w))
	assert.ErrorContains(t, shoal.NewWorld().Load(strings.NewReader(file)), "has the resource "+name+", and")
	assert.Contains(t, file, layout)
}

func TestReleasedNamesOfTypes(t *testing.T) {
	const (
		root   = "github.com/shoal-ecs/shoal"
		vec    = "struct{X float64; Y float64; Z float64}"
		handle = "struct{index uint32; generation uint32}"
	)
	savedAs[shoal.Entity](t, root+"/entity.ID", handle)
	savedAs[shoal.Cell](t, root+".Cell", "struct{X int; Y int}")
	savedAs[shoal.Lattice](t, root+".Lattice", "struct{Width int; Height int; Wrap bool}")
	savedAs[shoal.Vec](t, root+".Vec", vec)
	savedAs[shoal.Box](t, root+".Box", "struct{Size "+vec+"; Wrap bool}")
	savedAs[shoal.Rand](t, root+".Rand", "struct{counter uint64; tweak uint64}")
	savedAs[shoal.OnDeath](t, root+".OnDeath", "uint8")
	savedAs[shoal.Mask](t, root+".Mask", "struct{bits string}")
	savedAs[shoal.Summary](t, root+".Summary", "struct{count int64; sum float64; mean float64; spread float64; least float64; largest float64}")
	savedAs[shoal.Histogram](t, root+".Histogram", "struct{Low float64; High float64; Bins []int; Below int; Above int; NaN int}")
	savedAs[shoal.Neighbour[shoal.Cell]](t, root+".Neighbour["+root+".Cell]",
		"struct{Payload struct{X int; Y int}; Offset "+vec+"; Squared float64; Entity "+handle+"}")
	savedAs[[]shoal.Entity](t, "[]entity.ID", "[]"+handle)
}
