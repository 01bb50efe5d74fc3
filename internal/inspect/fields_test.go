package inspect

import (
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/shoal-ecs/shoal/entity"
)

type ring struct{ Next *ring }

func summaryOf[T any](v T, most int) string {
	return Summary(flatten(reflect.ValueOf(&v).Elem(), most))
}

func TestValuesOfEveryKindAreShown(t *testing.T) {
	v := struct {
		wait   time.Duration
		When   time.Time
		mate   entity.ID
		Stock  map[int]bool
		Seen   map[string]struct{}
		Held   any
		Act    func()
		Absent *int
		Ratio  float32
	}{time.Second, time.Unix(0, 0).UTC(), entity.New(42, 1), map[int]bool{10: true, 9: false}, map[string]struct{}{"a": {}}, struct{ n int }{3}, func() {}, nil, 0.1}
	assert.Equal(t, `{wait: 1s, When: 1970-01-01 00:00:00 +0000 UTC, mate: E-0000002a:00001, Stock.len: 2, Stock[9]: false, Stock[10]: true, `+
		`Seen.len: 1, Seen["a"]: present, Held.n: 3, Act: func, Absent: nil, Ratio: 0.1}`, summaryOf(v, 20))
	assert.Nil(t, flatten(reflect.ValueOf(new(math.NaN())).Elem(), 1).Fields[0].Number)
}

func TestLargeAndCyclicValuesAreCut(t *testing.T) {
	assert.Equal(t, "{len: 1000000, [0]: 0, …}", summaryOf(make([]int, 1e6), 2))
	assert.Less(t, len(summaryOf(strings.Repeat("é", 1000), 2)), 2*maxText)
	r := new(ring)
	r.Next = r
	assert.Equal(t, "{Next.Next.Next.Next.Next.Next: …}", summaryOf(*r, 20))
}
