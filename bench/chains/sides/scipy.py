"""PageRank by power iteration with SciPy's CSR product."""

from __future__ import annotations

from typing import Any

import numpy as np
from comparison.answers import Entry
from comparison.workloads import Array
from scipy import sparse

from ..jobs import DAMPING, STEPS, Job, loosest_tolerance, uniform_start


def _damped_columns(adjacency: Any) -> Any:
    """The transpose of the normalised matrix times the damping, as compressed columns."""
    totals = adjacency.sum(axis=1)
    scales = np.repeat(DAMPING / np.where(totals > 0, totals, 1), np.diff(adjacency.indptr))
    scales *= adjacency.data
    return sparse.csc_array((scales, adjacency.indices, adjacency.indptr), adjacency.shape)


def _iterate(columns: Any, tolerance: float) -> tuple[Array, int]:
    """Whatever a product loses, to damping and to dangling states, restarts."""
    ranks = uniform_start(columns)
    for products in range(1, 1000):
        previous, ranks = ranks, columns @ ranks
        ranks += (1 - ranks.sum()) / len(ranks)
        previous -= ranks
        if np.abs(previous, out=previous).sum() <= tolerance:
            return ranks, products
    raise ArithmeticError("the power iteration did not converge")


def entries(job: Job, matrix: Any, _device: str) -> list[Entry]:
    untransposed = _damped_columns(matrix)
    transposed = untransposed.tocsr()
    loosest = loosest_tolerance(matrix, lambda tolerance: _iterate(transposed, tolerance)[0])

    def entry(mode: str, columns: Any) -> Entry:
        return Entry(
            mode,
            lambda: _iterate(columns(), loosest),
            lambda result: result[0],
            detail=lambda result: f"{result[1]} products",
        )

    if job.kind == "pagerank":
        return [entry("CSR", lambda: transposed), entry("CSC", lambda: untransposed)]
    return [
        entry("CSR", lambda: _damped_columns(matrix).tocsr()),
        entry("CSC", lambda: _damped_columns(matrix)),
    ]


def reference(matrix: Any, _device: str) -> Array:
    vector = uniform_start(matrix)
    for _ in range(STEPS):
        vector = matrix.T @ vector
    return vector
