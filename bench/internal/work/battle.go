package work

import (
	"errors"

	"github.com/shoal-ecs/shoal"
)

// BattleSize is the number of entities in the battle that is measured: 50,000 tanks
// of four parts each, and about 5,000 shells.
const BattleSize = 205_000

const (
	tankParts   = 4  // hull, turret, barrel and muzzle, each the child of the one before
	shellLife   = 20 // ticks
	reloadTicks = 200
	subSteps    = 2 // of a shell's flight in a tick
)

type (
	// A pose is a place and a direction.
	pose       struct{ X, Y, Cos, Sin float64 }
	localPose  pose
	globalPose pose
	mountedOn  struct{}

	// cargo is what a hull carries.
	cargo struct {
		Stacks []stack
		Armour int32
	}
	stack struct{ Kind, Count int32 }
	gun   struct {
		Enemy  shoal.Entity
		Reload int32
	}
	shell struct {
		At, Step position
		Target   shoal.Entity
		Left     int32
	}
	// score is what the server would send to its clients.
	score struct{ Updates, ShellsSpent int64 }

	joint struct {
		Local  localPose
		Global globalPose
	}
)

// then returns the pose that is q as seen from p.
func (p pose) then(q pose) pose {
	return pose{
		p.X + float64(p.Cos*q.X) - float64(p.Sin*q.Y), p.Y + float64(p.Sin*q.X) + float64(p.Cos*q.Y),
		float64(p.Cos*q.Cos) - float64(p.Sin*q.Sin), float64(p.Sin*q.Cos) + float64(p.Cos*q.Sin),
	}
}

// A battle is a lockstep game, in which tanks drive in circles and shell each other.
// It belongs to one goroutine.
type battle struct {
	*shoal.World
	schedule *shoal.Schedule
	shells   shoal.Component[shell]
	mounts   shoal.Relation[mountedOn]
	damage   shoal.Totals[int32]
	score    shoal.Resource[score]
	tanks    int
}

func newBattle(n, workers int) *battle {
	w := shoal.NewWorld(shoal.Seed(1), shoal.ReuseSlices())
	b := &battle{
		World: w, schedule: shoal.NewSchedule(w, shoal.Workers(workers)), tanks: n * 10 / 41,
		shells: shoal.NewComponent[shell](w), mounts: shoal.NewRelation[mountedOn](w, shoal.Cascade),
		damage: shoal.NewTotals(w, "damage", 0, func(a, b int32) int32 { return a + b }), score: shoal.NewResource[score](w),
	}
	b.schedule.Add("drive", b.drive)
	b.schedule.Add("place", b.place)
	b.schedule.Add("fire", b.fire)
	b.schedule.Repeat(subSteps, func() { b.schedule.Add("fly", fly) })
	b.schedule.Add("land", b.land)
	b.schedule.Add("suffer", b.suffer)
	b.schedule.Add("report", b.report)
	b.populate()
	return b
}

func (b *battle) populate() {
	w, rng := b.World, b.Rand("battle")
	joints, cargoes, guns := shoal.NewBundle[joint](w), shoal.NewComponent[cargo](w), shoal.NewComponent[gun](w)
	hulls, muzzles := make([]shoal.Entity, b.tanks), make([]shoal.Entity, b.tanks)
	for i := range hulls {
		hulls[i] = joints.Spawn(w, joint{Local: localPose{1000 * rng.Float64(), 1000 * rng.Float64(), 1, 0}})
		stacks := make([]stack, 1+rng.IntN(7))
		for k := range stacks {
			stacks[k] = stack{int32(k), 100}
		}
		cargoes.Set(w, hulls[i], cargo{stacks, 1000})
		muzzles[i] = hulls[i]
		for range tankParts - 1 {
			part := joints.Spawn(w, joint{Local: localPose{X: 0.5, Cos: 1}})
			b.mounts.Set(w, part, muzzles[i])
			muzzles[i] = part
		}
	}
	for i, muzzle := range muzzles {
		guns.Set(w, muzzle, gun{hulls[rng.IntN(b.tanks)], int32(1 + i%reloadTicks)})
	}
}

