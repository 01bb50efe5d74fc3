package lj

import "github.com/shoal-ecs/shoal"

// Checkpoints from before the kit kept lists of pairs hold the model's own, and
// Load wants all that a file holds to be registered. No system uses any of it.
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
