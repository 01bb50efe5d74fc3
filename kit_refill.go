package shoal

import "github.com/shoal-ecs/shoal/internal/step"

// refill adds the steps that replace a part's contents after a system's body.
// From their end until that of the tick, filled is set. A failure elsewhere can
// cut them short, and then empty is called: half an index would be no valid one.
func refill(u *Use, filled *bool, empty func(), steps ...step.Step) {
	var unfinished bool
	first := steps[0]
	u.After(step.Step{Run: first.Run, Start: func() (tasks, size int) {
		unfinished = true
		return first.Start()
	}})
	u.After(steps[1:]...)
	u.After(step.Serial(func() { unfinished, *filled = false, true }))
	u.OnEnd(func(bool) {
		if unfinished {
			empty()
		}
		unfinished, *filled = false, false
	})
}
