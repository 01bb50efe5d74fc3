package runner

import (
	"errors"

	"github.com/shoal-ecs/shoal/internal/extension"
)

// An Extension adds commands or flags that need heavy dependencies, so that only
// the programs that want them link them. Pass it to [Main] or [Run] beside the models:
//
//	runner.Main(model, cluster.NATS())
//
// It is immutable.
type Extension extension.Value

func (Extension) inspect() (*model, error) { return nil, errors.New("an extension is not a model") }
