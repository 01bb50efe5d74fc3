package cpu_test

import (
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shoal-ecs/shoal/internal/cpu"
)

func TestAVX2AgreesWithTheKernel(t *testing.T) {
	info, err := os.ReadFile("/proc/cpuinfo")
	if err != nil {
		t.Skip("needs Linux's list of the processor's features")
	}
	assert.Equal(t, runtime.GOARCH == "amd64" && slices.Contains(strings.Fields(string(info)), "avx2"), cpu.AVX2)
}
