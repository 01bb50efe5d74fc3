package terrain

import (
	"bufio"
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io"
	"math"

	"github.com/shoal-ecs/shoal"
)

const pngMagic = "\x89PNG"

func readPNG(in *bufio.Reader) (raster, error) {
	damaged := func(err error) (raster, error) {
		return raster{}, fmt.Errorf("the picture cannot be read (%w); save it again as a PNG", err)
	}
	var header bytes.Buffer
	config, err := png.DecodeConfig(io.TeeReader(in, &header))
	if err != nil {
		return damaged(err)
	}
	if err := checkSize(float64(config.Width), float64(config.Height)); err != nil {
		return raster{}, err
	}
	picture, err := png.Decode(io.MultiReader(&header, in))
	if err != nil {
		return damaged(err)
	}
	unit := uint32(0x101) // Go widens 8 bits to 16 by this factor
	switch picture.(type) {
	case *image.Gray16, *image.RGBA64, *image.NRGBA64:
		unit = 1
	}
	shape := shoal.Lattice{Width: config.Width, Height: config.Height}
	values := make([]float64, 0, shape.Len())
	for y := range shape.Height {
		for x := range shape.Width {
			values = append(values, brightness(picture.At(x, y), unit))
		}
	}
	return raster{shape, values}, nil
}

// brightness has the weights of ITU-R BT.601, which leave a grey its own level.
func brightness(pixel color.Color, unit uint32) float64 {
	r, g, b, alpha := pixel.RGBA()
	if alpha == 0 {
		return math.NaN()
	}
	// RGBA darkens what is partly transparent.
	switch c := pixel.(type) {
	case color.NRGBA:
		r, g, b = uint32(c.R)*unit, uint32(c.G)*unit, uint32(c.B)*unit
	case color.NRGBA64:
		r, g, b = uint32(c.R), uint32(c.G), uint32(c.B)
	}
	return float64((299*r + 587*g + 114*b + 500*unit) / (1000 * unit))
}
