// Package inline lets a hot path that is a little over the compiler's budget for
// inlining cost no call. The compiler does not count a function literal's body
// against the function around it, and still inlines the literal.
package inline

// Call calls f. Uses with the same T must not nest: the compiler takes that for recursion.
func Call[T any](f func() T) T { return f() }
