// Package terrain has landscapes for models on a [shoal.Lattice].
//
// [Read] and [ReadFile] take a grid of numbers from an ESRI ASCII raster, a table or a PNG.
// [Distances] leads a crowd to the nearest goal, around walls and over costs that may change.
package terrain
