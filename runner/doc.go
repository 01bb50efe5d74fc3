// Package runner gives a model a command line: parameters, progress and output.
//
// Describe the model with a [Model], and call [Main]. The program then takes
//
//	PROGRAM list [MODEL]
//	PROGRAM run MODEL [-seed N] [-ticks N] [-workers N] [-set name=value]... [-check] [-json]
//		[-csv FILE] [-plot FILE] [-gif FILE] [-save FILE] [-save-every N] [-load FILE]
//		[-agents FILE] [-every N] [-follow HANDLE]
//		[-from FILE] [-limit N] [-stats] [-cpuprofile FILE] [-trace FILE]
//	PROGRAM verify MODEL [-seed N] [-ticks N] [-workers 1,2,3,8] [-set name=value]... [-check] [-limit N] [-replay]
//	PROGRAM plan MODEL [-set name=value]... [-dot]
//	PROGRAM watch MODEL [-listen ADDR] [-seed N] [-set name=value]... [-load FILE] [-workers N]
//	PROGRAM sweep MODEL -out DIR [-vary name=a,b,c | name=from:to:step]... [-sample N] [-design FILE]
//		[-replicates N] [-seed N] [-ticks N] [-set name=value]... [-from FILE]
//		[-every N] [-agents] [-workers N] [-part I/N] [-check] [-limit N]
//	PROGRAM merge -out DIR PART...
//
// The watch command needs an [Extension] from package watch.
//
// Flags may come before or after the model's name, which a program with one model may leave out. If
// standard error is a terminal, the program shows a progress bar. Whole numbers may be written as
// 1e6.
//
// If the model's Memory estimate exceeds what the process may use, the command is refused at once.
// If setting up the model takes over two seconds, the program says so on standard error.
//
// The -check flag turns on [shoal.Check], and -limit sets [shoal.Limit], which a checkpoint keeps
// until another limit is given. The verify command calls [shoal.Verify]: if the runs differ, it
// says where and exits with 1.
//
// With -json, standard output is one object:
//
//	model, seed  what was run
//	ticks        the ticks completed
//	resumed      with -load or -from, the tick that the run went on from, unless that is 0
//	workers      the number of workers used
//	entities     the live entities at the end
//	seconds      the time of the ticks, without set-up and measuring
//	digest       the world's digest, as 16 hexadecimal digits
//	metrics      name to number, for the final state; null for NaN and infinities
//	unused       if any systems had nothing to do: never_ran and never_matched
//	stats        with -stats: shards, tables, bytes, applied, skipped, and timings,
//	             a list of name, barrier and seconds
//
// JavaScript rounds a seed above 2⁵³ as it reads that object.
//
// An interrupted run ends after its current tick, and still reports its state.
// A system can end a run early, and successfully, with [shoal.ErrStop].
//
// # Recording
//
// The -csv flag writes the Metrics of the starting state and of every tick, as package record does.
// The -plot flag draws them as PNG or SVG, a panel for each of up to 36. The -gif flag animates
// Draw in at most 150 frames, evenly spaced except for the final state, on a [Canvas] of at most
// 512 by 512 pixels. The -agents flag writes every entity's components as Parquet, at each multiple
// of -every.
//
// Paths are checked before the model is set up. Rows are written as they come, and pictures when
// the run ends, even by a failure or an interruption. If the run ends before the first tick is
// complete, existing files stay as they were. If a path leads to standard output or another open
// descriptor, the output is written through that descriptor, and its earlier contents are kept.
//
// # Checkpoints
//
// The -save flag writes a checkpoint when the run ends or is interrupted, but not after a failure,
// and -save-every N also at each multiple of N ticks. The file is replaced atomically. A checkpoint
// that cannot be written ends the run. So does a world that holds state which Define did not
// register. If that state exists at the start, the run ends before the first tick. Otherwise the
// world is saved in a new file beside the old checkpoint.
//
// The -load flag resumes from a checkpoint, which may be the file of -save. It calls Define and
// Complete but not Populate, and -ticks is the tick to stop at. The model, seed and parameters come
// from the file; flags may repeat them, but not contradict them. A parameter that the model has
// since gained must be given with -set, and one that it has lost is an error. A run that a system
// stopped stays stopped.
//
// A resumed -csv keeps its rows up to the checkpoint's tick, and replaces later rows. A file with
// missing rows, other columns or other values at that tick is an error, and is left alone. A new
// file, a pipe, -plot and -gif start at that tick.
//
// The -from flag branches from a checkpoint. It is like -load, but -seed and -set
// replace the file's values, a stopped run goes on, and -csv starts afresh. A
// parameter that does not fit the stored state is an error that names it.
//
// # Experiments
//
// The sweep command runs each point of a design with each replicate's seed, and writes runs.csv,
// series.csv, summary.csv and report.html to a folder. The files do not depend on the number of
// cores, or on interruptions. Repeating the command resumes the sweep, and does only the runs that
// the folder lacks. A failed run is a row with its error, and makes the exit code 1. The merge
// command joins the folders of the sweep parts that -part selected. docs/experiments.md describes
// the designs and files.
//
// Without a command line, [Sweep] runs a sweep, and [Model.New] makes one world.
//
// # Seeing what happens
//
// The -stats flag adds [shoal.World.Stats] and [shoal.Schedule.Timings]. Like the JSON key seconds,
// they count only the work of this process. The -cpuprofile and -trace flags cover the ticks with
// their recording and checkpoints, but not set-up. The plan command prints [shoal.Schedule.Plan],
// or with -dot [shoal.Schedule.Graphviz].
package runner
