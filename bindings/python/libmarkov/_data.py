"""Observations: arrays that are read in place, or a Data."""

from __future__ import annotations

import ctypes
from collections.abc import Iterable
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike

from . import _generated as c
from ._arguments import real
from ._arrays import Array, as_lengths, as_numbers, describe, int64_pointer
from ._engine import Engine, engine_handle
from ._errors import InvalidArgumentError
from ._executor import Executor
from ._labels import (
    MISSING_SYMBOL,
    Names,
    column_names_of,
    read_mixed,
    read_values,
    recode,
    select_columns,
)
from ._library import Handle, Resource, check, lib, sized


class Data(Resource):
    """A copy of some observations that is checked once and stays on the device between calls.

    Strings are numbered by `symbol_names`, by default in sorted order. To use them with an existing
    model, pass its `symbol_names`.

    `covariates` has a row for each step, for a model whose transitions vary in time. A row governs
    the transition into it. A data frame's names must be the model's `covariate_names`, in order.

    `labels` gives each row's state where it is known, and -1, NaN or None elsewhere. `allowed` is
    rows x states, and true where a row may be in a state.
    """

    rows: int
    columns: int
    sequences: int
    column_names: Names
    symbol_names: Names
    covariates: int
    covariate_names: Names

    def __init__(
        self,
        values: ArrayLike,
        lengths: ArrayLike | None = None,
        *,
        missing: float | str | None = None,
        symbol_names: Iterable[str] | None = None,
        covariates: ArrayLike | None = None,
        labels: ArrayLike | None = None,
        allowed: ArrayLike | None = None,
        engine: Engine | None = None,
    ) -> None:
        symbols = None if symbol_names is None else tuple(symbol_names)
        given = Input(values, lengths, missing, (), symbols)
        self.covariate_names = column_names_of(covariates)
        given.attach(covariates=covariates, labels=labels, allowed=allowed)
        owner = engine_handle(engine)
        handle = Handle(lib.markov_data_destroy, owner)
        check(lib.markov_data_create(owner, given.struct, handle.address))
        self._owned = handle
        info = sized(c.markov_data_info)
        check(lib.markov_data_describe(handle, info))
        self.rows, self.columns, self.sequences = info.rows, info.columns, info.sequences
        self.covariates = info.covariates
        self.column_names, self.symbol_names = given.column_names, given.symbol_names

    def __len__(self) -> int:
        return self.rows

    def __repr__(self) -> str:
        return f"<Data with {self.rows} rows, {self.columns} columns, {self.sequences} sequences>"


Observations = ArrayLike | Data


def agreed_covariate_names(own: Names, wanted: Names) -> Names:
    """Whichever of the covariates' `own` names and the model's exist. They must not differ."""
    if own and wanted and own != wanted:
        raise InvalidArgumentError(f"the covariates are {own}, but the model has {wanted}")
    return wanted or own


class Input:
    """The markov_observations of one call, which are valid as long as this object lives.

    `column_names` picks a data frame's columns, unless it is empty. `symbol_names` numbers strings;
    None takes the alphabet from the data.
    """

    __slots__ = (
        "_attached",
        "_data",
        "array",
        "column_names",
        "covariate_names",
        "rows",
        "sequences",
        "struct",
        "symbol_names",
    )

    def __init__(
        self,
        values: Any,
        lengths: ArrayLike | None,
        missing: float | str | None,
        column_names: Names,
        symbol_names: Names | None,
    ) -> None:
        self.struct = struct = sized(c.markov_observations)
        self.array: Array | None = None
        self.column_names = column_names
        self.symbol_names = symbol_names or ()
        self.covariate_names: Names = ()
        if isinstance(values, Data):
            if lengths is not None or missing is not None:
                raise InvalidArgumentError("give lengths and missing to the Data, not beside it")
            self._use_data(values, symbol_names is None)
            return
        if type(values) is not np.ndarray or values.dtype.kind not in "fi":
            values, missing = self._read_labelled(values, missing, symbol_names is None)
        self.array = array = as_numbers(values, "observations")
        describe(array, struct.values)
        self.rows = len(array) if array.ndim else 0
        self.sequences = 1
        if lengths is not None:
            counts = as_lengths(lengths)
            struct.lengths = int64_pointer(counts)
            struct.sequences = self.sequences = len(counts)
        if missing is not None:
            if isinstance(missing, str):
                raise InvalidArgumentError(f"missing is {missing!r}, but the data holds numbers")
            struct.has_missing_code = True
            struct.missing_code = real(missing, "missing")

    def attach(self, **arrays: ArrayLike | None) -> None:
        """Points the struct at any `covariates`, `labels` and `allowed`. Call it only once."""
        self._attached = {
            name: as_numbers(given, name) for name, given in arrays.items() if given is not None
        }
        for name, array in self._attached.items():
            if self.array is None:
                raise InvalidArgumentError(f"give {name} to the Data, not beside it")
            setattr(self.struct, name, ctypes.pointer(describe(array)))

    def engine(self, chosen: Engine | None, executor: Executor | None = None) -> Handle:
        """Where to make something from the input: by default, a Data's own engine."""
        if chosen is None and self.array is None:
            return cast(Handle, self._data.borrowed)
        return engine_handle(chosen, executor)

    def _use_data(self, data: Data, learns_symbols: bool) -> None:
        if not learns_symbols:
            self._require_alphabet(data.symbol_names)
        for what in ("column_names", "symbol_names"):
            own, wanted = getattr(data, what), getattr(self, what)
            if own and wanted and own != wanted:
                raise InvalidArgumentError(f"the Data has {what} {own}, but the model has {wanted}")
            setattr(self, what, wanted or own)
        self.covariate_names = data.covariate_names
        self._data = data._handle
        self.struct.data = self._data.address
        self.rows, self.sequences = data.rows, data.sequences

    def _require_alphabet(self, symbols: Names) -> None:
        if symbols and not self.symbol_names:
            raise InvalidArgumentError(
                f"the observations hold strings, such as {symbols[0]!r}, "
                "but the model has no symbol_names"
            )

    def _read_labelled(
        self, values: Any, missing: float | str | None, learns_symbols: bool
    ) -> tuple[Array, float | str | None]:
        if present := column_names_of(values):
            self.column_names = self.column_names or present
            values = select_columns(values, present, self.column_names)
        if self.symbol_names and (mixed := read_mixed(values, self.symbol_names)) is not None:
            return mixed, missing
        array, symbols = read_values(values)
        if symbols is None:
            return array, missing
        if missing is not None and not isinstance(missing, str):
            raise InvalidArgumentError(f"missing is {missing!r}, but the data holds strings")
        if missing in symbols:
            array[array == symbols.index(missing)] = MISSING_SYMBOL
        if learns_symbols:
            self.symbol_names = tuple(name for name in symbols if name != missing)
        else:
            self._require_alphabet(symbols)
        codes = recode(array, symbols, self.symbol_names)
        return codes, MISSING_SYMBOL if (codes == MISSING_SYMBOL).any() else None
