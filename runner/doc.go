// Package runner gives a model a command line: parameters, progress and output.
//
// Describe the model with a [Model], and call [Main]. The program then takes
//
//	PROGRAM list [MODEL]
//	PROGRAM run MODEL [-seed N] [-ticks N] [-workers N] [-set name=value]... [-check] [-json]
//	PROGRAM verify MODEL [-seed N] [-ticks N] [-workers 1,2,3,8] [-set name=value]... [-check]
//
// Flags may come before or after the model's name, which a program with one
// model may leave out. If standard error is a terminal, it shows a progress bar.
//
// The -check flag turns on [shoal.Check]. The verify command is [shoal.Verify]:
// if the runs differ, it says where and exits with 1.
//
// With -json, standard output is one object:
//
//	model, seed  what was run
//	ticks        the ticks completed
//	workers      the number of workers used
//	entities     the live entities at the end
//	seconds      the time of the ticks, without set-up and measuring
//	digest       the world's digest, as 16 hexadecimal digits
//	metrics      name to number, for the final state; null for NaN and infinities
//
// An interrupted run ends after its current tick, and still reports its state.
package runner
