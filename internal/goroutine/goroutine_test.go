package goroutine_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shoal-ecs/shoal/internal/goroutine"
)

func TestAHolderKnowsItsGoroutine(t *testing.T) {
	var h goroutine.Holder
	other := make(chan goroutine.ID)
	go func() { other <- goroutine.Current() }()
	assert.Zero(t, testing.AllocsPerRun(1, h.Take))
	assert.True(t, h.Is(goroutine.Current()))
	assert.False(t, h.Is(<-other))
	h.Leave()
	assert.False(t, h.Is(goroutine.Current()))
}
