package work

import "strconv"

// The numbers of entities that workloads are measured at.
const (
	Small  = 1 << 10
	Medium = 1 << 14
	Large  = 1 << 20
)

// A Setup makes a trial of n entities. One without a schedule ignores workers.
type Setup func(n, workers int) *Trial

// A Workload is one job, done with Shoal and in plain Go. It is a plain value.
type Workload struct {
	Name         string
	Shoal, Plain Setup
	// Parallel says that Shoal uses the workers, and Split that Plain does too.
	Parallel, Split bool
	// Unsized says that the job is the same for any n.
	Unsized bool
}

// Sizes returns the numbers of entities to measure the workload at.
func (w Workload) Sizes() []int {
	if w.Unsized {
		return []int{1}
	}
	return []int{Small, Medium, Large}
}

// All returns the workloads that have a baseline.
func All() []Workload {
	return []Workload{
		{Name: "move", Shoal: Move, Plain: plainMove, Parallel: true, Split: true},
		{Name: "move-beside-10x", Shoal: moveIn(besideTenfold), Plain: plainMove},
		{Name: "move-among-10x", Shoal: moveIn(amongTenfold), Plain: plainMove},
		{Name: "move-over-32-archetypes", Shoal: moveIn(over32), Plain: plainMove},
		{Name: "move-beside-256-archetypes", Shoal: moveIn(beside256), Plain: plainMove},
		{Name: "move-by-query", Shoal: moveByQuery, Plain: plainMove},
		{Name: "sincos", Shoal: SinCos, Plain: plainSinCos, Parallel: true, Split: true},
		{Name: "ref", Shoal: ref, Plain: plainRef},
		{Name: "respawn-2", Shoal: respawn(newMover), Plain: plainRespawn(2)},
		{Name: "respawn-10", Shoal: respawn(newTen), Plain: plainRespawn(10)},
		{Name: "remove-add-2", Shoal: removeAdd(newMover), Plain: plainRemoveAdd(2)},
		{Name: "remove-add-11", Shoal: removeAdd(newEleven), Plain: plainRemoveAdd(11)},
		{Name: "batch-spawn", Shoal: batch(spawnAll), Plain: plainBatch(spawnAll)},
		{Name: "batch-despawn", Shoal: batch(despawnAll), Plain: plainBatch(despawnAll)},
		{Name: "batch-set", Shoal: batch(setAll), Plain: plainBatch(setAll)},
		{Name: "batch-remove", Shoal: batch(removeAll), Plain: plainBatch(removeAll)},
		{Name: "churn", Shoal: Churn, Plain: plainChurn, Parallel: true},
		{Name: "new-world", Shoal: newWorld, Plain: plainNewWorld, Unsized: true},
	}
}

// Kit returns the workloads that each lean on one part of the simulation kit.
func Kit() []Workload {
	return []Workload{
		{Name: "messages", Shoal: messages, Plain: plainMessages, Parallel: true},
		{Name: "totals", Shoal: totals, Plain: plainMessages, Parallel: true},
		{Name: "stencil", Shoal: stencil(byCells), Plain: plainStencil, Parallel: true},
		{Name: "stencil-by-rows", Shoal: stencil(byRows), Plain: plainStencil, Parallel: true},
		{Name: "occupants", Shoal: occupants, Plain: plainOccupants, Parallel: true},
	}
}

// SizeName writes 16384 as "16k".
func SizeName(n int) string {
	switch {
	case n%Large == 0:
		return strconv.Itoa(n/Large) + "M"
	case n%Small == 0:
		return strconv.Itoa(n/Small) + "k"
	}
	return strconv.Itoa(n)
}
