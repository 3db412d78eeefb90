"""The views over time."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from .._arrays import Array
from .._fit import Fit
from .._model import Model
from ._clock import Clock
from ._scene import MOST_NAMED_STATES, Options, Scene
from ._style import GREY, MOST_TICK_NAMES, WIDE, colour, name_ticks, state_legend, titled

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from typing_extensions import Unpack


def series(
    model: Model | Fit,
    observations: ArrayLike,
    lengths: ArrayLike | None = None,
    *,
    ax: Axes | None = None,
    **options: Unpack[Options],
) -> Axes:
    """Draws one column, coloured by the most probable path.

    A long series shows each state's least and greatest value in each bin, so no spike is lost.
    Supplied likelihoods show the path itself.
    """
    return draw_series(Scene(model, observations, lengths, options), ax)


def probabilities(
    model: Model | Fit,
    observations: ArrayLike,
    lengths: ArrayLike | None = None,
    *,
    ax: Axes | None = None,
    **options: Unpack[Options],
) -> Axes:
    """Draws the smoothed state probabilities: stacked, or for many states as a heat map.

    A long series shows their mean in each bin.
    """
    return draw_probabilities(Scene(model, observations, lengths, options), ax)


def draw_series(scene: Scene, ax: Axes | None) -> Axes:
    clock, path = Clock(scene), scene.path
    symbols: Sequence[object]
    if scene.has_values:
        values, symbols = scene.values(scene.column), scene.symbols
    else:
        values, symbols = path.astype(float), list(map(scene.name, range(scene.model.states)))
    ax = titled(ax, "Most probable states", WIDE)
    if not clock.is_binned:
        _draw_points(ax, scene, clock, values, joined=not symbols and scene.family != "von_mises")
    elif 0 < len(symbols) <= MOST_TICK_NAMES:
        _draw_symbol_bins(ax, scene, clock, values, len(symbols))
    else:
        _draw_ranges(ax, scene, clock, values)
    if symbols:
        name_ticks(ax.yaxis, symbols)
        ax.set_ylim(-0.5, len(symbols) - 0.5)
    if scene.has_values:
        ax.set_ylabel(scene.column_label)
    clock.label(ax)
    state_legend(ax, scene.legend(), scene.model.states)
    return ax


def _draw_points(ax: Axes, scene: Scene, clock: Clock, values: Array, joined: bool) -> None:
    places = clock.at(np.arange(scene.rows))
    firsts, stays = scene.runs()
    lefts, rights = clock.before(firsts), clock.before(firsts + stays)
    ax.broken_barh(
        list(zip(lefts, rights - lefts, strict=True)),
        (0, 1),
        facecolors=[colour(state) for state in scene.path[firsts].tolist()],
        alpha=0.14,
        linewidth=0,
        transform=ax.get_xaxis_transform(),
    )
    if joined:
        breaks = scene.starts[1:]
        line = np.insert(places, breaks, np.nan), np.insert(values, breaks, np.nan)
        ax.plot(*line, color=GREY, linewidth=0.6, alpha=0.6)
    size = float(np.clip(60 / np.sqrt(scene.rows), 2.5, 5))
    for state in np.flatnonzero(scene.visits).tolist():
        own = scene.path == state
        ax.plot(places[own], values[own], "o", color=colour(state), markersize=size, mew=0)


def _draw_ranges(ax: Axes, scene: Scene, clock: Clock, values: Array) -> None:
    bins = len(clock.bounds) - 1
    cells = scene.path * np.int64(bins) + clock.bin_of_each_row()
    lows, highs = np.full((2, scene.model.states, bins), np.nan)
    np.fmin.at(lows.reshape(-1), cells, values)
    np.fmax.at(highs.reshape(-1), cells, values)
    edges = clock.before(clock.bounds)
    centres = (edges[1:] + edges[:-1]) / 2
    # The states with the widest ranges go first, so that they hide no others.
    spans = np.nansum(highs - lows, axis=1) / np.maximum(np.isfinite(lows).sum(axis=1), 1)
    for state in np.argsort(-spans, kind="stable").tolist():
        seen = np.isfinite(lows[state])
        if not seen.any():
            continue
        ranges = centres[seen], lows[state, seen], highs[state, seen]
        ax.vlines(*ranges, colors=colour(state), linewidth=1, capstyle="projecting")
        # A line of no length is not drawn.
        level = seen & (lows[state] == highs[state])
        ax.plot(centres[level], lows[state, level], "s", color=colour(state), markersize=1.5, mew=0)


def _draw_symbol_bins(ax: Axes, scene: Scene, clock: Clock, values: Array, symbols: int) -> None:
    """A cell has the colour of its symbol's commonest state, paler where the symbol is rarer."""
    from matplotlib.colors import to_rgba_array

    states, bins = scene.model.states, len(clock.bounds) - 1
    palette = to_rgba_array([colour(state) for state in range(states)])
    image, totals = np.empty((symbols, bins, 4)), np.empty((symbols, bins))
    for place in range(bins):
        rows = slice(*clock.bounds[place : place + 2])
        seen = np.isfinite(values[rows])
        cells = values[rows][seen].astype(np.int64) * states + scene.path[rows][seen]
        counts = np.bincount(cells, minlength=symbols * states).reshape(symbols, states)
        image[:, place], totals[:, place] = palette[counts.argmax(axis=1)], counts.sum(axis=1)
    image[..., 3] = (totals > 0) * (0.15 + 0.85 * totals / max(totals.max(), 1))
    ax.pcolormesh(clock.before(clock.bounds), np.arange(symbols + 1) - 0.5, image, rasterized=True)


def draw_probabilities(scene: Scene, ax: Axes | None) -> Axes:
    clock, states = Clock(scene), scene.model.states
    parts = np.split(scene.probabilities, clock.bounds[1:-1])
    means = np.array([part.mean(axis=0, dtype=np.float64) for part in parts]).T
    ax = titled(ax, "State probabilities", WIDE)
    edges = clock.before(clock.bounds)
    if states <= MOST_NAMED_STATES:
        levels = np.vstack((np.zeros(means.shape[1]), means.cumsum(axis=0)))
        levels = np.column_stack((levels, levels[:, -1]))
        for state in range(states):
            band = levels[state], levels[state + 1]
            ax.fill_between(edges, *band, step="post", color=colour(state), linewidth=0)
        ax.set(ylim=(0, 1), ylabel="probability")
        state_legend(ax, scene.legend(), states)
    else:
        rows = np.arange(states + 1) - 0.5
        mesh = ax.pcolormesh(edges, rows, means, cmap="Blues", vmin=0, rasterized=True)
        ax.figure.colorbar(mesh, cax=ax.inset_axes((1.01, 0, 0.015, 1)), label="probability")
        name_ticks(ax.yaxis, list(map(scene.name, range(states))) if states <= 16 else ())
        ax.set_ylabel("state")
    clock.label(ax)
    return ax
