"""What the jobs give, in a form that can be compared between libraries."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .workloads import Array, Job, Workload

ROUNDS_OF_A_LONGER_FIT = 10
ROWS_IN_A_BLOCK = 20_000


@dataclass(frozen=True)
class Entry:
    """One way in which a library does one job."""

    mode: str
    run: Callable[[], Any]
    """What is timed. It returns only when the work is done, and may be called many times."""
    answer: Callable[[Any], Array | float]
    """Turns the result of `run` into the total log-likelihood, `parameters`, the path or the
    distribution. For several rounds it gives the log-likelihood that they reached."""
    device: str = "cpu"
    fallback: bool = False
    """Whether to try it only if none of the library's earlier entries was right."""
    detail: Callable[[Any], str] = lambda _result: ""
    """Says, from the result of `run`, what ran."""
    rounds: int = 1
    """The EM rounds in one `run`, whose time is divided by this."""
    from_host: bool = False
    """Whether `run` also copies the input to a device."""


@dataclass(frozen=True)
class Expected:
    answer: Array | float
    """As an entry's, but a path is given by its score."""
    reached: float = 0
    """For EM, the log-likelihood after one round."""


def parameters(transitions: Array, means: Array, variances: Array) -> Array:
    """The answer of an EM round, with a row for each state."""
    return np.hstack([transitions, means, variances])


def parameters_from_posterior(workload: Workload, counts: Array, smoothed: Array) -> Array:
    """The M-step, for a peer that gives only transition counts and each row's state weights."""
    features = workload.recipe.features
    sums = np.zeros((workload.recipe.states, 1 + 2 * features))
    for first in range(0, len(smoothed), ROWS_IN_A_BLOCK):
        block = slice(first, first + ROWS_IN_A_BLOCK)
        values = workload.values[block].astype(float)
        sums += smoothed[block].T @ np.hstack([np.ones((len(values), 1)), values, values**2])
    means, squares = np.hsplit(sums[:, 1:] / sums[:, :1], 2)
    variances = squares - means**2
    return parameters(counts / counts.sum(axis=1, keepdims=True), means, variances)


def path_score(workload: Workload, path: Array) -> float:
    """The joint log-probability of a path and the data."""
    path = path.reshape(-1)
    if workload.gaussian:
        emitted = 0.0
        constants = np.log(2 * np.pi * workload.variances).sum(axis=1)
        for first in range(0, len(path), ROWS_IN_A_BLOCK):
            block = slice(first, first + ROWS_IN_A_BLOCK)
            means, variances = (
                x.take(path[block], 0) for x in (workload.means, workload.variances)
            )
            squares = (workload.values[block] - means) ** 2 / variances
            emitted -= 0.5 * (squares.sum() + constants[path[block]].sum())
    else:
        emitted = workload.values[np.arange(len(workload.values)), path].sum(dtype=float)
    paths = path.reshape(workload.recipe.sequences, workload.recipe.steps)
    moved = np.log(workload.transitions[paths[:, :-1], paths[:, 1:]]).sum()
    return float(np.log(workload.initial[paths[:, 0]]).sum() + moved + emitted)


def error(workload: Workload, job: Job, entry: Entry, result: Any, expected: Expected) -> float:
    """How far a result is from the expected one; NaN or infinite if it is no answer at all.

    Parameters are compared absolutely, except where the expected ones are NaN, and distributions in
    L1. Paths are compared by score, since several may be equally good, and scores relative to their
    size or the steps. A longer fit may be accelerated, so it need only gain on the first round.
    """
    answer, rows = entry.answer(result), workload.recipe.rows
    if entry.rounds > 1:
        return float(np.maximum(expected.reached - answer, 0)) / max(abs(expected.reached), rows)
    if job == "viterbi":
        answer = path_score(workload, np.asarray(answer))
    distances = np.abs(np.subtract(answer, expected.answer))
    if job == "em":
        return float(distances[~np.isnan(expected.answer)].max())
    if job == "step":
        return float(distances.sum())
    return float(distances) / max(abs(float(expected.answer)), rows)
