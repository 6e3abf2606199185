"""Maps and charts, usable from a notebook."""
