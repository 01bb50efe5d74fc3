package parquet

import (
	"cmp"
	"reflect"
	"regexp"
	"strconv"
	"strings"
)

var (
	folders     = regexp.MustCompile(`[\pL\pN_.~%-]+/`)
	packages    = regexp.MustCompile(`[\pL\pN_%-]+\.|·\d+`) // the compiler numbers types that are declared in functions
	punctuation = regexp.MustCompile(`[^\pL\pN_]+`)
)

// shortName is a type's name without packages: Pair_Wolf_int for a.Pair[b.Wolf,int].
func shortName(t reflect.Type) string {
	return identifier(packages.ReplaceAllString(folders.ReplaceAllString(t.String(), ""), ""))
}

// longName has each package's name too.
func longName(t reflect.Type) string { return identifier(folders.ReplaceAllString(t.String(), "")) }

func identifier(text string) string {
	return cmp.Or(strings.Trim(punctuation.ReplaceAllString(text, "_"), "_"), "component")
}

// nameColumns gives the components' columns names that differ even to a reader that
// ignores case, as SQL does. A component whose names clash with another's gets its
// package's name in front, and what clashes even then gets a number.
func nameColumns(columns []*column) {
	owners, clashing := map[string]reflect.Type{}, map[reflect.Type]bool{}
	claim := func(name string, owner reflect.Type) {
		key := strings.ToLower(name)
		if other, ok := owners[key]; ok && other != owner {
			clashing[other], clashing[owner] = true, true
		}
		owners[key] = owner
	}
	for _, c := range columns {
		if c.owner != nil {
			c.name = shortName(c.owner) + c.suffix
			claim(" "+shortName(c.owner), c.owner) // apart from the columns' names
		}
		claim(c.name, c.owner)
	}
	wanted := map[string]bool{}
	for _, c := range columns {
		if c.owner != nil && clashing[c.owner] {
			c.name = longName(c.owner) + c.suffix
		}
		wanted[strings.ToLower(c.name)] = true
	}
	given := map[string]bool{}
	for _, c := range columns {
		for base, n := c.name, 2; given[strings.ToLower(c.name)] || c.name != base && wanted[strings.ToLower(c.name)]; n++ {
			c.name = base + "_" + strconv.Itoa(n)
		}
		given[strings.ToLower(c.name)] = true
	}
}
