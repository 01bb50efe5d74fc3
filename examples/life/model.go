package life

import (
	"image/color"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/examples/life/internal/pattern"
	"github.com/shoal-ecs/shoal/runner"
)

// Params are the model's parameters.
type Params struct {
	Pattern string `param:"pattern" start:"true" file:"true" help:"an RLE, .cells or Life 1.06 file of up to 5,000,000 live cells; none gives the R-pentomino"`
}

// Model describes the model to the runner.
var Model = runner.Model[Params]{
	Name: "life", About: "Conway's Game of Life, on an unbounded plane", Ticks: 1103,
	Define: define, Memory: memory, Populate: populate, Metrics: metrics, Draw: draw,
}

// populate spawns the pattern's live cells, centred on the origin.
func populate(w *shoal.World, p Params) error {
	cells, err := pattern.Parse([]byte(".OO\nOO.\n.O."))
	if p.Pattern != "" {
		cells, err = pattern.Load(p.Pattern)
	}
	if err != nil {
		return err
	}
	shoal.NewComponent[shoal.Cell](w).SpawnAll(w, cells, nil)
	return nil
}

// memory is a little under the measured bytes for each live cell.
func memory(p Params) (defined, populated, running int64) {
	cells := int64(pattern.Count(p.Pattern))
	return 0, 36 * cells, 130 * cells
}

func metrics(w *shoal.World, _ Params) map[string]float64 {
	return map[string]float64{"population": float64(w.Len())}
}

// draw shows every live cell. It zooms out in steps, so that most frames keep their view.
func draw(w *shoal.World, _ Params, c *runner.Canvas) {
	cell := shoal.NewComponent[shoal.Cell](w)
	var live []shoal.Vec
	var owners []shoal.Entity
	for chunk := range w.Query(cell).Chunks() {
		owners = append(owners, chunk.Entities()...)
		for _, at := range cell.In(chunk) {
			live = append(live, point(at))
		}
	}
	reach := 32.0
	for _, at := range live {
		for max(at.X, -at.X, at.Y, -at.Y) >= reach {
			reach *= 1.5
		}
	}
	c.View(-reach, -reach, 2*reach, 2*reach)
	side := max(1, reach/192) // over a pixel, however far the gliders have flown
	for i, at := range live {
		c.Owner(owners[i])
		c.Rect(at.X, at.Y, side, side, color.RGBA{0xff, 0xe0, 0x80, 0xff})
	}
}
