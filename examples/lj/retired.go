package lj

import "github.com/shoal-ecs/shoal"

// Checkpoints from before the kit kept lists of pairs hold the model's own. No system uses
// any of it, but it is registered and not discarded, so that they load with the digest they had.
type (
	serial int32
	roster []serial
)

func registerRetired(w *shoal.World, p Params) {
	shoal.NewComponent[serial](w)
	shoal.NewComponent[roster](w)
	shoal.NewGrid[shoal.Vec](w, "positions", shoal.Lattice{Width: p.atoms(), Height: 1})
	shoal.NewNeighbours[serial](w, "atoms", p.box(), cutoff+skin)
	shoal.NewReduction(w, "largest squared drift", 0, func(a, b float64) float64 { return max(a, b) })
}
