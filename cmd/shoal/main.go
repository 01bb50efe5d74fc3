// Shoal lists, runs, watches, sweeps, verifies and shows the plans of the example models.
//
//	shoal run wolfsheep -set size=huge
//	shoal watch flocking
//	shoal sweep wolfsheep -out grass -vary regrowth=10:50:10 -replicates 20
//	shoal help
//
// The last lists every command and flag.
// Package runner describes the output, and gives other models the same command line.
package main

import (
	"github.com/shoal-ecs/shoal/cluster"
	"github.com/shoal-ecs/shoal/examples/flocking"
	"github.com/shoal-ecs/shoal/examples/life"
	"github.com/shoal-ecs/shoal/examples/lj"
	"github.com/shoal-ecs/shoal/examples/schelling"
	"github.com/shoal-ecs/shoal/examples/sir"
	"github.com/shoal-ecs/shoal/examples/sugarscape"
	"github.com/shoal-ecs/shoal/examples/wolfsheep"
	"github.com/shoal-ecs/shoal/runner"
	"github.com/shoal-ecs/shoal/watch"
)

var models = []runner.Runnable{wolfsheep.Model, flocking.Model, schelling.Model, lj.Model, life.Model, sugarscape.Model, sir.Model}

func main() { runner.Main(append(models, cluster.NATS(), watch.Viewer())...) }
