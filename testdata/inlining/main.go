// This program makes the calls that a model makes for each entity, as a user's
// would. A test reads the compiler's report on it; nothing runs it.
package main

import "github.com/shoal-ecs/shoal"

type mass float64

var total mass

func main() {
	w := shoal.NewWorld()
	masses, land := shoal.NewComponent[mass](w), shoal.Lattice{Width: 9, Height: 9}
	total += *masses.Ref(masses.Spawn(w, 1)) // inlines Ref

	shoal.NewSchedule(w).Add("read", func(sys *shoal.System) {
		cell, other := shoal.Read[shoal.Cell](sys), shoal.Lookup[mass](sys)
		grid, rooms := shoal.NewGrid[mass](w, "grid", land).Read(sys), shoal.NewOccupants(w, "rooms", land).Read(sys)
		mail := shoal.NewMessages[mass](w, "mail").Read(sys)
		marks := shoal.NewGrid[mass](w, "marks", land).Write(sys)
		sums := shoal.NewTotals(w, "sums", 0, func(a, b mass) mass { return a + b }).Read(sys)
		claims, pairs := shoal.NewClaims[int](w, "claims").Read(sys), shoal.NewPairs[int](w, "pairs").Read(sys)
		sys.Each(func(t *shoal.Task) error {
			for i, e := range t.Entities() { // inlines Entities
				at := cell.In(t)[i]
				total += *other.Ref(e)                  // inlines Ref
				total += grid.At(at)                    // inlines At indexOn indexOr
				total += grid.Cells()[i]                // inlines Cells
				total += mass(len(rooms.At(at)))        // inlines At
				total += mass(land.Index(at))           // inlines Index indexOr
				total += mass(land.Cell(i).X)           // inlines Cell
				marks.Set(t, at, 1)                     // inlines Set Put
				for n := range land.VonNeumann(at, 1) { // inlines VonNeumann At indexOr
					total += grid.At(n)
				}
				for n := range land.Moore(at, 1) { // inlines Moore
					total += mass(n.X)
				}
				for m := range mail.For(e) { // inlines For Near boxOf Range
					total += m
				}
				total += sums.For(e)              // inlines For Slot Serves
				if _, won := claims.Won(e); won { // inlines Won
					total++
				}
				if _, paired := pairs.Partner(e); paired { // inlines Partner
					total++
				}
			}
			return nil
		})
	})
}
