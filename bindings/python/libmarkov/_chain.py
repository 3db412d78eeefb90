"""Markov chains."""

from __future__ import annotations

import ctypes
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _generated as c
from ._analysis import Analysis
from ._arguments import integer, seed_value, text
from ._arrays import Array, describe, output
from ._chain_making import Dangling, Maker, estimate, read_sequences
from ._chain_results import EstimateReport, Step
from ._data import Data
from ._engine import Engine
from ._errors import InvalidArgumentError
from ._html import chain_html
from ._library import Handle, check, lib, sized
from ._progress import ProgressOption, Watch
from ._sparse import STARTS, TARGETS, SparseMatrix, csr_array
from ._states import State, StateNames, States, Weights, as_state_names

_LIKE_TRANSITIONS = ("transitions", "counts", "lower", "upper")
_WHOLE = (STARTS, TARGETS, "counts", "departures")


class Chain(Analysis):
    """A square matrix whose row i holds the probabilities of leaving state i.

    A SciPy sparse matrix makes a sparse chain, and a data frame's labels name the states. Wherever
    a state goes, so does its name. Wherever weights go, so does one state, or a mapping from states
    to weights.

    - `normalise` divides each row by its sum; `normalised_rows` counts those that it mended.
    - `borrow` reads a dense matrix in place; the chain keeps it alive, and you must not change it.
    - A step follows the matrix with probability `damping`, and otherwise goes to the weights
      `restart`, by default equal ones.
    - `dangling` says what a state with an empty row does: "restart", "uniform" or "stay". "auto"
      restarts if there is damping or a `restart`, and otherwise refuses it.
    """

    is_sparse: bool
    entries: int
    """The places that it stores."""
    damping: float
    dangling_states: int
    normalised_rows: int
    """The rows that missed 1 by more than rounding, and that `normalise` mended."""
    largest_miss: float
    """The most by which one of those missed 1."""
    is_estimated: bool
    estimate_report: EstimateReport | None = None
    """What `estimate` found."""

    def __init__(
        self,
        transitions: ArrayLike | SparseMatrix,
        *,
        state_names: Iterable[Hashable] | None = None,
        normalise: bool = False,
        borrow: bool = False,
        damping: float = 1,
        restart: Weights | None = None,
        dangling: Dangling = "auto",
        engine: Engine | None = None,
    ) -> None:
        maker = Maker(damping, restart, dangling, engine, normalise)
        self._adopt(*maker.from_matrix(transitions, as_state_names(state_names), borrow))

    @classmethod
    def from_rows(
        cls,
        starts: ArrayLike,
        targets: ArrayLike,
        values: ArrayLike,
        *,
        state_names: Iterable[Hashable] | None = None,
        normalise: bool = False,
        damping: float = 1,
        restart: Weights | None = None,
        dangling: Dangling = "auto",
        engine: Engine | None = None,
    ) -> Chain:
        """Makes a sparse chain from compressed sparse rows. Repeated entries add up."""
        maker = Maker(damping, restart, dangling, engine, normalise)
        made = maker.from_rows(starts, targets, values, as_state_names(state_names))
        return object.__new__(cls)._adopt(*made)

    @classmethod
    def from_edges(
        cls,
        sources: Iterable[Any],
        targets: Iterable[State] | None = None,
        weights: ArrayLike | None = None,
        *,
        states: int | None = None,
        state_names: Iterable[Hashable] | None = None,
        damping: float = 1,
        restart: Weights | None = None,
        dangling: Dangling = "auto",
        engine: Engine | None = None,
    ) -> Chain:
        """Makes a sparse chain that leaves a state along each edge in proportion to its weight.

        Without `targets`, `sources` holds rows of (source, target) or (source, target, weight).
        Integers are the states' numbers. Other labels become `state_names`, in sorted order.
        """
        maker = Maker(damping, restart, dangling, engine)
        made = maker.from_edges(sources, targets, weights, states, as_state_names(state_names))
        return object.__new__(cls)._adopt(*made)

    @classmethod
    def estimate(
        cls,
        sequences: Iterable[Any] | Data,
        lengths: ArrayLike | None = None,
        *,
        states: int | None = None,
        state_names: Iterable[Hashable] | None = None,
        missing: Hashable = None,
        pseudo_count: float = 0,
        pseudo_counts: ArrayLike | None = None,
        confidence: float = 0.95,
        lag: int = 1,
        sparse: bool = False,
        engine: Engine | None = None,
        progress: ProgressOption = None,
    ) -> Chain:
        """Estimates a chain from the transitions between states that are `lag` steps apart.

        `sequences` is one sequence, a list of lists or arrays, a matrix with a sequence in each
        row, or one column with `lengths`. States are labelled as in `from_edges`. None, NaN and the
        value `missing` are gaps. `pseudo_count` and the matrix `pseudo_counts` add to the counts.

        The chain has `estimate_report`, and the arrays "counts", "departures", "lower" and "upper".
        """
        given, names = read_sequences(sequences, lengths, missing, as_state_names(state_names))
        handle, transitions, log_likelihood, has_dead_ends = estimate(
            given,
            names,
            states=states,
            pseudo_count=pseudo_count,
            pseudo_counts=pseudo_counts,
            confidence=confidence,
            lag=lag,
            sparse=sparse,
            engine=engine,
            progress=progress,
        )
        chain = object.__new__(cls)._adopt(handle, names)
        never_left = []
        if has_dead_ends:
            never_left = chain._states.listed(np.flatnonzero(chain["departures"] == 0))
        chain.estimate_report = EstimateReport(transitions, log_likelihood, never_left)
        return chain

    def _adopt(self, handle: Handle, names: StateNames) -> Chain:
        self._owned = handle
        info = sized(c.markov_chain_info)
        check(lib.markov_chain_describe(handle, info))
        self._states = States(info.states, names)
        self.is_sparse, self.is_estimated = bool(info.sparse), bool(info.estimated)
        self.entries, self.damping = info.entries, info.damping
        self.dangling_states = info.dangling_states
        self.normalised_rows, self.largest_miss = info.normalised_rows, info.largest_miss
        return self

    @property
    def states(self) -> int:
        return self._states.count

    @property
    def state_names(self) -> StateNames:
        """Empty if the states have only numbers."""
        return self._states.names

    def find(self, state: State) -> int:
        """The number of a state, which is its place in every array."""
        if not (isinstance(state, str) and self._states.has_text_names):
            return self._states.find(state, "state")
        number = ctypes.c_int64()
        check(lib.markov_chain_find(self._handle, text(state, "state"), number))
        return number.value

    def array(self, name: str) -> Array:
        """As chain[name], but a sparse chain's entries come as a vector, which needs no SciPy.

        "transition_starts" and "transition_targets" say where they lie.
        """
        square = (self.states, self.states)
        shapes = {"matrix": square, STARTS: (self.states + 1,), "departures": (self.states,)}
        stored = (self.entries,) if self.is_sparse else square
        shape = stored if name in (*_LIKE_TRANSITIONS, TARGETS) else shapes.get(name, ())
        values = np.empty(shape, np.int64 if name in _WHOLE else np.float64)
        check(lib.markov_chain_get(self._handle, text(name, "name"), describe(values)))
        return values

    def __getitem__(self, name: str) -> Any:
        """A copy of one of the chain's arrays.

        - "matrix": the probabilities of a step, damping included, as a dense array.
        - "transitions": what it stores. A sparse chain's is a SciPy csr_array without damping, in
          which a dangling state has one entry, to itself.
        - "counts", "lower" and "upper", like "transitions": an estimated chain's transitions seen,
          and the ends of each probability's confidence interval. "departures" sums the counts.
        """
        if self.is_sparse and name in _LIKE_TRANSITIONS:
            return csr_array(*map(self.array, (name, STARTS, TARGETS)), instead="Chain.array")
        return self.array(name)

    def step(
        self,
        start: Weights,
        steps: int = 1,
        *,
        out: Array | None = None,
        progress: ProgressOption = None,
    ) -> Step:
        """Advances a vector, or each row of a matrix, by exactly `steps`. `out` may be `start`."""
        weights = self._states.weights(start, "start")
        result = output(out, weights.shape, np.float64)
        watch = Watch(progress)
        report = sized(c.markov_report)
        status = lib.markov_step(
            self._handle,
            describe(weights),
            integer(steps, "steps"),
            watch.options(c.markov_call_options),
            describe(result),
            report,
        )
        watch.finish(status)
        return Step(result, report, _states=self._states)

    def simulate(
        self,
        length: int,
        paths: int | None = None,
        *,
        start: Weights | None = None,
        first_states: Iterable[State] | None = None,
        seed: int = 0,
        named: bool = False,
        out: Array | None = None,
        progress: ProgressOption = None,
    ) -> Array:
        """Draws one path of `length` states, or a row for each of several `paths`.

        Each begins with a draw from `start`, by default uniform, or with its own of `first_states`.
        The result holds the states' numbers, or with `named` their names.
        """
        watch = Watch(progress)
        options = watch.options(c.markov_simulate_options, seed=seed_value(seed))
        if start is not None:
            weights = self._states.weights(start, "start")
            options.start = ctypes.pointer(describe(weights))
        if first_states is not None:
            firsts = self._states.find_all(first_states, "first_states")
            options.first_states = ctypes.pointer(describe(firsts))
            paths = len(firsts) if paths is None else paths
        rows = () if paths is None else (integer(paths, "paths", least=0),)
        shape = (*rows, integer(length, "length", least=0))
        result = output(out, shape, np.int64)
        if result.shape != shape:
            raise InvalidArgumentError(f"out has shape {result.shape}, but must have {shape}")
        watch.finish(lib.markov_simulate(self._handle, options, describe(result)))
        return self._states.named(result) if named else result

    def __repr__(self) -> str:
        notes = f", {self.entries} sparse entries" * self.is_sparse
        notes += f", {self.normalised_rows} rows normalised" * (self.normalised_rows > 0)
        return f"<Chain with {self.states} states{notes}>"

    def _repr_html_(self) -> str:
        return chain_html(self)
