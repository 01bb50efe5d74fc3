// Shoal lists, runs, watches, sweeps, verifies and shows the plans of the example models.
//
//	shoal list [MODEL]
//	shoal run MODEL [-seed N] [-ticks N] [-workers N] [-set name=value]... [-check] [-json]
//		[-csv FILE] [-plot FILE] [-gif FILE] [-save FILE] [-save-every N] [-load FILE]
//		[-from FILE] [-follow HANDLE] [-limit N] [-stats] [-cpuprofile FILE] [-trace FILE]
//	shoal verify MODEL [-seed N] [-ticks N] [-workers 1,2,3,8] [-set name=value]... [-check]
//	shoal plan MODEL [-set name=value]... [-dot]
//	shoal watch MODEL [-listen ADDR] [-seed N] [-set name=value]... [-load FILE] [-workers N]
//	shoal sweep MODEL -out DIR [-vary name=a,b,c | name=from:to:step]... [-sample N] [-design FILE]
//		[-replicates N] [-seed N] [-ticks N] [-set name=value]... [-from FILE]
//		[-every N] [-agents] [-workers N] [-part I/N] [-check] [-limit N]
//	shoal merge -out DIR PART...
//	shoal work -nats URL [-tls-ca FILE] [-workers N]
//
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
