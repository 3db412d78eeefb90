"""Whether a model fits, and how its fit went."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from .._arguments import integer
from .._distribution import FAMILIES_OF_INTEGERS
from .._fit import Fit
from .._model import Model
from .._progress import Progress
from ._scene import Options, Scene
from ._style import COLOURS, GREY, say, titled, whole_ticks

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from typing_extensions import Unpack

MOST_QUANTILES = 2000
DEFAULT_LAGS = 30
LEAST_GAIN_SHOWN = 0.1


def qq(
    model: Model | Fit,
    observations: ArrayLike,
    lengths: ArrayLike | None = None,
    *,
    ax: Axes | None = None,
    **options: Unpack[Options],
) -> Axes:
    """Draws one column's forecast pseudo-residuals against normal quantiles.

    Under a right model they follow the diagonal. A long series is thinned, but not in its tails.
    """
    return draw_qq(Scene(model, observations, lengths, options), ax)


def autocorrelation(
    model: Model | Fit,
    observations: ArrayLike,
    lengths: ArrayLike | None = None,
    *,
    lags: int = DEFAULT_LAGS,
    ax: Axes | None = None,
    **options: Unpack[Options],
) -> Axes:
    """Draws the autocorrelation of one column's forecast pseudo-residuals, within sequences.

    Under a right model, about 95% of the lags lie in the band.
    """
    lags = integer(lags, "lags", least=1)
    return draw_autocorrelation(Scene(model, observations, lengths, options), ax, lags)


def history(rounds: Iterable[Progress | float], *, ax: Axes | None = None) -> Axes:
    """Draws the log-likelihood by round, with a line for each number of states that was tried.

    `rounds` holds numbers, or what `fit(..., progress=rounds.append)` gathered.
    """
    runs: list[dict[int, float]] = []
    latest = math.inf
    for place, entry in enumerate(rounds, 1):
        report = entry if isinstance(entry, Progress) else Progress(0, place, float(entry))
        if report.round > 0:
            if report.round < latest:
                runs.append({})
            runs[-1][report.round] = report.log_likelihood
        latest = report.round or math.inf
    ax = titled(ax, "Log-likelihood of the fit")
    for run in runs:
        ax.plot(list(run), list(run.values()), ".-" if len(run) <= 50 else "-", color=COLOURS[0])
    ax.set(xlabel="round", ylabel="log-likelihood")
    whole_ticks(ax.xaxis)
    ax.ticklabel_format(axis="y", style="plain", useOffset=False)
    # A search reports only its last rounds, whose gains may be mere rounding.
    low, high = ax.get_ylim()
    if high - low < LEAST_GAIN_SHOWN:
        ax.set_ylim(high - LEAST_GAIN_SHOWN, high + LEAST_GAIN_SHOWN / 4)
    return ax if runs else say(ax, "no rounds")


def draw_qq(scene: Scene, ax: Axes | None) -> Axes:
    from statistics import NormalDist

    residuals = np.sort(scene.residuals[~np.isnan(scene.residuals)])
    count, normal = len(residuals), NormalDist()
    ax = titled(ax, "Pseudo-residuals" + " (discrete)" * (scene.family in FAMILIES_OF_INTEGERS))
    ax.set(xlabel="normal quantile", ylabel="pseudo-residual")
    if count == 0:
        return say(ax, "no values")
    if count <= MOST_QUANTILES:
        ranks = np.arange(count)
    else:
        lower = np.geomspace(1, count / 2, MOST_QUANTILES // 2).round().astype(np.int64) - 1
        ranks = np.union1d(lower, count - 1 - lower)
    expected = [normal.inv_cdf((rank + 0.5) / count) for rank in ranks.tolist()]
    ax.plot(expected, residuals[ranks], "o", color=COLOURS[0], markersize=3.5, mew=0)
    ax.axline((0, 0), slope=1, color=GREY, linewidth=1)
    if infinite := np.isinf(residuals).sum():
        ax.set_ylabel(f"pseudo-residual ({infinite:,} infinite)")
    return ax


def draw_autocorrelation(scene: Scene, ax: Axes | None, lags: int = DEFAULT_LAGS) -> Axes:
    seen = np.isfinite(scene.residuals)
    count, lags = seen.sum(), min(lags, scene.lengths.max() - 1)
    ax = titled(ax, "Autocorrelation of pseudo-residuals")
    ax.set(xlabel="lag", ylabel="correlation")
    if count < 2 or lags == 0 or np.ptp(scene.residuals[seen]) == 0:
        return say(ax, "too few distinct values")
    centred = np.where(seen, scene.residuals - scene.residuals[seen].mean(), 0)
    later, has_later, products, pairs = centred.copy(), seen.copy(), [], []
    for lag in range(1, lags + 1):
        # The first rows of a sequence have no partner this far back.
        heads = scene.starts[scene.lengths >= lag] + lag - 1
        later[heads], has_later[heads] = 0, False
        products.append(centred[:-lag] @ later[lag:])
        pairs.append(np.count_nonzero(seen[:-lag] & has_later[lag:]))
    places, band = np.arange(1, lags + 1), 1.96 * np.sqrt(pairs) / count
    edges, band = np.arange(lags + 1) + 0.5, np.append(band, band[-1])
    ax.fill_between(edges, -band, band, step="post", color=GREY, alpha=0.2, linewidth=0)
    ax.bar(places, np.array(products) / (centred @ centred), 0.5, color=COLOURS[0])
    ax.axhline(0, color=GREY, linewidth=1)
    whole_ticks(ax.xaxis)
    return ax
