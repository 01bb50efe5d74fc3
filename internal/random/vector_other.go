//go:build !amd64

package random

import "github.com/shoal-ecs/shoal/entity"

func firstFloatsVector([]float64, []entity.ID, uint64, uint64, uint64) (done int) { return 0 }
