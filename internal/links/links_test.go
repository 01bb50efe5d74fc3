package links_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal/entity"
	"github.com/shoal-ecs/shoal/internal/links"
)

func anyAlive(entity.ID) bool { return true }

func TestListsAgreeWithASliceOfLinks(t *testing.T) {
	var lists links.Lists
	var plain [][2]entity.ID // source and target, in the order of linking
	r := rand.New(rand.NewPCG(1, 2))
	pick := func() entity.ID { return entity.New(1+r.Uint32N(12), 1) }
	sourcesOf := func(target entity.ID) (sources []entity.ID) {
		for _, link := range plain {
			if link[1] == target {
				sources = append(sources, link[0])
			}
		}
		return sources
	}
	for range 3000 {
		e, target, before := pick(), pick(), len(plain)
		plain = slices.DeleteFunc(plain, func(link [2]entity.ID) bool { return link[0] == e })
		switch r.IntN(5) {
		case 0:
			require.Equal(t, sourcesOf(e), lists.Drop(e, nil))
			plain = slices.DeleteFunc(plain, func(link [2]entity.ID) bool { return link[1] == e })
			lists.Trim()
		case 1:
			require.Equal(t, len(plain) < before, lists.Detach(e))
		default:
			lists.Detach(e)
			lists.Attach(e, target)
			plain = append(plain, [2]entity.ID{e, target})
			got, _ := lists.Target(e)
			require.Equal(t, target, got)
		}
		require.Equal(t, sourcesOf(target), slices.Collect(lists.Sources(target)))
		require.True(t, lists.Valid(anyAlive))
	}
}

func TestDamagedListsAreNotValid(t *testing.T) {
	a, b, c := entity.New(1, 1), entity.New(2, 1), entity.New(3, 1)
	for name, damage := range map[string]func(links.Lists){
		"a loop":             func(l links.Lists) { l[3].Next = 2 },
		"out of range":       func(l links.Lists) { l[3].Next = 9 },
		"an unlisted source": func(l links.Lists) { l[1].Target = b },
		"a wrong end":        func(l links.Lists) { l[1].Last = 2 },
		"a misplaced node":   func(l links.Lists) { l[2].Self = c },
	} {
		var l links.Lists
		l.Attach(b, a)
		l.Attach(c, a)
		require.False(t, l.Valid(func(e entity.ID) bool { return e != c }))
		damage(l)
		assert.False(t, l.Valid(anyAlive), name)
	}
}
