"""All the views in one figure."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING

from numpy.typing import ArrayLike

from .._fit import Fit
from .._model import Model
from .._progress import Progress
from . import _diagnostics
from ._distributions import draw_distributions, has_distributions
from ._dynamics import draw_dwell_times, transitions
from ._scene import Options, Scene
from ._style import new_figure
from ._timeline import draw_probabilities, draw_series

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from typing_extensions import Unpack

PANELS_IN_A_ROW = 3


def overview(
    model: Model | Fit,
    observations: ArrayLike,
    lengths: ArrayLike | None = None,
    *,
    history: Iterable[Progress | float] | None = None,
    figure: Figure | None = None,
    **options: Unpack[Options],
) -> Figure:
    """Draws every view that the family has, on the empty `figure` or else on a new one."""
    scene = Scene(model, observations, lengths, options)
    panels: list[Callable[..., object]] = [
        partial(transitions, scene.model, state_names=scene.state_names or None),
        partial(draw_dwell_times, scene),
    ]
    if has_distributions(scene):
        panels.insert(0, partial(draw_distributions, scene))
        if scene.family != "multinomial":
            if not scene.symbols:  # Their residuals are a few steps, however good the model.
                panels.append(partial(_diagnostics.draw_qq, scene))
            panels.append(partial(_diagnostics.draw_autocorrelation, scene))
    if history is not None:
        panels.append(partial(_diagnostics.history, history))
    legend = scene.legend()  # This decodes, so bad observations fail before there is a figure.
    rows = -(-len(panels) // PANELS_IN_A_ROW)
    across = -(-len(panels) // rows)
    heights = [2.8, 1.8, *[3.2] * rows]
    figure = new_figure((13, sum(heights))) if figure is None else figure
    grid = figure.add_gridspec(len(heights), 1, height_ratios=heights)
    top = draw_series(scene, figure.add_subplot(grid[0]))
    below = draw_probabilities(scene, figure.add_subplot(grid[1], sharex=top))
    top.set_xlabel("")
    others = [below]
    for row in range(rows):
        own = panels[row * across :][:across]
        cells = grid[2 + row].subgridspec(1, len(own))
        for place, draw in enumerate(own):
            others.append(figure.add_subplot(cells[place]))
            draw(ax=others[-1])
    # One legend serves all, except where another says more.
    for ax in others:
        if (box := ax.get_legend()) is None:
            continue
        if [text.get_text() for text in box.get_texts()] == [*legend.values()]:
            box.remove()
        else:
            box.set_bbox_to_anchor(None)
            box.set_loc("upper right")
    return figure
