"""Markov chains."""

from __future__ import annotations

import ctypes
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from . import _generated as c
from ._arguments import choice, count_or_default, integer, real_or_default
from ._arrays import Array, as_numbers, describe, output
from ._engine import Engine, engine_handle
from ._library import Handle, Resource, check, lib, sized
from ._progress import ProgressOption, Watch
from ._report import Reported, name_of, read_struct

Method = Literal["auto", "elimination", "iteration"]
_METHODS = {
    "auto": c.MARKOV_CONVERGE_AUTO,
    "elimination": c.MARKOV_CONVERGE_ELIMINATION,
    "iteration": c.MARKOV_CONVERGE_ITERATION,
}


@dataclass(eq=False)
class Step(Reported):
    """The result of Chain.step."""

    distribution: Array
    _report: c.markov_report = field(repr=False)


@dataclass(eq=False)
class LongRun(Reported):
    """The result of Chain.converge."""

    distribution: Array
    converged: bool
    """Whether the distribution is within the tolerance."""
    method: Method
    periodic: bool
    """Whether the start reaches a periodic closed class, so that a limit need not exist."""
    steps: int
    """The matrix products of an iteration; 0 for elimination."""
    residual: float
    """The L1 distance between the distribution and its next step."""
    error_estimate: float
    """The estimated L1 error; infinite when there is no estimate."""
    _report: c.markov_report = field(repr=False)


class Chain(Resource):
    """A square matrix whose row i holds the probabilities of leaving state i.

    `normalise` divides each row by its sum. `borrow` reads the matrix in place instead of copying
    it; the chain keeps it alive, and you must leave it unchanged.
    """

    def __init__(
        self,
        transitions: ArrayLike,
        *,
        normalise: bool = False,
        borrow: bool = False,
        engine: Engine | None = None,
    ) -> None:
        matrix = as_numbers(transitions, "transitions")
        options = sized(c.markov_chain_options, normalise=bool(normalise), borrow=bool(borrow))
        handle = Handle(lib.markov_chain_destroy, matrix if borrow else None)
        owner = engine_handle(engine)
        check(lib.markov_chain_create(owner, describe(matrix), options, handle.address))
        self._owned = handle
        states = ctypes.c_int64()
        check(lib.markov_chain_states(handle, states))
        self._states = states.value

    @property
    def states(self) -> int:
        return self._states

    def step(
        self,
        start: ArrayLike,
        steps: int = 1,
        *,
        out: Array | None = None,
        progress: ProgressOption = None,
    ) -> Step:
        """Advances a vector, or each row of a matrix, by exactly `steps`. `out` may be `start`."""
        weights = as_numbers(start, "start")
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
        return Step(result, report)

    def converge(
        self,
        start: ArrayLike | None = None,
        *,
        tolerance: float | None = None,
        max_steps: int | None = None,
        method: Method = "auto",
        out: Array | None = None,
        progress: ProgressOption = None,
    ) -> LongRun:
        """Finds the long-run (time-average) distribution from `start`, by default the uniform one.

        An iteration stops at an estimated L1 error of `tolerance` (1e-10) or after `max_steps`
        (10,000) products. Not converging is no error: look at `converged`.
        """
        weights = None if start is None else as_numbers(start, "start")
        result = output(out, (self.states,), np.float64)
        watch = Watch(progress)
        options = watch.options(
            c.markov_converge_options,
            tolerance=real_or_default(tolerance),
            max_steps=count_or_default(max_steps, "max_steps"),
            method=choice(method, "method", _METHODS),
        )
        ending = sized(c.markov_converge_report)
        report = sized(c.markov_report)
        given = None if weights is None else describe(weights)
        watch.finish(
            lib.markov_converge(self._handle, given, options, describe(result), ending, report)
        )
        ran = name_of(ending.method, _METHODS)
        return read_struct(LongRun, ending, distribution=result, method=ran, _report=report)

    def __repr__(self) -> str:
        return f"<Chain with {self.states} states>"
