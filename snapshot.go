package shoal

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"reflect"
	"slices"

	"github.com/shoal-ecs/shoal/internal/codec"
	"github.com/shoal-ecs/shoal/internal/store"
)

// The format is in docs/formats.md. A change to it, or to the layout of a
// part's state, needs a new version and a way to read the old ones.
const (
	snapshotMagic = "\x89SHOAL\r\n"
	newestFormat  = 2

	checkpointMagic = "\x89SHRUN\r\n" // how a file of the runner's -save starts
)

// NameType sets the name by which snapshots and digests know T, as a component, resource or
// relation. The default is its package's path and its own name, so set a name if the type may move
// or be renamed.
func NameType[T any](w *World, name string) {
	if name == "" {
		panic(fmt.Sprintf("shoal: NameType[%v] has an empty name; give one, or leave the call out", reflect.TypeFor[T]()))
	}
	w.enter()
	defer w.mu.Unlock()
	if w.typeNames == nil {
		w.typeNames = map[reflect.Type]string{}
	}
	w.typeNames[reflect.TypeFor[T]()] = name
	w.hashing.types, w.hashing.parts = nil, nil
	w.findRelations()
}

// typeNames has the names that NameType has set. It is guarded by World.mu.
type typeNames map[reflect.Type]string

func (names typeNames) of(t reflect.Type) string {
	if name, ok := names[t]; ok {
		return name
	}
	return codec.TypeName(t)
}

// gives reports whether NameType has given the name to some type.
func (names typeNames) gives(name string) bool {
	return slices.Contains(slices.Collect(maps.Values(names)), name)
}

func (names typeNames) component(t *store.Type) string { return names.of(t.Go) }

// stable names a part the same in every process.
func (names typeNames) stable(p *Part) string {
	if p.typ != nil {
		return p.kind + " " + names.of(p.typ)
	}
	return p.String()
}

// saved is stable without quotes, whose escapes vary with Go's Unicode tables.
func (names typeNames) saved(p *Part) string {
	if p.typ != nil {
		return names.stable(p)
	}
	return p.kind + " " + p.name
}

// Save writes all that decides the world's future, so that after [World.Load] the world goes on
// exactly as it would have. It streams, and needs no second copy of the world.
//
// Values may hold numbers, strings, slices, arrays, maps, structs, unexported fields and entity
// handles, or have their own MarshalBinary and UnmarshalBinary. Anything else is an error that
// names the type and the field, before a byte is written, unless the field is tagged `shoal:"-"` as
// transient. After a later error, such as one from MarshalBinary, out holds an incomplete snapshot
// that Load refuses.
//
// Save works between ticks, including in an observer that is called between ticks. During a tick it
// returns [ErrRunning], even in an exclusive system or an observer. On a locked world it returns
// [ErrLocked]. Pending calls to observers are not saved.
//
// Other calls on the world wait for Save, so neither out nor a marshalling method may call the
// world.
func (w *World) Save(out io.Writer) error {
	if err := w.betweenTicks(func() error { return w.save(out) }); err != nil {
		return fmt.Errorf("shoal: Save: %w", err)
	}
	return nil
}

// byName returns the things by their names, which must be distinct.
func byName[T any](things []T, name func(T) string) (map[string]T, error) {
	all := map[string]T{}
	for _, thing := range things {
		if _, taken := all[name(thing)]; taken {
			return nil, fmt.Errorf("two types have the name %q; tell them apart with shoal.NameType", name(thing))
		}
		all[name(thing)] = thing
	}
	return all, nil
}

func (w *World) save(out io.Writer) error {
	// An unused type counts too, or Save would write what this model cannot load.
	types, typesErr := byName(w.store.Types(), w.typeNames.component)
	parts, partsErr := byName(w.parts.all, w.typeNames.saved)
	if err := cmp.Or(w.storable(), typesErr, partsErr); err != nil {
		return err
	}
	format := w.format()
	if _, err := out.Write(binary.LittleEndian.AppendUint32([]byte(snapshotMagic), format)); err != nil {
		return err
	}
	e := codec.NewEncoder(out)
	e.Format2 = format == 2
	e.Uint(w.seed)
	e.Uint(w.Tick())
	e.Uint(uint64(w.census.limit))
	inUse := w.store.UsedTypes()
	maps.DeleteFunc(types, func(_ string, t *store.Type) bool {
		_, ok := inUse[t]
		return !ok && !t.Tracked() // values to come must get their marks at the same readings
	})
	var used []*store.Type
	encodeSorted(e, types, func(t *store.Type) {
		e.String(t.Codec().Layout())
		used = append(used, t)
	})
	w.store.Encode(e, used)
	encodeSorted(e, w.names.holder, func(holder Entity) { e.Uint(holder.Bits()) })
	systems := maps.Clone(w.schedules.systems)
	maps.DeleteFunc(systems, func(_ string, s *systemState) bool { return *s == systemState{} })
	encodeSorted(e, systems, func(s *systemState) {
		e.Uint(uint64(s.Lane))
		e.Uint(s.Ran)
	})
	maps.DeleteFunc(parts, func(_ string, p *Part) bool { return p.keeping == temporary })
	encodeSorted(e, parts, func(p *Part) {
		e.String(p.codec().Layout())
		e.Values(p.codec(), p.state.UnsafePointer(), 1)
	})
	return e.Close()
}

