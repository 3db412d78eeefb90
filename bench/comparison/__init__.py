"""Times libmarkov beside its peers. Run it with bench/compare."""
