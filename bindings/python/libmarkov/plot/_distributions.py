"""Each state's fitted distribution over its histogram."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from .._arrays import Array
from .._distribution import FAMILIES_OF_INTEGERS
from .._errors import UnsupportedError
from .._fit import Fit
from .._model import Model
from ._marginals import density, is_noise, observed
from ._scene import Options, Scene
from ._style import MOST_TICK_NAMES, colour, name_ticks, say, state_legend, titled, whole_ticks

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from typing_extensions import Unpack

LEAST_WEIGHT = 0.5
"""A state that is expected to hold fewer values has no histogram."""
TAIL = 0.002
"""The share of a state's values that may lie beyond each end of its histogram."""
HEAVY_TAILED = ("student_t", "log_normal")
"""Their histograms stop sooner, or the bulk would fall in one bin."""
MOST_BINS = 50
CURVE_POINTS = 200


def distributions(
    model: Model | Fit,
    observations: ArrayLike,
    lengths: ArrayLike | None = None,
    *,
    ax: Axes | None = None,
    **options: Unpack[Options],
) -> Axes:
    """Draws each state's fitted distribution of one column, over its histogram.

    A value counts towards each state by its smoothed probability. A regression shows its noise,
    and a multinomial the share of each outcome. Supplied likelihoods and networks raise
    UnsupportedError.
    """
    return draw_distributions(Scene(model, observations, lengths, options), ax)


def has_distributions(scene: Scene) -> bool:
    has_densities = scene.has_values and scene.family != "network"
    return has_densities and not (is_noise(scene) and scene.column > 0)


def draw_distributions(scene: Scene, ax: Axes | None) -> Axes:
    if not has_distributions(scene):
        raise UnsupportedError(
            f"a {scene.family} model has no distribution for column {scene.column}"
        )
    legend = scene.legend()
    if scene.family == "multinomial" or 0 < len(scene.symbols) <= MOST_TICK_NAMES:
        ax = titled(ax, "Distributions: seen (bars), fitted (dots)")
        _draw_shares(ax, scene)
    else:
        ax = titled(ax, "Distributions: seen (bars), fitted (lines)")
        _draw_histograms(ax, scene, legend)
    state_legend(ax, legend, scene.model.states)
    return ax


def _weighted(scene: Scene, state: int) -> tuple[Array, Array]:
    values, weights = observed(scene, state), scene.probabilities[:, state].astype(np.float64)
    seen = np.isfinite(values)
    return (values, weights) if seen.all() else (values[seen], weights[seen])


def _draw_shares(ax: Axes, scene: Scene) -> None:
    model, is_multinomial = scene.model, scene.family == "multinomial"
    names = (scene.column_names or range(model.columns)) if is_multinomial else scene.symbols
    outcomes, width = np.arange(len(names)), 0.8 / max(len(scene.shown), 1)
    if is_multinomial:
        # A row that lacks some counts would favour the other outcomes.
        counts = np.column_stack([scene.values(column) for column in range(model.columns)])
        counts[np.isnan(counts).any(axis=1)] = 0
    for place, state in enumerate(scene.shown):
        if is_multinomial:
            totals, fitted = scene.probabilities[:, state] @ counts, model["probabilities"][state]
        else:
            values, weights = _weighted(scene, state)
            totals = np.bincount(values.astype(np.int64), weights, len(names))
            fitted = density(scene, state, outcomes)
        places = outcomes - 0.4 + (place + 0.5) * width
        if totals.sum() >= LEAST_WEIGHT:
            ax.bar(places, totals / totals.sum(), width, color=colour(state), alpha=0.4)
        ax.plot(places, fitted, "o", color=colour(state), markersize=5, clip_on=False)
    name_ticks(ax.xaxis, names)
    ax.set(xlabel="outcome" if is_multinomial else scene.column_label, ylabel="probability")
    ax.set_ylim(bottom=0)


def _edges(values: Array, weights: Array, family: str) -> Array:
    """Equal bins over all but the tails, so that an outlier does not squeeze the rest into one."""
    running, draws = np.cumsum(weights), 4000
    typical = values[np.searchsorted(running, (np.arange(draws) + 0.5) / draws * running[-1])]
    low, high = np.quantile(typical, [TAIL, 1 - TAIL], method="nearest")
    if family in HEAVY_TAILED:
        first, last = np.quantile(typical, [0.1, 0.9])
        low, high = max(low, first - 2 * (last - first)), min(high, last + 2 * (last - first))
    count = min(math.ceil(2.5 * running[-1] ** (1 / 3)), MOST_BINS)
    if family in FAMILIES_OF_INTEGERS:
        width = max(round((high - low + 1) / max(count, 20)), 1)
        return np.asarray(low - 0.5 + width * np.arange((high - low) // width + 2))
    if high - low <= MOST_BINS * np.spacing(abs(high)):
        margin = abs(high) / 100 or 0.01
        return np.array([low - margin, high + margin])
    return np.linspace(low, high, count + 1)


def _draw_histograms(ax: Axes, scene: Scene, legend: dict[int, str]) -> None:
    is_whole = scene.family in FAMILIES_OF_INTEGERS
    spans, tallest = {}, 0.0
    for state in scene.shown:
        values, weights = _weighted(scene, state)
        total = weights.sum()
        if scene.family == "zero_inflated_gamma" and total >= LEAST_WEIGHT:
            fitted = density(scene, state, np.zeros(1))[0]
            legend[state] += f"\nzeros {weights[values == 0].sum() / total:.1%}, fit {fitted:.1%}"
            values, weights = values[values > 0], weights[values > 0]
        if weights.sum() < LEAST_WEIGHT:
            continue
        edges = _edges(values, weights, scene.family)
        spans[state] = edges[0], edges[-1]
        counts = np.histogram(values, len(edges) - 1, spans[state], weights=weights)[0]
        heights = counts / (total * np.diff(edges))
        ax.stairs(heights, edges, fill=True, color=colour(state), alpha=0.35, linewidth=0)
        tallest = max(tallest, heights.max())
    name = scene.column_label
    ax.set_xlabel(f"{name} less its prediction" if is_noise(scene) else name)
    ax.set_ylabel("probability" if is_whole else "density")
    if not spans:
        say(ax, "no values")
        return
    low, high = np.min([*spans.values()]), np.max([*spans.values()])
    margin = 0.05 * (high - low)
    view = (-np.pi, np.pi) if scene.family == "von_mises" else (low - margin, high + margin)
    peak = 0.0
    for state in scene.shown:
        points = _curve_points(scene, view, spans.get(state, view))
        curve = density(scene, state, points)
        marker = "o" if is_whole and len(points) <= MOST_BINS else ""
        style = "-" if state in spans else "--"
        ax.plot(points, curve, color=colour(state), linestyle=style, marker=marker, markersize=3)
        peak = max(peak, curve.max(initial=0))
    # A density may be unbounded.
    ax.set(xlim=view, ylim=(0, 1.05 * np.clip(peak, tallest, 1.5 * tallest)))
    if is_whole:
        whole_ticks(ax.xaxis)


def _curve_points(scene: Scene, view: tuple[float, float], own: tuple[float, float]) -> Array:
    """Points in the support across the view, and as many again across the state's own values."""
    points = np.union1d(np.linspace(*view, CURVE_POINTS), np.linspace(*own, CURVE_POINTS))
    if scene.family in FAMILIES_OF_INTEGERS:
        return np.unique(np.clip(points.round(), 0, (len(scene.symbols) or np.inf) - 1))
    if scene.family in ("gamma", "zero_inflated_gamma", "log_normal", "exponential"):
        return points[points > 0]
    return points
