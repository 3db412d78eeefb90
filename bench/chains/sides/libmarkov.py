"""libmarkov's entries."""

from __future__ import annotations

import contextlib
from typing import Any

import libmarkov
import numpy as np
from comparison.answers import Entry
from comparison.ours import shared_engine

from ..graphs import POWER_LAW, random_graph
from ..jobs import DAMPING, STEPS, Job, loosest_tolerance, uniform_start


def prepare(jobs: list[Job], device: str) -> None:
    """Builds the kernels while the peers load. Failures show in the contests."""
    small = random_graph(10_000, 100_000, POWER_LAW, stochastic=True)
    for precision in {job.precision for job in jobs if job.kind == "sparse_step"}:
        with contextlib.suppress(libmarkov.MarkovError):
            libmarkov.Chain(small, engine=shared_engine(device, precision)).step(0, 2)


def _detail(result: Any) -> str:
    if isinstance(result, libmarkov.Step):
        return f"{result.report.backend} {result.report.precision}"
    return f"{result.steps} products" if result.steps else str(result.method)


def entries(job: Job, matrix: Any, device: str) -> list[Entry]:
    engine = shared_engine(device, job.precision)

    def entry(run: Any, rounds: int = 1) -> list[Entry]:
        return [
            Entry(
                "", run, lambda result: result.distribution, device, detail=_detail, rounds=rounds
            )
        ]

    if job.kind == "stationary":
        return entry(lambda: libmarkov.Chain(matrix, borrow=True, engine=engine).stationary())
    if job.kind == "sparse_step":
        chain, start = libmarkov.Chain(matrix, engine=engine), uniform_start(matrix)
        out = np.empty_like(start)
        return entry(lambda: chain.step(start, STEPS, out=out), STEPS)
    chain = libmarkov.Chain(matrix, normalise=True, damping=DAMPING, engine=engine)
    loosest = loosest_tolerance(matrix, lambda x: chain.converge(tolerance=x).distribution)
    if job.kind == "pagerank":
        return entry(lambda: chain.converge(tolerance=loosest))
    chain.close()
    return entry(
        lambda: libmarkov.pagerank(
            adjacency=matrix, damping=DAMPING, tolerance=loosest, engine=engine
        )
    )
