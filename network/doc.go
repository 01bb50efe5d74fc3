// Package network has graphs over the entities of a world, with a value on each edge.
//
// [NewUndirected] and [NewDirected] return a [Graph]. Systems read it through a
// [Reader], and link and unlink in parallel through a [Writer]. An entity's edges go
// when it dies. The world saves, clones and digests a graph with the rest of its state.
//
// [ErdosRenyi], [WattsStrogatz], [BarabasiAlbert] and [ReadFile] give edges between numbered
// nodes, and [Graph.LinkAll] puts those between entities. [Graph.Undirected] and
// [Graph.Directed] show a graph to the algorithms of gonum.
package network
