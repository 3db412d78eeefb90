"""The jobs, their inputs, and the measures of their errors, which use none of the contestants."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from comparison.contestant import OUR_TOLERANCE, PEER_TOLERANCE
from comparison.workloads import Array, Precision

from .graphs import POWER_LAW, UNIFORM, random_graph

Kind = Literal["stationary", "pagerank", "pagerank_from_adjacency", "sparse_step"]

DAMPING = 0.85
RESIDUAL = 1e-10
STEPS = 100


@dataclass(frozen=True)
class Job:
    matrix: str
    kind: Kind
    precision: Precision
    peer: str
    target_ratio: float | None

    @property
    def name(self) -> str:
        return f"{self.matrix}/{self.kind}/{self.precision}"

    def tolerance(self, is_ours: bool) -> float:
        if self.kind == "sparse_step":
            return (OUR_TOLERANCE if is_ours else PEER_TOLERANCE)[self.precision]
        return OUR_TOLERANCE["float64"] if self.kind == "stationary" else RESIDUAL


def jobs_on(device: str) -> list[Job]:
    if device == "cpu":
        return [
            Job("dense", "stationary", "float64", "quantecon", 5),
            Job("web", "pagerank", "float64", "scipy", 2),
            Job("web", "pagerank_from_adjacency", "float64", "scipy", None),
        ]
    precisions: tuple[Precision, ...] = ("float32", "float64")
    return [
        Job(matrix, "sparse_step", precision, "torch", 1)
        for matrix in ("power-law", "uniform")
        for precision in precisions
    ]


def generate(matrix: str, shrink: int, degree: int) -> Any:
    """A NumPy array or a csr_array. `degree` is the mean one of a sparse step's graph."""
    if matrix == "dense":
        states = max(2, round(2000 / shrink ** (1 / 3)))
        weights = np.random.default_rng(0).random((states, states))
        return weights / weights.sum(axis=1, keepdims=True)
    if matrix == "web":
        states = max(1000, 1_000_000 // shrink)
        return random_graph(states, 10 * states, POWER_LAW, dangling=0.1)
    states = max(1000, 100_000_000 // (degree * shrink))
    degrees = POWER_LAW if matrix == "power-law" else UNIFORM
    return random_graph(states, degree * states, degrees, stochastic=True)


def uniform_start(matrix: Any) -> Array:
    states: int = matrix.shape[0]
    return np.full(states, 1 / states)


def extended_stationary(matrix: Array) -> Array:
    """In long double. Each step of a random dense chain shrinks the error at least threefold."""
    wide = matrix.astype(np.longdouble)
    columns = (wide / wide.sum(axis=1, keepdims=True)).T.copy()
    vector = uniform_start(matrix).astype(np.longdouble)
    for _ in range(60):
        previous, vector = vector, (columns * vector).sum(axis=1)
        vector /= vector.sum()
        if np.abs(vector - previous).sum() < 1e-18:
            return np.asarray(vector)
    raise ValueError("the extended-precision reference did not converge")


def pagerank_residual(adjacency: Any, ranks: Array) -> float:
    """The L1 distance to the next step, in which a total other than 1 shows too."""
    degrees = adjacency.sum(axis=1)
    followed = adjacency.T @ (ranks / np.where(degrees > 0, degrees, 1))
    restarting = 1 - DAMPING + DAMPING * ranks[degrees == 0].sum()
    return float(np.abs(DAMPING * followed + restarting / len(ranks) - ranks).sum())


def loosest_tolerance(adjacency: Any, solve: Callable[[float], Array]) -> float:
    """What lets a solver stop as soon as it reaches RESIDUAL, whatever its stopping rule means."""
    tolerance = 64 * RESIDUAL
    while tolerance > RESIDUAL / 16 and pagerank_residual(adjacency, solve(tolerance)) > RESIDUAL:
        tolerance /= 2
    return tolerance


def error(job: Job, matrix: Any, answer: Any, expected: Array | None) -> float:
    """The L1 distance from the expected answer, or for PageRank the residual."""
    if job.kind in ("pagerank", "pagerank_from_adjacency"):
        return pagerank_residual(matrix, answer)
    return float(np.abs(answer - expected).sum())
