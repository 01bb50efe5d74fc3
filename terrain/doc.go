// Package terrain has landscapes for models on a [shoal.Lattice].
//
// [Read] and [ReadFile] take a grid of numbers from an ESRI ASCII raster, a table or a PNG.
package terrain
