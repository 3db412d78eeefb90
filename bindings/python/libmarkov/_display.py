"""What the plots and the notebook tables share."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ._arrays import Array
from ._sparse import STARTS, TARGETS

if TYPE_CHECKING:
    from collections.abc import Callable

    from ._model import Model

LONGEST_NAME = 32


def shortened(name: object) -> str:
    """A name on one line of bounded length."""
    text = str(name)
    if len(text) > LONGEST_NAME:
        text = text[: LONGEST_NAME - 1] + "…"
    return "".join(letter if letter.isprintable() else " " for letter in text)


def probability_text(value: float) -> str:
    """Three decimals or so, but never 0 or 1 for what is only close to them."""
    if value in (0, 1):
        return f"{value:.0f}"
    if value < 0.001:
        return f"{value:.0e}"
    if value <= 0.999:
        return f"{value:.3f}"
    return f"{value:.5f}" if value <= 0.99999 else ">0.99999"


def sparse_entries(array: Callable[[str], Array]) -> tuple[Array, Array, Array]:
    """The sources, targets and values of the sparse transitions that `array` reads by name."""
    counts: Array = np.diff(array(STARTS).astype(np.int64))
    sources = np.repeat(np.arange(len(counts)), counts)
    return sources, array(TARGETS).astype(np.int64), array("transitions")


def transitions_caption(model: Model, matrix: int) -> str:
    """Says which transitions are shown, where they vary in time."""
    if "transition_slopes" in model._shapes:
        return "Transitions at the covariates' centres"
    if len(model._shapes["transitions"]) == 3:
        return f"Transitions: matrix {matrix} of {model.transition_matrices}"
    return "Transitions"
