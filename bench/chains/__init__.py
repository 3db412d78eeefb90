"""bench/compare-chains: stationary distributions, PageRank and sparse steps beside peers."""
