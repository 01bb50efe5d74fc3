package codec

import (
	"fmt"
	"reflect"
	"time"
)

// MarshalBinary keeps only a time's offset, so format 2 adds the name of its zone, after one of these.
const (
	ruledZone = "@" // in the time zone database
	fixedZone = "="
)

// isTime reports whether a type that marshals itself is a time.Time, or embeds one and holds nothing else.
func isTime(t reflect.Type) bool {
	return t == reflect.TypeFor[time.Time]() ||
		t.Kind() == reflect.Struct && t.NumField() == 1 && t.Field(0).Anonymous && isTime(t.Field(0).Type)
}

// time views a value whose node vouches that it is one.
func (r ref) time() *time.Time { return (*time.Time)(r.at) }

// zones remembers the zones of one stream, so that each is looked up once and its
// times share it. It belongs to one Encoder or Decoder.
type zones map[zoneKey]*time.Location

type zoneKey struct {
	name   string // with its prefix
	offset int    // of a fixed zone
}

// name returns what to store beside a marshalled value: nothing, unless it is a time in a named zone.
func (z zones) name(r ref) string {
	if !r.isTime {
		return ""
	}
	t := *r.time()
	name := t.Location().String()
	if t.Location() == time.UTC || t.Location() == time.Local || name == "" {
		return ""
	}
	abbreviation, _ := t.Zone()
	start, end := t.ZoneBounds()
	if fixed := abbreviation == name && start.IsZero() && end.IsZero(); fixed || z.ruled(ruledZone+name) == nil {
		return fixedZone + name
	}
	return ruledZone + name
}

// ruled returns nil if the database lacks the zone.
func (z zones) ruled(name string) *time.Location {
	zone, known := z[zoneKey{name: name}]
	if !known {
		zone, _ = time.LoadLocation(name[1:])
		z[zoneKey{name: name}] = zone
	}
	return zone
}

// apply puts a value that was just unmarshalled into the zone that name returned.
func (z zones) apply(r ref, name string) error {
	if name == "" || !r.isTime {
		return nil
	}
	var zone *time.Location
	switch name[:1] {
	case fixedZone:
		_, offset := r.time().Zone()
		key := zoneKey{name, offset}
		if z[key] == nil {
			z[key] = time.FixedZone(name[1:], offset)
		}
		zone = z[key]
	case ruledZone:
		zone = z.ruled(name)
	}
	if zone == nil {
		return fmt.Errorf("a time is in the zone %q, which this machine does not know; import time/tzdata", clip(name[1:]))
	}
	*r.time() = r.time().In(zone)
	return nil
}
