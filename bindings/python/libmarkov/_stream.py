"""Filtering observations as they arrive."""

from __future__ import annotations

import ctypes
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _generated as c
from ._arguments import FilePath, file_path, integer, text
from ._arrays import describe
from ._data import Input, Observations
from ._forecast import Forecast, ForecastOutputs
from ._labels import select_fields
from ._library import Handle, Resource, check, lib, sized
from ._progress import ProgressOption, Watch

if TYPE_CHECKING:
    from ._model import Model


class Stream(Resource):
    """The filter of one sequence that grows, in constant memory.

    `lag` is how many steps `smoothed` may look back. A call that raises leaves the stream as it
    was. A copy goes on by itself.
    """

    model: Model
    lag: int

    def __init__(self, model: Model, *, lag: int = 0) -> None:
        options = sized(c.markov_stream_options, lag=integer(lag, "lag"))
        self._open(lib.markov_stream_create, model, options)

    def _open(self, call: Any, model: Model, source: object) -> Stream:
        handle = Handle(lib.markov_stream_destroy)
        check(call(model._handle, source, handle.address))
        self._owned, self.model = handle, model
        self.lag = self._describe().lag
        return self

    def _describe(self) -> c.markov_stream_info:
        info = sized(c.markov_stream_info)
        check(lib.markov_stream_describe(self._handle, info))
        return info

    def push(self, observation: Any) -> None:
        """Adds one step: a number, a symbol or a row, which may have named fields.

        NaN and None are missing.
        """
        if isinstance(observation, (float, int)):
            check(lib.markov_stream_push(self._handle, ctypes.c_double(observation), 1))
        else:
            self._push_block([select_fields(observation, self.model.column_names)], None, None)

    def extend(
        self,
        observations: Observations,
        *,
        missing: float | str | None = None,
        progress: ProgressOption = None,
    ) -> None:
        """Adds all the rows or, if it raises, none."""
        self._push_block(observations, missing, Watch(progress))

    def _push_block(self, rows: Any, missing: float | str | None, watch: Watch | None) -> None:
        given = Input(rows, None, missing, self.model.column_names, self.model.symbol_names)
        options = watch and watch.options(c.markov_call_options)
        status = lib.markov_stream_push_block(self._handle, given.struct, options)
        (watch.finish if watch else check)(status)

    @property
    def steps(self) -> int:
        """The observations so far."""
        return int(self._describe().steps)

    @property
    def log_likelihood(self) -> float:
        """Of the observations so far."""
        return float(self._describe().log_likelihood)

    def filtered(self) -> NDArray[np.float64]:
        """Gives the latest step's state probabilities."""
        probabilities = np.empty(self.model.states)
        check(lib.markov_stream_filtered(self._handle, describe(probabilities)))
        return probabilities

    def smoothed(self, lag: int | None = None) -> NDArray[np.float64]:
        """Gives those of the step that is `lag` before the latest; by default, the stream's lag."""
        lag = self.lag if lag is None else integer(lag, "lag")
        probabilities = np.empty(self.model.states)
        check(lib.markov_stream_smoothed(self._handle, lag, describe(probabilities)))
        return probabilities

    def forecast(
        self,
        horizon: int = 1,
        *,
        means: bool = True,
        levels: ArrayLike | None = None,
        progress: ProgressOption = None,
    ) -> Forecast:
        """Forecasts from the latest step, as Model.forecast does."""
        outputs = ForecastOutputs((), horizon, self.model.states, self.model.columns, means, levels)
        watch = Watch(progress)
        options = watch.options(c.markov_call_options)
        watch.finish(
            lib.markov_stream_forecast(self._handle, outputs.horizon, options, outputs.struct)
        )
        return Forecast(*outputs.arrays)

    def save(self, path: FilePath) -> None:
        """Writes the state as JSON. The file is replaced whole or not at all."""
        check(lib.markov_stream_save(self._handle, file_path(path)))

    @classmethod
    def load(cls, model: Model, path: FilePath) -> Stream:
        """Resumes a saved stream, bit for bit. Any model but the one that it ran on is refused."""
        return object.__new__(cls)._open(lib.markov_stream_load, model, file_path(path))

    def to_json(self) -> str:
        """The text that `save` writes."""
        json = ctypes.c_char_p()
        check(lib.markov_stream_to_json(self._handle, json))
        return ctypes.string_at(json).decode()

    @classmethod
    def from_json(cls, model: Model, json: str) -> Stream:
        return object.__new__(cls)._open(lib.markov_stream_from_json, model, text(json, "json"))

    def __copy__(self) -> Stream:
        return self.from_json(self.model, self.to_json())

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_json, (self.model, self.to_json())

    def __repr__(self) -> str:
        return f"<Stream with lag {self.lag} of {self.model!r}>"
