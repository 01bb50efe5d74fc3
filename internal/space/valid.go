package space

// Valid reports whether the cells can be searched, and have so many numbers.
func (c *Cells) Valid(numbers int) bool {
	left := int64(numbers)
	for _, a := range c.Axes {
		if a.Numbers < 1 || left%a.Numbers != 0 || a.Cells < a.Numbers || a.Cells > mostCells || !(a.Density >= 0) {
			return false
		}
		left /= a.Numbers
	}
	return left == 1
}