func (b *battle) drive(sys *shoal.System) {
	local := shoal.Write[localPose](sys)
	sys.Where(shoal.NewComponent[cargo](b.World))
	sys.Each(func(t *shoal.Task) error {
		poses := local.In(t)
		for i, e := range t.Entities() {
			rng := t.Rand(e, 0)
			u := (rng.Float64() - 0.25) / 16 // half the angle's tangent
			square := float64(u * u)
			poses[i] = localPose(pose(poses[i]).then(pose{0.1, 0, (1 - square) / (1 + square), 2 * u / (1 + square)}))
		}
		return nil
	})
}

func (b *battle) place(sys *shoal.System) {
	local, global := shoal.Read[localPose](sys), shoal.Write[globalPose](sys)
	shoal.EachLevel(sys, b.mounts, global, func(t *shoal.Task, parents []*globalPose) error {
		locals, globals := local.In(t), global.In(t)
		for i, parent := range parents {
			if globals[i] = globalPose(locals[i]); parent != nil {
				globals[i] = globalPose(pose(*parent).then(pose(locals[i])))
			}
		}
		return nil
	})
}

func (b *battle) fire(sys *shoal.System) {
	armed, global := shoal.Write[gun](sys), shoal.Read[globalPose](sys)
	sys.Each(func(t *shoal.Task) error {
		guns, poses := armed.In(t), global.In(t)
		ready := shoal.Scratch[int](t, len(guns))[:0]
		for i := range guns {
			if guns[i].Reload--; guns[i].Reload == 0 {
				guns[i].Reload, ready = reloadTicks, append(ready, i)
			}
		}
		for _, i := range ready {
			b.shells.Spawn(t, shell{position{poses[i].X, poses[i].Y}, position{poses[i].Cos, poses[i].Sin}, guns[i].Enemy, shellLife})
		}
		return nil
	})
}

func fly(sys *shoal.System) {
	flying := shoal.Write[shell](sys)
	sys.Each(func(t *shoal.Task) error {
		shells := flying.In(t)
		for i, s := range shells {
			shells[i].At = position{s.At.X + s.Step.X, s.At.Y + s.Step.Y}
		}
		return nil
	})
}

func (b *battle) land(sys *shoal.System) {
	flying, hits := shoal.Write[shell](sys), b.damage.Write(sys)
	sys.Each(func(t *shoal.Task) error {
		shells := flying.In(t)
		for i, e := range t.Entities() {
			s := &shells[i]
			if s.Left--; s.Left == 0 {
				hits.Send(t, s.Target, 1)
				t.Despawn(e)
			}
		}
		return nil
	})
}

func (b *battle) suffer(sys *shoal.System) {
	carried, hits := shoal.WriteSome[cargo](sys), b.damage.Read(sys)
	sys.Each(func(t *shoal.Task) error {
		cargoes := carried.In(t)
		for i, e := range t.Entities() {
			if harm := hits.For(e); harm > 0 {
				cargoes[i].Armour -= harm
				cargoes[i].Stacks[0].Count -= harm
				carried.Mark(t, i)
			}
		}
		return nil
	})
}

func (b *battle) report(sys *shoal.System) {
	total, spent := b.score.Write(sys), shoal.Removed[shell](sys)
	sys.Where(shoal.Changed(shoal.Read[cargo](sys)))
	sys.Once(func(t *shoal.Task) error {
		total.ShellsSpent += int64(len(spent.Entities()))
		for chunk := range t.Chunks() {
			total.Updates += int64(len(chunk.Entities()))
		}
		return nil
	})
}

// check compares the shells in flight and the harm done with what the ticks so far should give.
func (b *battle) check() error {
	firedBy := func(ticks int) (shells int) {
		for i := range b.tanks {
			shells += max(ticks+reloadTicks-1-i%reloadTicks, 0) / reloadTicks
		}
		return shells
	}
	landed, harm, cargoes := firedBy(int(b.Tick())-shellLife+1), 0, shoal.NewComponent[cargo](b.World)
	for e := range b.Query(cargoes).Entities() {
		harm += 100 - int(cargoes.Ref(e).Stacks[0].Count)
	}
	return errors.Join(expect("entities", b.Len(), tankParts*b.tanks+firedBy(int(b.Tick()))-landed), expect("harm", harm, landed),
		expect("shells reported", int(b.score.Ref().ShellsSpent), firedBy(int(b.Tick())-shellLife)))
}
