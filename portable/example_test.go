package portable_test

import (
	"fmt"
	"math"

	"github.com/shoal-ecs/shoal/portable"
)

func Example() {
	level, rate, age := 0.1, 0.3, 2.5
	// The first line would differ between processors, and the second does not.
	_ = level + rate*math.Exp(-age)
	level += float64(rate * portable.Exp(-age))
	fmt.Println(level)
	// Output: 0.12462549958716965
}
