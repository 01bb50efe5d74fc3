// Package backlog keeps a list of entities until each of its readers has read them,
// in bounded memory.
package backlog

import (
	"cmp"
	"slices"

	"github.com/shoal-ecs/shoal/entity"
)

// A reader may fall behind by Least entries, or by perIndex for each index up to
// the highest in the log if that is more. So a whole world can always die at once.
const (
	Least    = 1 << 20
	perIndex = 4
)

// Log is plain data, safe for concurrent reading. Its layout is in snapshots.
// Its slices are never nil, so that logs with the same contents hash alike.
type Log struct {
	Entities []entity.ID `restore:"in place"`
	Readers  []Reader    `restore:"in place"` // by name
	Highest  uint32      // of the indices ever appended
}

// Reader is a place in a [Log].
type Reader struct {
	Name string
	// Unread counts back from the end. If the log is shorter, the reader has fallen too
	// far behind. Half a list is of no use, so then nothing is kept for it.
	Unread uint64
}

// New returns an empty log.
func New() *Log { return &Log{Entities: []entity.ID{}, Readers: []Reader{}} }

func (l *Log) find(name string) (at int, found bool) {
	return slices.BinarySearchFunc(l.Readers, name, func(r Reader, name string) int { return cmp.Compare(r.Name, name) })
}

// Join adds a reader at the end, unless the log has it.
func (l *Log) Join(name string) {
	if at, found := l.find(name); !found {
		l.Readers = slices.Insert(l.Readers, at, Reader{Name: name})
	}
}

// Append adds entities for all readers. What [Log.Unread] has returned stays as it is.
func (l *Log) Append(entities []entity.ID) {
	for _, e := range entities {
		l.Highest = max(l.Highest, e.Index())
	}
	l.Entities = append(l.Entities, entities...)
	for i := range l.Readers {
		l.Readers[i].Unread += uint64(len(entities))
	}
	if limit := max(Least, perIndex*(uint64(l.Highest)+1)); uint64(len(l.Entities)) > limit {
		l.Entities = append([]entity.ID{}, l.needed(limit)...)
	}
}

// needed returns the entities that are unread by those who are no more than limit behind.
func (l *Log) needed(limit uint64) []entity.ID {
	var most uint64
	length := uint64(len(l.Entities))
	for _, r := range l.Readers {
		if r.Unread <= min(limit, length) {
			most = max(most, r.Unread)
		}
	}
	return l.Entities[length-most:]
}

// Unread returns what a reader has yet to read or, if it has fallen too far behind, how
// many those are. The slice is good until the next [Log.Advance].
func (l *Log) Unread(name string) (entities []entity.ID, missed uint64) {
	at, found := l.find(name)
	if !found {
		return nil, 0
	}
	unread, length := l.Readers[at].Unread, uint64(len(l.Entities))
	if unread > length {
		return nil, unread
	}
	return l.Entities[length-unread : length : length], 0
}

// Advance takes a reader past n entities, read or missed, and drops those that nobody needs.
func (l *Log) Advance(name string, n uint64) {
	at, found := l.find(name)
	if !found {
		return
	}
	l.Readers[at].Unread -= n
	if rest := l.needed(uint64(len(l.Entities))); len(rest) < len(l.Entities) {
		l.Entities = append(l.Entities[:0], rest...)
	}
}

// Trim gives back the room to spare.
func (l *Log) Trim() { l.Entities = append([]entity.ID{}, l.Entities...) }

// Valid reports whether the readers are in order, and their counts far from overflowing.
// They may not be if they came from a file.
func (l *Log) Valid() bool {
	for i, r := range l.Readers {
		if r.Unread > 1<<62 || i > 0 && r.Name <= l.Readers[i-1].Name {
			return false
		}
	}
	return true
}