// format returns the oldest format that holds the world, so that the most releases can read it.
func (w *World) format() uint32 {
	for _, sh := range w.store.Shards() {
		for _, t := range sh.Tables() {
			for _, typ := range t.Archetype.Types {
				if n := len(t.Entities); n > 0 && !typ.Codec().Empty() && typ.Codec().NeedsFormat2(t.Column(typ).Pointer(), n) {
					return 2
				}
			}
		}
	}
	for _, p := range w.parts.all {
		if p.keeping != temporary && p.codec().NeedsFormat2(p.state.UnsafePointer(), 1) {
			return 2
		}
	}
	return 1
}

// encodeSorted writes a count, and then each name with its value.
func encodeSorted[T any](e *codec.Encoder, all map[string]T, value func(T)) {
	e.Uint(uint64(len(all)))
	for _, name := range slices.Sorted(maps.Keys(all)) {
		e.String(name)
		value(all[name])
	}
}

// decodeSorted reverses encodeSorted.
func decodeSorted(d *codec.Decoder, value func(name string) error) {
	var last string
	for i, n := uint64(0), d.Uint(); i < n; i++ {
		name := d.String()
		if i > 0 && name <= last {
			d.Fail(errors.New("malformed data: names are out of order"))
		}
		if d.Err() != nil {
			return
		}
		if err := value(name); err != nil {
			d.Fail(err)
		}
		last = name
	}
}

// Load reads what [World.Save] wrote, and not a byte further. The world must never have had an
// entity, and the saved types, resources and other parts must be registered with it, in any order.
// So call the function that defines the model first.
//
// The world takes the file's seed and tick, and also its [Limit] unless the world has its own. No
// observer is called. Transient fields are zero in components, and keep their values in resources.
// A resource or other part that the file lacks stays as it is.
//
// A file that is truncated, corrupt, foreign or newer is an error that says so. So
// is a missing or changed type that has values, unless [MatchFields], [Convert] or
// [Discard] says how it loads. After any error the world is as it was.
//
// Load works between ticks. During a tick it returns [ErrRunning], even in an exclusive system or
// an observer. On a locked world it returns [ErrLocked]. It also fails in an observer outside a
// tick, because that world has had an entity.
func (w *World) Load(in io.Reader) error {
	if err := w.betweenTicks(func() error { return w.load(in) }); err != nil {
		return fmt.Errorf("shoal: Load: %w", err)
	}
	return nil
}

func (w *World) load(in io.Reader) error {
	if slices.ContainsFunc(w.store.Shards(), func(sh *store.Shard) bool { return len(sh.Tables()) > 0 }) {
		return errors.New("the world has had entities; load into a new one, and roll back with Restore")
	}
	types, typesErr := byName(w.store.Types(), w.typeNames.component)
	parts, partsErr := byName(w.parts.all, w.typeNames.saved)
	if err := cmp.Or(typesErr, partsErr); err != nil {
		return err
	}
	format, err := readHeader(in)
	if err != nil {
		return err
	}
	d := codec.NewDecoder(in)
	d.Format2 = format == 2
	img := &image{seed: d.Uint(), tick: d.Uint()}
	img.limit = int64(min(d.Uint(), math.MaxInt64))
	img.entities = store.DecodeImage(d, w.decodeTypes(d, types))
	img.decodeNames(d)
	img.decodeSystems(d)
	w.decodeParts(d, img, parts)
	if err := d.Close(); err != nil {
		return err
	}
	if err := w.accepts(img); err != nil {
		return err
	}
	w.install(img)
	return nil
}

func readHeader(in io.Reader) (format uint32, err error) {
	header := make([]byte, len(snapshotMagic)+4)
	n, err := io.ReadFull(in, header)
	switch format = binary.LittleEndian.Uint32(header[len(snapshotMagic):]); {
	case bytes.HasPrefix(header, []byte(checkpointMagic)):
		return 0, errors.New("the data is not a Shoal snapshot but a checkpoint that -save wrote; " +
			"open it with -load or -from, or in Go with the From field of a runner.Sweep")
	case !bytes.HasPrefix([]byte(snapshotMagic), header[:min(n, len(snapshotMagic))]):
		return 0, errors.New("the data is not a Shoal snapshot; pass what World.Save wrote")
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return 0, fmt.Errorf("the snapshot is truncated after %d bytes: %w", n, io.ErrUnexpectedEOF)
	case err != nil:
		return 0, err
	case format < 1 || format > newestFormat:
		return 0, fmt.Errorf("the snapshot has format %d, and this release reads formats 1 to %d; it is corrupt, or needs a newer Shoal",
			format, newestFormat)
	}
	return format, nil
}

func (img *image) decodeNames(d *codec.Decoder) {
	img.names = map[Entity]string{}
	decodeSorted(d, func(name string) error {
		e := EntityFromBits(d.Uint())
		if name == "" || img.names[e] != "" || !img.entities.Alive(e) {
			return fmt.Errorf("the name %q %w", name, errMalformed)
		}
		img.names[e] = name
		return nil
	})
}

func (img *image) decodeSystems(d *codec.Decoder) {
	img.systems = map[string]systemState{}
	decodeSorted(d, func(name string) error {
		lane, ran := d.Uint(), d.Uint()
		// A lane is under four times the spawns of one phase, which each took a
		// slot. A forged one could make the next spawn add gigabytes of shards.
		if lane > 4*img.entities.Slots() {
			return fmt.Errorf("the system %q %w", name, errMalformed)
		}
		img.systems[name] = systemState{int64(lane), ran}
		return nil
	})
}
