// Package runner gives a model a command line: parameters, progress and output.
//
// Describe the model with a [Model], and call [Main]. The program then takes
//
//	PROGRAM list [MODEL]
//	PROGRAM run MODEL [-seed N] [-ticks N] [-workers N] [-set name=value]... [-check] [-json]
//		[-csv FILE] [-plot FILE] [-gif FILE]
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
// A system can end a run early, and successfully, with [shoal.ErrStop].
//
// # Recording
//
// The -csv flag writes the Metrics of the starting state and of every tick, as
// package record does. The -plot flag draws them as PNG or SVG, a panel for each
// of up to 36. The -gif flag animates Draw in at most 150 frames, evenly spaced
// but for the final state, on a [Canvas] of at most 512 by 512 pixels.
//
// Paths are checked before the model is set up. Rows are written as they come,
// and pictures when the run ends, even by a failure or an interruption. If that
// comes before the first tick is complete, existing files stay as they were.
package runner
