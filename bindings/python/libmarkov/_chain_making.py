"""The native calls that make a chain. Each gives its handle and the names of its states."""

from __future__ import annotations

import ctypes
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from . import _generated as c
from ._arguments import choice, count_or_default, integer
from ._arrays import as_numbers, describe, optional
from ._chain_input import join_sequences, number_states, read_edges, read_frame, split_edges
from ._data import Data, Input
from ._engine import Engine, engine_handle
from ._errors import InvalidArgumentError
from ._labels import MISSING_SYMBOL
from ._library import Handle, check, lib, sized
from ._progress import ProgressOption, Watch
from ._sparse import require_square
from ._states import StateNames, States, Weights

Dangling = Literal["auto", "restart", "uniform", "stay"]
_DANGLING = {
    "auto": c.MARKOV_DANGLING_AUTO,
    "restart": c.MARKOV_DANGLING_RESTART,
    "uniform": c.MARKOV_DANGLING_UNIFORM,
    "stay": c.MARKOV_DANGLING_STAY,
}

Made = tuple[Handle, StateNames]


@dataclass(frozen=True)
class Maker:
    """Makes chains by the options that matrices, rows and edges share."""

    damping: float
    restart: Weights | None
    dangling: Dangling
    engine: Engine | None
    normalise: bool = False

    def from_matrix(self, transitions: Any, names: StateNames, borrow: bool) -> Made:
        if hasattr(transitions, "tocsr"):
            require_square(transitions)
            rows = transitions.tocsr(copy=False)
            used = slice(rows.indptr[-1])
            return self.from_rows(rows.indptr, rows.indices[used], rows.data[used], names)
        transitions, names = read_frame(transitions, names)
        matrix = as_numbers(transitions, "transitions")
        states = States(len(matrix) if matrix.ndim else 0, names)
        borrowed = matrix if borrow else None
        return self._make(lib.markov_chain_create, [describe(matrix)], states, borrowed)

    def from_rows(
        self, starts: ArrayLike, targets: ArrayLike, values: ArrayLike, names: StateNames
    ) -> Made:
        given = dict(starts=starts, targets=targets, values=values)
        arrays = [as_numbers(array, what) for what, array in given.items()]
        states = States(max(arrays[0].size - 1, 0), names)
        return self._make(lib.markov_chain_from_rows, list(map(describe, arrays)), states)

    def from_edges(
        self, sources: Any, targets: Any, weights: Any, states: int | None, names: StateNames
    ) -> Made:
        if targets is None:
            sources, targets, *third = split_edges(sources)
            if third and weights is not None:
                raise InvalidArgumentError("weights is given, but the edges have their own")
            weights = third[0] if third else weights
        sources, targets, names = read_edges(sources, targets, names)
        weights = None if weights is None else as_numbers(weights, "weights")
        count = count_or_default(states, "states") or len(names)
        arguments = [count, describe(sources), describe(targets), optional(weights)]
        if not count and self.restart is not None:
            # The library refuses, by its place, a state that this leaves out.
            ends = (np.nan_to_num(end.max(initial=0), posinf=0) for end in (sources, targets))
            count = 1 + int(max(ends))
        return self._make(lib.markov_chain_from_edges, arguments, States(count, names))

    def _make(
        self, call: Any, arguments: list[Any], states: States, borrowed: object = None
    ) -> Made:
        if self.damping == 0:
            raise InvalidArgumentError("damping is 0, but must be above 0 and at most 1")
        if states.names and len(states.names) != states.count:
            raise InvalidArgumentError(
                f"there are {len(states.names)} state names, but {states.count} states"
            )
        options = sized(
            c.markov_chain_options,
            normalise=bool(self.normalise),
            borrow=borrowed is not None,
            damping=self.damping,
            dangling=choice(self.dangling, "dangling", _DANGLING),
            state_names=states.spelled(),
            state_name_count=len(states.names),
        )
        if self.restart is not None:
            restart = states.weights(self.restart, "restart")
            options.restart = ctypes.pointer(describe(restart))
        handle = Handle(lib.markov_chain_destroy, borrowed)
        check(call(engine_handle(self.engine), *arguments, options, handle.address))
        return handle, states.names


def read_sequences(
    sequences: Any, lengths: ArrayLike | None, missing: Hashable, names: StateNames
) -> tuple[Input, StateNames]:
    code: Any = missing
    if isinstance(sequences, Data):
        if names and sequences.symbol_names not in ((), names):
            raise InvalidArgumentError(
                f"the Data has symbol_names {sequences.symbol_names}, but state_names is {names}"
            )
        return Input(sequences, lengths, code, (), None), names or sequences.symbol_names
    column, own_lengths = join_sequences(sequences)
    if own_lengths is not None and lengths is not None:
        raise InvalidArgumentError("lengths is given, but the sequences are apart already")
    (values,), names, is_coded = number_states({"sequences": column}, names, missing)
    lengths = lengths if own_lengths is None else own_lengths
    return Input(values, lengths, MISSING_SYMBOL if is_coded else code, (), None), names


def estimate(
    given: Input,
    names: StateNames,
    *,
    states: int | None,
    pseudo_count: float,
    pseudo_counts: ArrayLike | None,
    confidence: float,
    lag: int,
    sparse: bool,
    engine: Engine | None,
    progress: ProgressOption,
) -> tuple[Handle, int, float, bool]:
    """Gives the chain, the transitions, their log-likelihood, and if a state was never left."""
    if confidence == 0:
        raise InvalidArgumentError("confidence is 0, but must be between 0 and 1")
    watch = Watch(progress)
    options = watch.options(
        c.markov_estimate_options,
        confidence=confidence,
        lag=integer(lag, "lag", least=1),
        sparse=bool(sparse),
        state_names=States(len(names), names).spelled(),
        state_name_count=len(names),
    )
    added = as_numbers(pseudo_count, "pseudo_count")
    if added.ndim:
        raise InvalidArgumentError("pseudo_count must be a number; give a matrix as pseudo_counts")
    options.pseudo_count = float(added)
    if pseudo_counts is not None:
        pseudo_counts = as_numbers(pseudo_counts, "pseudo_counts")
        options.pseudo_counts = ctypes.pointer(describe(pseudo_counts))
    handle, report = Handle(lib.markov_chain_destroy), sized(c.markov_estimate_report)
    count = count_or_default(states, "states")
    owner = given.engine(engine)
    watch.finish(
        lib.markov_chain_estimate(owner, given.struct, count, options, handle.address, report)
    )
    return handle, report.transitions, report.log_likelihood, report.never_left > 0
