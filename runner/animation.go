package runner

import (
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"io"
	"strconv"

	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"

	"github.com/shoal-ecs/shoal/internal/picture"
)

const (
	maxFrames             = 150 // even, so that thinning keeps the frames evenly spaced
	frameDelay, lastDelay = 8, 150
	captionHeight         = 20
)

// An animation keeps evenly spaced frames of a run of any length: when it is
// full, it drops every other one. It belongs to one goroutine.
type animation struct {
	canvas   picture.Surface
	frames   []*image.Paletted
	halvings int
	seen     uint64 // the states offered so far
}

// add takes a frame if one is due, or if the state is the run's last.
func (a *animation) add(tick uint64, last bool, paint func(*picture.Surface)) error {
	due := a.seen%(1<<a.halvings) == 0
	if a.seen++; !due && !last {
		return nil
	}
	pixels, err := a.canvas.Render(paint)
	if err != nil {
		return err
	}
	if len(a.frames) == maxFrames {
		for i := range maxFrames / 2 {
			a.frames[i] = a.frames[2*i]
		}
		a.frames = a.frames[:maxFrames/2]
		a.halvings++
	}
	a.frames = append(a.frames, quantise(captioned(pixels, "tick "+strconv.FormatUint(tick, 10))))
	return nil
}

func (a *animation) encode(w io.Writer) error {
	delays := make([]int, len(a.frames))
	for i := range delays {
		delays[i] = frameDelay
	}
	delays[len(delays)-1] = lastDelay
	return gif.EncodeAll(w, &gif.GIF{Image: a.frames, Delay: delays})
}

func captioned(picture *image.RGBA, text string) *image.RGBA {
	frame := image.NewRGBA(image.Rect(0, 0, picture.Rect.Dx(), picture.Rect.Dy()+captionHeight))
	draw.Draw(frame, frame.Rect, image.Black, image.Point{}, draw.Src)
	draw.Draw(frame, picture.Rect, picture, image.Point{}, draw.Src)
	pen := font.Drawer{Dst: frame, Src: image.White, Face: basicfont.Face7x13, Dot: fixed.P(6, frame.Rect.Dy()-6)}
	pen.DrawString(text)
	return frame
}

// quantise keeps colours exact if there are at most 256, and otherwise merges
// those that differ only in their low bits.
func quantise(frame *image.RGBA) *image.Paletted {
	out := image.NewPaletted(frame.Rect, nil)
	for mask := uint8(0xff); !fillPalette(out, frame, mask); {
		mask <<= 1
	}
	return out
}

func fillPalette(out *image.Paletted, frame *image.RGBA, mask uint8) (fits bool) {
	out.Palette = nil
	indices := map[color.RGBA]uint8{}
	for i := range out.Pix {
		p := frame.Pix[4*i:]
		if i > 0 && [4]byte(p) == [4]byte(frame.Pix[4*i-4:]) { // as most pixels are, and the map is slow
			out.Pix[i] = out.Pix[i-1]
			continue
		}
		key := color.RGBA{R: p[0] & mask, G: p[1] & mask, B: p[2] & mask}
		index, ok := indices[key]
		if !ok {
			if len(out.Palette) == 256 {
				return false
			}
			index = uint8(len(out.Palette))
			indices[key], out.Palette = index, append(out.Palette, color.RGBA{p[0], p[1], p[2], 0xff})
		}
		out.Pix[i] = index
	}
	return true
}
