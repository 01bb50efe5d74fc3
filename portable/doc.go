// Package portable has elementary functions that give the same bits on every
// processor. Those of package math do not: some are written in assembly, some
// choose their instructions at run time, and the compiler fuses the
// multiplications and additions of the rest where it can.
//
// Every result is less than 1 ulp (unit in the last place) from the true value,
// for all arguments. So a true value that a float64 can hold, such as that of
// Pow(10, 3), is returned exactly. Zeros, infinities and NaN give what they give in
// package math, and a NaN result is always that of [math.NaN].
//
// [math.Sqrt], [math.Abs], [math.Floor], [math.Round], [math.Mod] and their like
// are exact or correctly rounded, and need no counterpart here.
//
// The functions do not allocate, and are safe for concurrent use.
package portable

//go:generate go run ./internal/tables
