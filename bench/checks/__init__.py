"""Measures libmarkov against itself. Run it with bench/check."""
