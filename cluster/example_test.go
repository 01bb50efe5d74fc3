package cluster_test

import (
	"github.com/shoal-ecs/shoal/cluster"
	"github.com/shoal-ecs/shoal/examples/wolfsheep"
	"github.com/shoal-ecs/shoal/runner"
)

func ExampleNATS() {
	model := wolfsheep.Model
	runner.Main(model, cluster.NATS())
}
