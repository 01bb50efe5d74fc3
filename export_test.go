package shoal

// CheckInvariants returns the first broken invariant of a world at rest.
func CheckInvariants(w *World) error { return w.checkInvariants() }
