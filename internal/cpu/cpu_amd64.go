package cpu

// golang.org/x/sys/cpu knows this too, but the root package would then link a third module.
func hasAVX2() bool {
	const (
		popcnt, osxsave, avx = 1 << 23, 1 << 27, 1 << 28 // leaf 1
		bmi1, avx2, bmi2     = 1 << 3, 1 << 5, 1 << 8    // leaf 7
		savesXMM, savesYMM   = 1 << 1, 1 << 2            // on a switch of threads
	)
	has := func(word, bits uint32) bool { return word&bits == bits }
	leaves, _, _ := cpuid(0)
	_, _, basic := cpuid(1)
	_, extended, _ := cpuid(7)
	return leaves >= 7 && has(basic, popcnt|osxsave|avx) && has(extended, bmi1|avx2|bmi2) && has(xgetbv(), savesXMM|savesYMM)
}

func cpuid(leaf uint32) (a, b, c uint32)

func xgetbv() uint32
