"""The time axis."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from .._arrays import Array
from .._errors import InvalidArgumentError
from ._scene import Scene
from ._style import GREY, plain, whole_ticks

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_POINTS = 4000
"""A longer series is drawn in bins."""
BINS = 1000
MOST_DIVIDERS = 50


def _in_order(times: Any, rows: int) -> Array | None:
    """Dates or numbers that only rise or only fall; else None."""
    times = getattr(times, "array", times)
    if len(times) != rows or (hasattr(times, "isna") and times.isna().any()):
        return None
    if hasattr(times, "to_timestamp"):
        times = times.to_timestamp()
    if getattr(times, "tz", None) is not None:
        # One offset throughout, since a clock that goes back in autumn would be out of order.
        times = times.tz_convert(None) + times[0].utcoffset()
    array = np.asarray(times)
    if hasattr(array[0], "isoformat"):
        array = array.astype("datetime64[us]")
    if array.ndim != 1 or array.dtype.kind not in "Miuf" or not np.isfinite(array).all():
        return None
    is_ordered = (array[1:] >= array[:-1]).all() or (array[1:] <= array[:-1]).all()
    return array if is_ordered and (rows == 1 or array[0] != array[-1]) else None


class Clock:
    """Places the rows, and cuts them into bins: one for each row unless there are too many."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self.is_binned = scene.rows > MOST_POINTS
        count = BINS if self.is_binned else scene.rows
        self.bounds = np.arange(count + 1) * scene.rows // count
        """Bin i has the rows from bounds[i] up to bounds[i + 1]."""
        times = given = scene.options.get("times")
        if given is None and hasattr(scene.observations, "iloc"):
            times = scene.observations.index
        self._times = None if times is None else _in_order(times, scene.rows)
        if given is not None and self._times is None:
            raise InvalidArgumentError(
                f"times must be {scene.rows} dates or numbers, in order and with none missing"
            )
        self._has_dates = self._times is not None and self._times.dtype.kind == "M"
        self._name = None if self._times is None else getattr(times, "name", None)

    def at(self, rows: Array) -> Array:
        """The rows' places on the axis."""
        from matplotlib import dates

        times = rows if self._times is None else self._times[rows]
        convert: Any = dates.date2num if self._has_dates else np.asarray
        return np.asarray(convert(times), np.float64)

    def before(self, rows: Array) -> Array:
        """The places half way from the previous rows. The number of rows stands for the end."""
        last = self._scene.rows - 1
        if last == 0:
            return np.asarray(self.at(rows * 0) + rows - 0.5)
        later = np.clip(rows, 1, last)
        previous, following = self.at(later - 1), self.at(later)
        return np.asarray(previous + (following - previous) * (rows - later + 0.5))

    def bin_of_each_row(self) -> Array:
        return np.repeat(np.arange(len(self.bounds) - 1), np.diff(self.bounds))

    def label(self, ax: Axes) -> None:
        """Sets the axis up, and marks where sequences begin."""
        from matplotlib import dates

        scene = self._scene
        if self._has_dates:
            module: Any = dates  # Its classes have no types.
            ax.xaxis_date()
            ax.xaxis.set_major_locator(locator := module.AutoDateLocator())
            ax.xaxis.set_major_formatter(module.ConciseDateFormatter(locator))
        elif self._times is None or self._times.dtype.kind != "f":
            whole_ticks(ax.xaxis)
        if self._name is not None:
            ax.set_xlabel(plain(self._name))
        elif self._times is None:
            ax.set_xlabel("row")
        ax.set_xlim(*np.sort(self.before(np.array([0, scene.rows]))))
        firsts = scene.starts[scene.lengths > 0][1:]
        if len(firsts) <= MOST_DIVIDERS:
            for place in self.before(firsts):
                ax.axvline(place, color=GREY, linewidth=1, linestyle="--")
