"""The names in the observations of all the ranks of a fit."""

from __future__ import annotations

import itertools
import json
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ._data import Input, Observations
from ._errors import InvalidArgumentError
from ._executor import Executor
from ._labels import Names


@dataclass(frozen=True)
class SharedNames:
    columns: Names
    symbols: Names
    covariates: Names

    def apply(
        self,
        given: Input,
        observations: Observations,
        lengths: ArrayLike | None,
        missing: float | str | None,
    ) -> Input:
        """This rank's input under these names. It is read again only if its own differ."""
        numbers = None if given.symbol_names else given.array
        if self.symbols and numbers is not None and not np.isnan(numbers).all():
            raise InvalidArgumentError(
                "the observations are numbers, but other ranks have strings such as "
                f"{self.symbols[0]!r}"
            )
        if (given.column_names, given.symbol_names) != (self.columns, self.symbols):
            given = Input(observations, lengths, missing, self.columns, self.symbols)
        given.covariate_names = given.covariate_names or self.covariates
        return given


def share_names(executor: Executor, given: Input) -> SharedNames:
    """Collective. Alphabets that differ are merged and sorted; otherwise the first rank's stand."""
    own = json.dumps([given.column_names, given.symbol_names, given.covariate_names]).encode()
    parts = executor.gather(np.frombuffer(own, np.uint8), lengths=[len(own)])
    columns, alphabets, covariates = (
        [tuple(names) for names in kind if names] or [()]
        for kind in zip(*(json.loads(part.tobytes()) for part in parts), strict=True)
    )
    is_one = len(set(alphabets)) == 1
    symbols = alphabets[0] if is_one else tuple(sorted({*itertools.chain(*alphabets)}))
    return SharedNames(columns[0], symbols, covariates[0])
