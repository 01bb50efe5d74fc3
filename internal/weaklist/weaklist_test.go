package weaklist

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAListForgetsWhatNobodyHolds(t *testing.T) {
	var l List[[64]byte]
	kept := new([64]byte)
	l.Add(kept)
	for range 20 {
		for range 100 {
			l.Add(new([64]byte))
		}
		runtime.GC()
	}
	assert.Equal(t, []*[64]byte{kept}, l.Live())
	assert.Less(t, cap(l.all), 1000)
}
