package links

import "github.com/shoal-ecs/shoal/entity"

// Compare calls retargeted for each source whose target differs between a and b, and
// says in which it has one. It calls reordered for each target whose sources, of
// those that it has in both, are in another order.
func Compare(a, b Lists, retargeted func(source entity.ID, inA, inB bool), reordered func(target entity.ID)) {
	for i := range a {
		ours := &a[i]
		if ours.Self == (entity.ID{}) {
			continue
		}
		if target, inB := b.Target(ours.Self); ours.Target != (entity.ID{}) && target != ours.Target {
			retargeted(ours.Self, true, inB)
		}
		if theirs := b.node(ours.Self); theirs != nil && !sameOrder(a, b, ours.First, theirs.First) {
			reordered(ours.Self)
		}
	}
	for i := range b {
		if _, inA := a.Target(b[i].Self); !inA && b[i].Target != (entity.ID{}) {
			retargeted(b[i].Self, false, true)
		}
	}
}

// sameOrder walks one target's two lists of sources, from the nodes i and j on.
func sameOrder(a, b Lists, i, j uint32) bool {
	for {
		if i, j = a.nextShared(b, i), b.nextShared(a, j); i != j || i == 0 {
			return i == j
		}
		i, j = a[i].Next, b[j].Next
	}
}

// nextShared returns the first source from the node i on that has the same target in other, or 0.
func (l Lists) nextShared(other Lists, i uint32) uint32 {
	for ; i != 0; i = l[i].Next {
		if target, _ := other.Target(l[i].Self); target == l[i].Target {
			break
		}
	}
	return i
}
