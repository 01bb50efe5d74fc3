package backlog

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shoal-ecs/shoal/entity"
)

func TestOnlyTheReaderThatIsTooFarBehindMisses(t *testing.T) {
	l, batch := New(), slices.Repeat([]entity.ID{entity.New(7, 1)}, Least/4)
	l.Join("slow")
	l.Join("quick")
	for i := 1; i <= 9; i++ {
		l.Append(batch)
		got, missed := l.Unread("quick")
		assert.Equal(t, []int{len(batch), 0}, []int{len(got), int(missed)})
		l.Advance("quick", uint64(len(got)))
		if got, missed = l.Unread("slow"); i <= 4 {
			assert.Equal(t, []int{i * len(batch), 0}, []int{len(got), int(missed)})
		} else {
			assert.Equal(t, []int{0, i * len(batch), 0}, []int{len(got), int(missed), len(l.Entities)})
		}
	}
	l.Advance("slow", 9*Least/4)
	l.Append(batch[:1])
	got, missed := l.Unread("slow")
	assert.Equal(t, batch[:1], got)
	assert.Zero(t, missed)
}

func TestALargeWorldRaisesTheLimit(t *testing.T) {
	l := New()
	l.Join("reader")
	l.Append(slices.Repeat([]entity.ID{entity.New(Least/2, 1)}, Least+1))
	got, _ := l.Unread("reader")
	assert.Equal(t, Least+1, len(got))
}

func TestValid(t *testing.T) {
	assert.True(t, (&Log{Readers: []Reader{{"a", 5}, {"b", 0}}}).Valid())
	assert.False(t, (&Log{Readers: []Reader{{"a", 0}, {"a", 0}}}).Valid())
	assert.False(t, (&Log{Readers: []Reader{{"a", 1 << 63}}}).Valid())
}
