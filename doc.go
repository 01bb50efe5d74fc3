// Package shoal is an entity component system for parallel simulations. A model
// written once uses every core, and gives the same bits on any number of workers.
//
// A [World] holds entities and their components, which are plain Go values
// reached through a [Component] or a [Bundle]. A [Query] loops over them. A
// [Schedule] runs systems on a world, tick by tick: each [System] says what it
// reads and writes by asking for it, and is split into tasks that run in
// parallel. A [Task] defers its changes to the next barrier.
//
// The outcome is that of running the systems one after another, in the order
// added. That covers values, handles, iteration order, random draws and
// floating-point sums. One release gives the same bits on every processor, if the
// model's own formulas keep the rules in docs/reproducibility.md.
//
// # Who may call what
//
// A world is idle, locked or running. While it is idle, any goroutine may read
// and change it, and changes apply at once. While it is locked, by [World.Lock]
// or a query loop, changes are deferred until the last unlock. During
// [Schedule.Run], reading or changing entities through the world panics: systems
// use their task, and other goroutines use [World.Between]. [World.Alive],
// [World.Len] and [World.Tick] are always safe.
//
// Pointers and slices into a world are plain memory. Whoever uses them beside
// other goroutines holds a lock on the world, and synchronises the values.
package shoal
