package watch

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"image"
	"net/http"
	"sync"
	"time"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/internal/picture"
	"github.com/shoal-ecs/shoal/internal/viewer"
)

const (
	maxSide = 4096 // of a frame, in pixels
	maxZoom = 1e5
)

// pictures paints the session's latest scene for each tab's own screen. It is safe for concurrent use.
type pictures struct {
	session  *viewer.Session
	painting turns
	easels   sync.Pool
}

// An easel is the memory for painting one frame. It belongs to one request at a time.
type easel struct {
	pixels []byte
	packer *gzip.Writer
}

func newPictures(s *viewer.Session) *pictures {
	return &pictures{session: s, painting: make(turns, 2), easels: sync.Pool{New: func() any {
		packer, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed) // it fails only for an unknown level
		return &easel{packer: packer}
	}}}
}

func cameraOf(r *http.Request) (picture.Camera, error) {
	var errs []error
	get := func(name string, least, most float64) float64 {
		v, err := number(r, name, least, most)
		errs = append(errs, err)
		return v
	}
	c := picture.Camera{
		Width: int(get("width", 1, maxSide)), Height: int(get("height", 1, maxSide)), Density: get("density", 0.1, 8),
		X: get("x", 0, 1), Y: get("y", 0, 1), Zoom: get("zoom", 1, maxZoom),
	}
	return c, errors.Join(errs...)
}

// A caption says what a frame shows. It is a plain value.
type caption struct {
	Number uint64         `json:"number"`
	Tick   uint64         `json:"tick"`
	Bounds picture.Bounds `json:"bounds"`
	Owned  bool           `json:"owned"`
	// X and Y are the camera's, which following moves. Mark is where the chosen entity is, if it is drawn.
	X    float64   `json:"x"`
	Y    float64   `json:"y"`
	Mark []float64 `json:"mark"`
}

// serveFrame sends bare pixels, which a browser unpacks for us. A PNG would take several times as long to make.
func (p *pictures) serveFrame(w http.ResponseWriter, r *http.Request) {
	camera, err := cameraOf(r)
	if err != nil {
		refuse(w, err)
		return
	}
	var packed bytes.Buffer
	p.painting.take(r, func() {
		frame, number := p.session.Frame()
		if frame == nil {
			return
		}
		began, shown := time.Now(), caption{Number: number, Tick: frame.Tick, Bounds: frame.Bounds, Owned: frame.Owned}
		var chosen shoal.Entity
		_ = chosen.UnmarshalText([]byte(r.FormValue("mark"))) // what is no handle marks nothing
		if x, y, drawn := frame.Find(chosen); drawn {
			if shown.Mark = []float64{x, y}; r.FormValue("follow") == "true" {
				camera.X, camera.Y = x, y
			}
		}
		shown.X, shown.Y = camera.X, camera.Y
		p.paint(&packed, frame, camera)
		p.session.Painted(frame, time.Since(began))
		text, _ := json.Marshal(shown) // its numbers are finite
		w.Header().Set("Shoal-Frame", string(text))
	})
	if packed.Len() == 0 {
		w.WriteHeader(http.StatusNoContent)
		return
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Encoding", "gzip")
	_, _ = packed.WriteTo(w) // the tab has gone
}

func (p *pictures) paint(to *bytes.Buffer, frame *viewer.Frame, c picture.Camera) {
	e, size := p.easels.Get().(*easel), 4*c.Width*c.Height
	defer p.easels.Put(e)
	if cap(e.pixels) < size {
		e.pixels = make([]byte, size)
	}
	frame.Paint(&image.RGBA{Pix: e.pixels[:size], Stride: 4 * c.Width, Rect: image.Rect(0, 0, c.Width, c.Height)}, c)
	e.packer.Reset(to)
	_, _ = e.packer.Write(e.pixels[:size]) // a Buffer never fails
	_ = e.packer.Close()
}

// pick returns the entity at a pixel, or nil.
func (p *pictures) pick(r *http.Request) (picked *shoal.Entity, _ error) {
	camera, err := cameraOf(r)
	x, xErr := number(r, "left", 0, maxSide)
	y, yErr := number(r, "top", 0, maxSide)
	if err = errors.Join(err, xErr, yErr); err != nil {
		return nil, err
	}
	p.painting.take(r, func() {
		if frame, _ := p.session.Frame(); frame != nil {
			if e := frame.Pick(camera, x, y); e != (shoal.Entity{}) {
				picked = &e
			}
		}
	})
	return picked, nil
}
