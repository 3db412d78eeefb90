"""bench/compare-particles: the particle filter beside one in NumPy."""
