"""Forecasts and pseudo-residuals."""

from __future__ import annotations

import ctypes
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from . import _generated as c
from ._arguments import choice, flag, integer
from ._arrays import Array, as_numbers, describe, output
from ._data import Observations
from ._inference import InferenceMethods, with_settings
from ._library import lib, sized
from ._progress import ProgressOption
from ._results import Inference, Outcome

_RESIDUAL_KINDS = {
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
            np.empty((*steps, columns)) if flag(means, "means") else None,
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


class ForecastMethods(InferenceMethods):
    """The methods of Model that predict."""

    def forecast(
        self,
        observations: Observations,
        lengths: ArrayLike | None = None,
        *,
        horizon: int = 1,
        means: bool = True,
        levels: ArrayLike | None = None,
        missing: float | str | None = None,
        allow_impossible: bool = False,
        progress: ProgressOption = None,
    ) -> ModelForecast:
        """Forecasts from the end of each sequence, with each column's quantiles at `levels`.

        Means or quantiles that the model cannot give exactly raise UnsupportedError.
        """
        given = self._input(observations, lengths, missing)
        batch = () if lengths is None and given.sequences == 1 else (given.sequences,)
        outputs = ForecastOutputs(batch, horizon, self.states, self.columns, means, levels)
        call = with_settings(lib.markov_forecast, outputs.horizon)
        # A long horizon needs a watch for Ctrl-C, however few the rows.
        outcome = self._infer(call, given, (outputs.struct,), allow_impossible, progress or False)
        return ModelForecast(*outputs.arrays, outcome.total.value, outcome)

    def residuals(
        self,
        observations: Observations,
        lengths: ArrayLike | None = None,
        *,
        kind: Literal["ordinary", "forecast"] = "ordinary",
        missing: float | str | None = None,
        allow_impossible: bool = False,
        out: Array | None = None,
        progress: ProgressOption = None,
    ) -> Residuals:
        """Gives each value's pseudo-residual, which is standard normal if the model is right.

        An "ordinary" one is given all other rows, and a "forecast" one the rows before it.
        """
        given = self._input(observations, lengths, missing)
        values = output(out, (given.rows, self.columns), np.float64, given.array)
        call = with_settings(lib.markov_residuals, choice(kind, "kind", _RESIDUAL_KINDS))
        outcome = self._infer(call, given, (describe(values),), allow_impossible, progress)
        return Residuals(values, outcome.total.value, outcome)
