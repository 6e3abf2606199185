"""The week's work: patrol boxes, what has changed, and where the flags fall."""
