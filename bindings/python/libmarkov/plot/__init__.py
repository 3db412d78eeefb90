"""Pictures of a model and its observations. They need matplotlib: see docs/plots.md.

Each view takes a Model or a Fit, draws on `ax` or else on a new figure, and returns the axes.
Those that take observations also take the keywords of `Options`.
"""

from ._diagnostics import autocorrelation, history, qq
from ._distributions import distributions
from ._dynamics import dwell_times, transitions
from ._overview import overview
from ._scene import Options
from ._style import COLOURS, colour
from ._timeline import probabilities, series

__all__ = [
    "COLOURS",
    "Options",
    "autocorrelation",
    "colour",
    "distributions",
    "dwell_times",
    "history",
    "overview",
    "probabilities",
    "qq",
    "series",
    "transitions",
]
