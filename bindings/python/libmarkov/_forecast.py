"""Forecasts and pseudo-residuals."""

from __future__ import annotations

import ctypes
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from . import _generated as c
from ._arguments import integer
from ._arrays import Array, as_numbers, describe
from ._library import sized
from ._results import Inference, Outcome

RESIDUAL_KINDS = {
    "ordinary": c.MARKOV_RESIDUAL_ORDINARY,
    "forecast": c.MARKOV_RESIDUAL_FORECAST,
}


@dataclass(eq=False)
class Forecast:
    """The steps from 1 to the horizon. For a batch, each array has the sequences first."""

    probabilities: Array
    """Horizon x states."""
    means: Array | None
    """Horizon x columns."""
    quantiles: Array | None
    """Horizon x columns x levels."""


@dataclass(eq=False)
class ModelForecast(Forecast, Inference):
    """The result of Model.forecast."""

    log_likelihood: float
    """Of the observations."""
    _outcome: Outcome = field(repr=False)


@dataclass(eq=False)
class Residuals(Inference):
    """The result of Model.residuals."""

    values: Array
    """Rows x columns, on the standard normal scale."""
    log_likelihood: float
    _outcome: Outcome = field(repr=False)


class ForecastOutputs:
    """New arrays for a forecast, and the struct that is valid as long as this object lives."""

    def __init__(
        self,
        batch: tuple[int, ...],
        horizon: int,
        states: int,
        columns: int,
        means: bool,
        levels: ArrayLike | None,
    ) -> None:
        self.horizon = integer(horizon, "horizon", least=1)
        steps = (*batch, self.horizon)
        self._levels = None if levels is None else as_numbers(levels, "levels")
        self.arrays = (
            np.empty((*steps, states)),
            np.empty((*steps, columns)) if means else None,
            None if self._levels is None else np.empty((*steps, columns, self._levels.size)),
        )
        pointers = [
            None if array is None else ctypes.pointer(describe(array))
            for array in (*self.arrays, self._levels)
        ]
        self.struct = sized(
            c.markov_forecast_outputs,
            probabilities=pointers[0],
            means=pointers[1],
            quantiles=pointers[2],
            levels=pointers[3],
        )
