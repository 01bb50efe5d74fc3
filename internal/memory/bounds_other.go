//go:build !linux && !darwin && !windows

package memory

import "runtime"

func bounds() []Bound {
	if runtime.GOARCH == "wasm" {
		return []Bound{{1 << 32, "WebAssembly can address"}}
	}
	return nil
}
