// Package cpu says which vector instructions the processor has. They may choose
// a path, but never a result: each loop in assembly has a twin in Go that gives
// the same bits.
package cpu

// AVX2 reports whether AVX2, BMI1, BMI2 and POPCNT may be used. Only tests write to it.
var AVX2 = hasAVX2()
