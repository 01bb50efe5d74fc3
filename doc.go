// Package shoal is an entity component system for parallel simulations. A model
// written once uses every core, and gives the same bits on any number of workers.
//
// A [World] holds entities and their components, which are plain Go values
// reached through a [Component] or a [Bundle]. A [Query] loops over them. A
// [Schedule] runs systems on a world, tick by tick. Each [System] declares what it
// reads and writes, and is split into tasks that run in parallel. A [Task] writes its
// own entities' values in place, and defers other changes to the next barrier.
//
// The result is the same as running the systems one after another, in the order
// added. That covers values, handles, iteration order, random draws and
// floating-point sums. One release gives the same bits on every processor, if the
// model's own formulas keep the rules in docs/reproducibility.md.
//
// The sections below are an index by task. The manual is in the folder docs: start
// with tutorial.md, and look terms up in glossary.md.
//
// # Entities and components
//
//   - To make a world, use [NewWorld], with options such as [Seed] and [Limit].
//   - To give entities a value of some type, use [NewComponent], then
//     [Component.Spawn], [Component.Set] and [Component.Remove].
//   - To spawn or change several components together, use [NewBundle].
//   - To read one entity's value, use [Component.Get] or [Component.Ref].
//   - To remove an entity, use [World.Despawn]. To test a handle, use [World.Alive].
//   - To loop over entities outside a system, use [World.Query], [Query.Chunks] and
//     [Component.In].
//   - To filter entities, use [Without], [AnyOf] and [Optional].
//   - To change many entities at once, use [Component.SpawnAll], [Component.SetAll] and
//     [Query.DespawnAll].
//   - To find an entity by name, use [World.SetName] and [World.Named].
//   - To duplicate an entity, use [World.Copy], or [Relation.CopyTree] to include its
//     descendants.
//   - To keep one value for the whole world, use [NewResource].
//   - To link entities, such as children to a parent, use [NewRelation].
//   - To be called after each change, use [World.OnSpawn], [World.OnDespawn],
//     [Component.OnAdd], [Component.OnRemove] and [Relation.OnChange].
//   - To work with types that are known only at run time, use [NewDynamic] and
//     [World.Components].
//
// # Systems
//
//   - To run a model, use [NewSchedule], [Schedule.Add] and [Schedule.Run].
//   - To update entities in parallel, use [System.Each] with [Read] and [Write]. To
//     select fewer of them, add [System.Where].
//   - To read another entity's component, use [Lookup].
//   - To loop over indices in parallel, use [System.Range].
//   - To run serial code, use [System.Once], or [System.Exclusive] to use the world
//     directly.
//   - To let agents take turns in a random order, use [System.OneAtATime].
//   - To visit parents before their children, use [EachLevel].
//   - To spawn, despawn or set from a system, pass its [Task] as the [Commands]. To
//     apply those changes before the tick ends, use [Schedule.Barrier].
//   - To skip ticks, use [System.Every] or [System.When]. To end a run, return
//     [ErrStop].
//   - To run systems several times in a tick, use [Schedule.Repeat].
//   - To visit only what has changed, use [Added] and [Changed], with [WriteSome] for
//     exact marks.
//   - To list the entities that lost a component or died, use [Removed] and
//     [Despawned].
//   - To draw random numbers, use [Task.Rand], or [World.Rand] outside a system.
//   - To pick a random entity, use [Query.Read] and [QueryReader.Random].
//   - To get temporary memory in a body, use [Scratch].
//   - To read or change a running world from another goroutine, use [World.Between].
//
// # Space and interaction
//
//   - To keep a value in each cell of a [Lattice], use [NewGrid].
//   - To list the entities in each cell, use [NewOccupants].
//   - To find nearby points in continuous space, use [NewNeighbours]. To search from
//     every point or visit every pair, use [NewSurvey].
//   - To wrap space on some axes only, use [AxisLattice] or [AxisBox].
//   - To affect another entity, use [NewMessages], or [NewTotals] if it needs only the
//     sum.
//   - To let entities compete for things, use [NewClaims], or [NewRankedClaims] if they
//     have second choices.
//   - To match entities with partners, use [NewPairs].
//   - To gather one result from all tasks, use [NewSummary], [NewHistogram],
//     [NewCollection] or [NewReduction].
//   - To add shared state of your own that tasks write in parallel, use [NewPart].
//
// # Saving and rolling back
//
//   - To save a world and load it again, use [World.Save] and [World.Load].
//   - To load a file after the model has changed, use [MatchFields], [Convert],
//     [Discard] and [NameType].
//   - To roll a world back, use [World.Clone] and [World.Restore]. To avoid garbage
//     from slices, add [ReuseSlices].
//   - To give copies of a world different futures, use [World.Reseed].
//
// # Testing and tuning
//
//   - To test that the number of workers changes no result, use [Verify]. To test
//     rollbacks too, use [VerifyReplay].
//   - To catch a system that breaks its declared access, use [Check]. To report changes
//     that do nothing, use [Strict].
//   - To compare a result with a known value, use [World.Digest].
//   - To detect that two copies of a run have diverged, use [World.Checksum]. To see
//     where, use [Diff].
//   - To inspect one entity, use [World.Describe].
//   - To see which systems wait for each other and where the time goes, use
//     [Schedule.Plan] and [Schedule.Timings].
//   - To tune parallel work, use [Workers], [System.ChunkSize] and [System.Spawns].
//   - To measure and release memory, use [World.Stats] and [World.Shrink].
//
// # Other packages
//
//   - To give a model a command line, with plots, checkpoints and sweeps, use
//     [github.com/shoal-ecs/shoal/runner].
//   - To watch and steer a model in a browser, use [github.com/shoal-ecs/shoal/watch].
//   - To spread a sweep over several machines, use
//     [github.com/shoal-ecs/shoal/cluster].
//   - To write metrics as CSV or entities as Parquet from your own loop, use
//     [github.com/shoal-ecs/shoal/record].
//   - To connect entities in a graph, use [github.com/shoal-ecs/shoal/network].
//   - To read a landscape from a file, or find the way to the nearest goal, use
//     [github.com/shoal-ecs/shoal/terrain].
//   - To compute Exp, Log, Sin and the like with the same bits on every processor, use
//     [github.com/shoal-ecs/shoal/portable].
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
// Pointers and slices into a world are plain memory. If other goroutines use the
// world, hold a [World.Lock] and synchronise access to the values yourself.
package shoal
