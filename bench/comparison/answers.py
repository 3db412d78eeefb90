"""What the jobs give, in a form that can be compared between libraries."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .workloads import Array, Job, Workload


@dataclass(frozen=True)
class Entry:
    """One way in which a library does one job."""

    mode: str
    run: Callable[[], Any]
    """What is timed. It returns only when the work is done, and may be called many times."""
    answer: Callable[[Any], Array | float]
    """Turns the result of `run` into the total log-likelihood, `parameters` or the path."""
    device: str = "cpu"
    fallback: bool = False
    """Whether to try it only if none of the library's earlier entries was right."""
    detail: Callable[[Any], str] = lambda _result: ""
    """Says, from the result of `run`, what ran."""


def parameters(transitions: Array, means: Array, variances: Array) -> Array:
    """The answer of an EM round, with a row for each state."""
    return np.hstack([transitions, means, variances])


def parameters_from_posterior(workload: Workload, counts: Array, smoothed: Array) -> Array:
    """The M-step, for a peer that gives only transition counts and each row's state weights."""
    values, smoothed = workload.values.astype(float), smoothed.astype(float)
    weights = smoothed.sum(axis=0)[:, None]
    means = smoothed.T @ values / weights
    variances = smoothed.T @ values**2 / weights - means**2
    return parameters(counts / counts.sum(axis=1, keepdims=True), means, variances)


def path_score(workload: Workload, path: Array) -> float:
    """The joint log-probability of a path and the data."""
    path = path.reshape(-1)
    if workload.gaussian:
        variances = workload.variances[path]
        squares = (workload.values - workload.means[path]) ** 2 / variances
        emitted = -0.5 * (squares + np.log(2 * np.pi * variances)).sum()
    else:
        emitted = workload.values[np.arange(len(workload.values)), path].sum(dtype=float)
    paths = path.reshape(workload.recipe.sequences, workload.recipe.steps)
    moved = np.log(workload.transitions[paths[:, :-1], paths[:, 1:]]).sum()
    return float(np.log(workload.initial[paths[:, 0]]).sum() + moved + emitted)


def error(workload: Workload, job: Job, answer: Array | float, expected: Array | float) -> float:
    """How far an answer is from the expected one; NaN or infinite if it is no answer at all.

    Parameters are compared absolutely, except where the expected ones are NaN. Paths are compared
    by score, since several may be equally good, and scores relative to their size or the steps.
    """
    if job == "em":
        return float(np.abs(np.subtract(answer, expected))[~np.isnan(expected)].max())
    if job == "viterbi":
        answer, expected = (path_score(workload, np.asarray(path)) for path in (answer, expected))
    return abs(float(answer) - float(expected)) / max(abs(float(expected)), len(workload.values))
