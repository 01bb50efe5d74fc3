// Package network has graphs over the entities of a world, with a value on each edge.
//
// [NewUndirected] and [NewDirected] return a [Graph]. Systems read it through a [Reader], and link
// and unlink in parallel through a [Writer]. An entity's edges are removed when it dies. The world
// saves, clones and digests a graph with the rest of its state.
//
// [ErdosRenyi], [WattsStrogatz], [BarabasiAlbert] and [ReadFile] give edges between numbered nodes,
// and [Graph.LinkAll] creates those edges between entities. [Graph.Undirected] and [Graph.Directed]
// adapt a graph for the algorithms of gonum.
package network
