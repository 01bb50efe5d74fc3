package probe

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shoal-ecs/shoal"
)

func TestTheProbeReachesTheWorld(t *testing.T) {
	w := shoal.NewWorld()
	numbered := NumberedComponent(w, 1)
	e := numbered.Spawn(w, 7)
	assert.Equal(t, 7, *numbered.Ref(e))
	assert.False(t, NumberedComponent(w, 2).Has(e))
	assert.NoError(t, CheckInvariants(w))

	AgeSlot(w, e.Index()) // the slot is not free
	assert.Error(t, CheckInvariants(w))
}
