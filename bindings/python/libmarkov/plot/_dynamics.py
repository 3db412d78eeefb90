"""The transition matrix and dwell times."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from .._arguments import integer
from .._arrays import Array
from .._chain import Chain
from .._display import probability_text, sparse_entries, transitions_caption
from .._fit import Fit
from .._model import Model
from ._scene import Options, Scene, checked_names, model_of
from ._style import colour, name_ticks, state_legend, titled

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from typing_extensions import Unpack

MOST_CELLS = 200
"""Along each side. More states are drawn in blocks."""
MOST_WRITTEN = 8


def transitions(
    model: Model | Fit | Chain,
    *,
    matrix: int = 0,
    state_names: Iterable[object] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draws the transition matrix; `matrix` picks one, where a covariate chooses among several.

    Beyond 200 states, a cell shows the largest entry of a block, and a sparse chain leaves out its
    damping.
    """
    subject = model if isinstance(model, Chain) else model_of(model)
    states = subject.states
    names = checked_names(state_names, states)
    block = -(-states // MOST_CELLS)
    if isinstance(subject, Chain):
        integer(matrix, "matrix", 0, 0)
        names, title = names or subject.state_names, "Transitions"
        if subject.is_sparse and block > 1:
            cells = _sparse_blocks(*sparse_entries(subject.array), states, block)
            title += " as stored" * (subject.damping != 1 or subject.dangling_states > 0)
        else:
            cells = _dense_blocks(subject["matrix"], block)
    else:
        matrix = integer(matrix, "matrix", 0, max(subject.transition_matrices, 1) - 1)
        title = transitions_caption(subject, matrix)
        if subject.is_sparse:
            cells = _sparse_blocks(*sparse_entries(subject._array), states, block)
        else:
            cells = _dense_blocks(subject["transitions"].reshape(-1, states, states)[matrix], block)
    ax = titled(ax, title + f": the largest of each {block:,} by {block:,}" * (block > 1))
    from matplotlib.colors import PowerNorm

    # The root keeps the small probabilities of leaving visible beside those of staying.
    norm = PowerNorm(0.5, 0, 1 if states <= MOST_WRITTEN else cells.max())
    end = len(cells) * block - 0.5
    image = ax.imshow(
        cells, "Blues", norm, aspect="auto", interpolation="nearest", extent=(-0.5, end, end, -0.5)
    )
    if states <= MOST_WRITTEN:
        size = "medium" if states <= 4 else "xx-small"
        for (row, column), value in np.ndenumerate(cells):
            text, ink = probability_text(value), "white" if value > 0.4 else "black"
            ax.text(column, row, text, ha="center", va="center", color=ink, fontsize=size)
    else:
        ax.figure.colorbar(image, cax=ax.inset_axes((1.03, 0, 0.04, 1)))
    for axis in (ax.xaxis, ax.yaxis):
        name_ticks(axis, names or range(states))
    ax.set(xlabel="to", ylabel="from", xlim=(-0.5, states - 0.5), ylim=(states - 0.5, -0.5))
    return ax


def _dense_blocks(matrix: Array, block: int) -> Array:
    firsts = np.arange(0, len(matrix), block)
    return np.maximum.reduceat(np.maximum.reduceat(matrix, firsts, axis=1), firsts, axis=0)


def _sparse_blocks(sources: Array, targets: Array, values: Array, states: int, block: int) -> Array:
    side = -(-states // block)
    cells = np.zeros(side * side)
    np.maximum.at(cells, sources // block * side + targets // block, values)
    return cells.reshape(side, side)


def dwell_times(
    model: Model | Fit,
    observations: ArrayLike,
    lengths: ArrayLike | None = None,
    *,
    ax: Axes | None = None,
    **options: Unpack[Options],
) -> Axes:
    """Draws the share of each state's stays that outlast a time, and the model's geometric law.

    The stays are those of the most probable path. The estimate is Kaplan and Meier's, in which a
    stay that its sequence cuts short counts only as far as it goes.
    """
    return draw_dwell_times(Scene(model, observations, lengths, options), ax)


def _staying(model: Model) -> Array:
    if not model.is_sparse:
        return np.diagonal(model["transitions"])
    sources, targets, values = sparse_entries(model._array)
    return np.bincount(sources, values * (sources == targets), model.states)


def _survival(stays: Array, is_cut: Array) -> tuple[Array, Array]:
    """Some times, and the share of stays that are longer than each."""
    # A stay that is cut after d steps has had only d - 1 chances to end.
    chances = np.sort(stays - is_cut)
    times, endings = np.unique(stays[~is_cut], return_counts=True)
    at_risk = len(chances) - np.searchsorted(chances, times)
    shares = np.concatenate(([1], np.cumprod(1 - endings / at_risk)))
    return np.concatenate(([0], times, chances[-1:])), np.append(shares, shares[-1])


def draw_dwell_times(scene: Scene, ax: Axes | None) -> Axes:
    firsts, stays = scene.runs()
    states, is_cut = scene.path[firsts], np.isin(firsts + stays, scene.starts + scene.lengths)
    is_fixed = scene.model.covariates == 0
    ax = titled(ax, "Dwell times: seen" + " (steps), fitted (dashes)" * is_fixed)
    from matplotlib.ticker import EngFormatter

    longest = max(1.5 * stays.max(), 10)
    grid = np.geomspace(1, longest, 100)
    staying = _staying(scene.model) if is_fixed else None
    for state in scene.shown:
        if (own := states == state).any():
            ax.step(*_survival(stays[own], is_cut[own]), where="post", color=colour(state))
        if staying is not None:
            ax.plot(grid, staying[state] ** grid, "--", color=colour(state), linewidth=1)
    ax.set(xscale="log", xlim=(1, longest), ylim=(-0.02, 1.02))
    ax.set(xlabel="steps", ylabel="share of stays that last longer")
    ax.xaxis.set_major_formatter(EngFormatter(sep=""))
    ax.tick_params(axis="x", which="minor", labelbottom=False)
    state_legend(ax, scene.legend(), scene.model.states)
    return ax
