"""The standard errors of a fitted model."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _generated as c
from ._arrays import Array, describe
from ._data import Observations
from ._fields import Initial, constraint_fields
from ._inference import InferenceMethods
from ._library import lib, sized
from ._progress import ProgressOption, Watch
from ._report import Reported, read_struct

_KINDS = {
    c.MARKOV_ENTRY_REGULAR: "regular",
    c.MARKOV_ENTRY_FIXED: "fixed",
    c.MARKOV_ENTRY_BOUNDARY: "boundary",
    c.MARKOV_ENTRY_UNDETERMINED: "undetermined",
}


@dataclass(eq=False)
class StandardErrors(Reported):
    """The result of Model.standard_errors. Indexing it by name gives a parameter's errors."""

    errors: dict[str, NDArray[np.float64]]
    kinds: dict[str, NDArray[np.str_]]
    """Each entry is "regular", "fixed" (error 0), "boundary" (NaN) or "undetermined" (inf)."""
    log_likelihood: float
    boundary_entries: int
    undetermined_entries: int
    distance_to_maximum: float
    """In standard errors. Doubt them if it passes about 0.1."""
    _report: c.markov_report = field(repr=False)

    def __getitem__(self, name: str) -> NDArray[np.float64]:
        return self.errors[name]


class StandardErrorMethods(InferenceMethods):
    """The method of Model that assesses its parameters."""

    def standard_errors(
        self,
        observations: Observations,
        lengths: ArrayLike | None = None,
        *,
        missing: float | str | None = None,
        fixed: str | Iterable[str] = (),
        initial: Initial = "free",
        progress: ProgressOption = None,
    ) -> StandardErrors:
        """Gives the errors of a model that was fitted to these observations.

        `fixed` and `initial` must be as they were in the fit.
        """
        given = self._input(observations, lengths, missing)
        ends = np.cumsum([math.prod(shape) for shape in self._shapes.values()])
        errors, codes = np.empty(ends[-1]), np.empty(ends[-1], np.int8)
        summary, report = sized(c.markov_standard_error_report), sized(c.markov_report)
        watch = Watch(progress)
        options = watch.options(
            c.markov_standard_error_options, **constraint_fields(fixed, initial)
        )
        outputs = describe(errors), describe(codes), summary, report
        watch.finish(lib.markov_standard_errors(self._handle, given.struct, options, *outputs))

        def by_name(values: Array) -> dict[str, Array]:
            parts = zip(self._shapes.items(), np.split(values, ends[:-1]), strict=True)
            return {name: part.reshape(shape) for (name, shape), part in parts}

        kinds = by_name(np.array([_KINDS[code] for code in codes.tolist()]))
        return read_struct(
            StandardErrors, summary, errors=by_name(errors), kinds=kinds, _report=report
        )
