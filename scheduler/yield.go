package scheduler

import (
	"runtime"
	"time"
)

// hostInterval is how long the pool keeps JavaScript's event loop waiting. Each
// pause takes a millisecond, or up to four in a browser.
const hostInterval = 30 * time.Millisecond

// yield lets the rest of the program run. WebAssembly has one thread and no
// preemption, so until then no timer fires and no other goroutine moves.
func (p *Pool) yield() {
	if runtime.GOARCH != "wasm" {
		return
	}
	if runtime.GOOS != "js" || p.now()-p.paused < hostInterval {
		runtime.Gosched()
		return
	}
	// JavaScript gets its turn only when every goroutine is blocked.
	time.Sleep(time.Millisecond)
	p.paused = p.now()
}
