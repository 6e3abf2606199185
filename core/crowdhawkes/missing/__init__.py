"""Gap finding, samplers of missing events, and their validation."""
