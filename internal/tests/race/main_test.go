package race_test

import (
	"testing"

	"github.com/shoal-ecs/shoal/internal/tests/soak"
)

// The root's race_test.go lists the parts of this suite, and says how to run it.
func TestMain(m *testing.M) { soak.Main(m) }
