package work

import (
	"bytes"
	"errors"
	"reflect"
	"runtime"

	"github.com/shoal-ecs/shoal"
)

// A Checkpoint is one call on a world of n entities, and the plain
// allocate-and-copy of their components and handles. It is a plain value.
type Checkpoint struct {
	Name         string
	Shoal, Plain func(n int) *Trial
}

// padded has 16 bytes in memory and 9 in a snapshot, so it cannot be saved in bulk.
type (
	padded struct {
		Awake  bool
		Energy float64
	}
	sleeper struct {
		P position
		S padded
	}
)

// Checkpoints returns the calls for two plain components, and for one of them padded.
func Checkpoints() []Checkpoint {
	newSleeper := func(i int) sleeper { return sleeper{place(i), padded{i%3 == 0, float64(i)}} }
	return append(checkpoints("", newMover), checkpoints("-padded", newSleeper)...)
}

func checkpoints[T any](suffix string, value func(int) T) []Checkpoint {
	plain := func(n int) *Trial { return plainCopy(n, int(reflect.TypeFor[T]().Size())+8) }
	load := func(file *bytes.Buffer) (*shoal.World, error) {
		w := shoal.NewWorld()
		shoal.NewBundle[T](w)
		return w, w.Load(bytes.NewReader(file.Bytes()))
	}
	return []Checkpoint{
		{"clone" + suffix, func(n int) *Trial {
			w := populated(n, value).w
			return copying(n, w.Clone, func(twin *shoal.World) error { return sameDigest(twin, w) })
		}, plain},
		{"save" + suffix, func(n int) *Trial {
			w, file := populated(n, value).w, new(bytes.Buffer) // it keeps its room from the warm-up
			return copying(n, func() (*bytes.Buffer, error) {
				file.Reset()
				return file, w.Save(file)
			}, func(file *bytes.Buffer) error {
				twin, err := load(file)
				return errors.Join(err, sameDigest(twin, w))
			})
		}, plain},
		{"load" + suffix, func(n int) *Trial {
			w, file := populated(n, value).w, new(bytes.Buffer)
			err := w.Save(file)
			return copying(n, func() (*shoal.World, error) { return load(file) },
				func(twin *shoal.World) error { return errors.Join(err, sameDigest(twin, w)) })
		}, plain},
	}
}

func plainCopy(n, size int) *Trial {
	from := bytes.Repeat([]byte{1}, n*size)
	return copying(n, func() ([]byte, error) { return bytes.Clone(from), nil },
		func(to []byte) error { return expect("equal bytes", bytes.Equal(to, from), true) })
}

// copying collects each copy before the next, so that no step pays for another's garbage.
func copying[C any](n int, makeCopy func() (C, error), check func(C) error) *Trial {
	var last, none C
	return &Trial{
		Units: n,
		prepare: func() {
			last = none
			runtime.GC()
		},
		run: func(int) (err error) {
			last, err = makeCopy()
			return err
		},
		check: func(int) error { return check(last) },
	}
}

func sameDigest(twin, w *shoal.World) error {
	got, gotErr := twin.Digest()
	want, wantErr := w.Digest()
	return errors.Join(gotErr, wantErr, expect("digest", got, want))
}
