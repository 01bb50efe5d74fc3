package terrain

import (
	"bufio"
	"fmt"
	"io"
	"os"

	"github.com/shoal-ecs/shoal"
)

// maxCells is the most cells that a file may have, as 8,192 × 8,192 are. Their values take 512 MiB.
const maxCells = 1 << 26

// Read reads an ESRI ASCII raster, a table of numbers or a PNG, which it tells apart by their
// contents. It returns a lattice that does not wrap, and the values in the order of
// [shoal.Lattice.Index]. Row 0 is the file's top row, and a cell without data is NaN.
//
// A pixel's value is its brightness, from 0 to 255, or to 65,535 in a 16-bit picture. A wholly
// transparent pixel has no data.
//
// A raster or picture of more than 2²⁶ cells is refused by its header, and a table
// at the row that passes the limit. An error in text gives the number of the line.
func Read(in io.Reader) (shoal.Lattice, []float64, error) { return read(in, "the landscape") }

// ReadFile reads the file at a path, as [Read] does. Its errors name the path.
func ReadFile(path string) (shoal.Lattice, []float64, error) {
	file, err := os.Open(path)
	if err != nil {
		return shoal.Lattice{}, nil, fmt.Errorf("terrain: %w", err)
	}
	defer func() { _ = file.Close() }() // it was only read
	return read(file, path)
}

// A raster is what a file holds. It is plain data.
type raster struct {
	shape  shoal.Lattice
	values []float64
}

func read(in io.Reader, name string) (shoal.Lattice, []float64, error) {
	buffered, parse := bufio.NewReader(in), readText
	start, err := buffered.Peek(len(pngMagic))
	if string(start) == pngMagic {
		parse = readPNG
	}
	var r raster
	if err == nil || err == io.EOF { //nolint:errorlint // readers return it bare
		r, err = parse(buffered)
	}
	if err != nil {
		return shoal.Lattice{}, nil, fmt.Errorf("terrain: %s: %w", name, err)
	}
	return r.shape, r.values, nil
}

// checkSize takes floats, since a header may claim more than an int holds.
func checkSize(width, height float64) error {
	if width*height > maxCells {
		return fmt.Errorf("%.0f×%.0f cells are more than the limit of %d; crop it, or make its cells larger", width, height, maxCells)
	}
	return nil
}
