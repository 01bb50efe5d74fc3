package picture

import (
	"image"
	"image/color"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal/entity"
)

func TestASceneIsPaintedPickedAndFoundAtAnyZoom(t *testing.T) {
	const far = 1e12 // where a float32 could not tell the shapes apart
	red, blue, under, over := color.RGBA{255, 0, 0, 255}, color.RGBA{0, 0, 255, 255}, entity.New(1, 1), entity.New(2, 1)
	scene, err := Record(func(s *Surface) {
		s.View(far, 0, 10, 10)
		s.Rect(0, 8, math.Inf(1), 1, blue)
		s.Owner(under)
		s.Rect(far+2, 2, 2, 2, red)
		s.Owner(over)
		s.Rect(far+3, 3, 1, 1, blue)
		s.Dot(math.NaN(), 0, red)
	})
	require.NoError(t, err)
	pixels, c := image.NewRGBA(image.Rect(0, 0, 200, 100)), Camera{Width: 200, Height: 100, Density: 1, X: 0.5, Y: 0.5, Zoom: 1}
	scene.Paint(pixels, c)
	for at, want := range map[image.Point]color.RGBA{{49, 85}: {}, {50, 85}: blue, {149, 85}: blue, {150, 85}: {}, {69, 20}: Background, {70, 20}: red, {89, 39}: blue} {
		assert.Equal(t, want, pixels.RGBAAt(at.X, at.Y), at)
	}
	assert.Equal(t, []entity.ID{under, under, over, {}}, []entity.ID{scene.Pick(c, 75, 25), scene.Pick(c, 62, 25), scene.Pick(c, 85, 35), scene.Pick(c, 100, 85)})

	var found bool
	c.X, c.Y, found = scene.Find(under) // its middle is the corner of the other
	require.True(t, found)
	c.Zoom = 1e5
	scene.Paint(pixels, c)
	assert.Equal(t, []color.RGBA{red, blue}, []color.RGBA{pixels.RGBAAt(99, 49), pixels.RGBAAt(100, 50)})
}
