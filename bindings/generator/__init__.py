"""Writes the raw Python and Ruby layers and the layout probe from SWIG's view of the header."""
