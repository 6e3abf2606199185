"""Port Averly, the simulated town that every page opens on, and the generator behind it."""
