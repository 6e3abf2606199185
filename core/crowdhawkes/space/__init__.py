"""The grid, the study area and named areas."""
