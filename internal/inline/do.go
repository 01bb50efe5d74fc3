package inline

// Do is [Call] for a literal without a result. Uses of it must not nest either,
// but one may hold a use of [DoWithin].
func Do(f func()) { f() }

// DoWithin is [Do] for code that is itself inlined through that.
func DoWithin(f func()) { f() }
