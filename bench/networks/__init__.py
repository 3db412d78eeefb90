"""bench/compare-networks: an epoch of training, and the normalisations, beside PyTorch."""
