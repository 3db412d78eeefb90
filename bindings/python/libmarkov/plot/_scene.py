"""A model with its observations, and the inference that the views share."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from .._arguments import integer
from .._arrays import Array, as_lengths
from .._data import Data, Input
from .._errors import InvalidArgumentError
from .._fit import Fit
from .._model import Model
from ._style import plain, require_matplotlib

MOST_NAMED_STATES = 8


class Options(TypedDict, total=False):
    """The keywords of every view that takes observations."""

    column: int | str
    """The column to show, by number or name. The default is the first."""
    times: ArrayLike | None
    """A date or number for each row, in order. The default is a pandas index, else the row."""
    state_names: Iterable[object] | None
    states: Iterable[int] | None
    """The states to give a curve and a legend entry. The default is the 8 most visited."""
    missing: float | str | None
    covariates: ArrayLike | None
    labels: ArrayLike | None
    allowed: ArrayLike | None


def model_of(subject: Model | Fit) -> Model:
    model = subject.model if isinstance(subject, Fit) else subject
    if not isinstance(model, Model):
        raise TypeError(f"model has type {type(subject).__name__}, but must be a Model or a Fit")
    return model


def checked_names(names: Iterable[object] | None, states: int) -> tuple[object, ...]:
    """The names, which are empty if there are none."""
    listed = () if names is None else tuple(names)
    if names is not None and len(listed) != states:
        raise InvalidArgumentError(f"there are {len(listed)} state_names for {states} states")
    return listed


class Scene:
    """Each result is worked out once, and only if a view asks for it."""

    def __init__(
        self, subject: Model | Fit, observations: Any, lengths: ArrayLike | None, options: Options
    ) -> None:
        require_matplotlib()
        for name in options.keys() - Options.__optional_keys__:
            raise TypeError(f"there is no option {name!r}")
        if isinstance(observations, Data):
            raise InvalidArgumentError(
                "a Data cannot be drawn; give its values, and any covariates, labels or allowed"
            )
        self.model = model = model_of(subject)
        self.observations, self.options = observations, options
        given = Input(
            observations, lengths, options.get("missing"), model.column_names, model.symbol_names
        )
        assert given.array is not None
        self.rows = given.rows
        if self.rows == 0:
            raise InvalidArgumentError("there are no observations to draw")
        self._array = given.array
        self._missing = given.struct.missing_code if given.struct.has_missing_code else None
        self.lengths = as_lengths([self.rows] if lengths is None else lengths)
        self.starts = np.cumsum(self.lengths) - self.lengths
        self.column_names = given.column_names
        self.column = self._find_column(options.get("column", 0))
        families = model.family.split(",")
        self.family = families[self.column if len(families) > 1 else 0]
        self.has_values = self.family not in ("likelihood", "log_likelihood")
        self.state_names = checked_names(options.get("state_names"), model.states)
        self._input: dict[str, Any] = dict(
            observations=self._array, lengths=self.lengths, missing=self._missing
        )
        extras: dict[str, Any] = {
            name: options.get(name) for name in ("covariates", "labels", "allowed")
        }
        if any(extra is not None for extra in extras.values()):
            data = Data(self._array, self.lengths, missing=self._missing, **extras)
            self._input = dict(observations=data)

    def _find_column(self, column: int | str) -> int:
        if not isinstance(column, str):
            return integer(column, "column", 0, self.model.columns - 1)
        if column not in self.column_names:
            raise InvalidArgumentError(
                f"column is {column!r}, but the named columns are {list(self.column_names)}"
            )
        return self.column_names.index(column)

    def values(self, column: int) -> Array:
        """One column, with NaN where it is missing. Run some inference first, which checks it."""
        stored = self._array.reshape(self.rows, -1)[:, column]
        values = np.asarray(stored, np.float64)
        if self._missing is None:
            return values
        return np.where(stored == self._missing, np.nan, values)

    @property
    def column_label(self) -> str:
        if self.column_names:
            return plain(self.column_names[self.column])
        if self.model.columns > 1:
            return f"column {self.column}"
        name = getattr(self.observations, "name", None)
        return "value" if name is None else plain(name)

    @property
    def symbols(self) -> Sequence[object]:
        """The names of the column's symbols; empty if it holds quantities."""
        if self.family == "bernoulli":
            return range(2)
        if self.family != "categorical":
            return ()
        return self.model.symbol_names or range(self.parameter("probabilities").shape[1])

    def parameter(self, name: str) -> Array:
        """A parameter of the column, whose name has its number in a list of families."""
        return self.model[f"{name}_{self.column}" if "," in self.model.family else name]

    @cached_property
    def path(self) -> Array:
        return self.model.viterbi(**self._input, out=np.empty(self.rows, np.int32)).path

    @cached_property
    def probabilities(self) -> Array:
        out = np.empty((self.rows, self.model.states), np.float32)
        return self.model.smooth(**self._input, out=out).probabilities

    @cached_property
    def residuals(self) -> Array:
        """The column's forecast pseudo-residuals, which a right model makes independent."""
        return self.model.residuals(**self._input, kind="forecast").values[:, self.column]

    @cached_property
    def visits(self) -> Array:
        return np.bincount(self.path, minlength=self.model.states)

    @cached_property
    def shown(self) -> list[int]:
        """The states with a curve and a legend entry."""
        if (chosen := self.options.get("states")) is not None:
            return [integer(state, "a state", 0, self.model.states - 1) for state in chosen]
        return sorted(np.argsort(-self.visits, kind="stable")[:MOST_NAMED_STATES].tolist())

    def name(self, state: int) -> object:
        return self.state_names[state] if self.state_names else f"state {state}"

    def legend(self) -> dict[int, str]:
        return {
            state: plain(self.name(state)) + " (not visited)" * int(self.visits[state] == 0)
            for state in self.shown
        }

    def runs(self) -> tuple[Array, Array]:
        """The first row and the length of each stay in one state, within one sequence."""
        begins = np.concatenate(([True], self.path[1:] != self.path[:-1]))
        begins[self.starts[self.lengths > 0]] = True
        firsts = np.flatnonzero(begins)
        return firsts, np.diff(firsts, append=self.rows)
