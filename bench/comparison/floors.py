"""The least time that the hardware needs for a job's operations, or for its bytes.

Exponentials, logarithms and the wait for the previous step are not counted, so jobs with few
states or few sequences stay far from this floor.
"""

from __future__ import annotations

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np

from .workloads import CORES, Job, Precision, Workload


@dataclass(frozen=True)
class Rates:
    """Each is per second."""

    multiply_adds: dict[Precision, float]
    add_maxes: dict[Precision, float]
    memory_bytes: float
    bytes_to_device: float | None = None
    bytes_to_host: float | None = None
    calls: float | None = None


# Measured through OpenCL, with float64 products on the matrix units and pinned transfers.
_H100 = Rates(
    multiply_adds={"float32": 32e12, "float64": 33e12},
    add_maxes={"float32": 14.5e12, "float64": 2.8e12},
    memory_bytes=2970e9,
    bytes_to_device=49e9,
    bytes_to_host=53e9,
    calls=1 / 16e-6,
)
_GPUS = {"H100": _H100, "H200": replace(_H100, memory_bytes=4300e9)}


def _best_seconds(run: Callable[[], object]) -> float:
    times = []
    for _ in range(5):
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return min(times)


def _measure_cpu() -> Rates:
    """From the BLAS's matrix product and a copy on all cores. An add and max counts as one."""
    matrix, product = np.ones((2048, 2048)), np.empty((2048, 2048))
    operations = len(matrix) ** 3 / _best_seconds(lambda: np.matmul(matrix, matrix, out=product))
    source = np.ones((CORES, 2**25 // CORES))
    copy = np.empty_like(source)
    with ThreadPoolExecutor(CORES) as pool:
        seconds = _best_seconds(lambda: list(pool.map(np.copyto, copy, source)))
    return Rates({"float64": operations}, {"float64": operations}, 2 * source.nbytes / seconds)


def rates_of(device: str, name: str) -> Rates | None:
    if device == "cpu":
        return _measure_cpu()
    return next((rates for model, rates in _GPUS.items() if model in name), None)


def floor_ms(workload: Workload, job: Job, rates: Rates, from_host: bool) -> float:
    recipe, precision = workload.recipe, workload.precision
    moves = recipe.rows * (2 * recipe.states - 1 if recipe.kind == "banded" else recipe.states**2)
    densities = 2 * recipe.rows * recipe.states * recipe.features
    # EM goes forward and back, counts the transitions, and sums two moments.
    multiply_adds = {"viterbi": densities, "em": 3 * moves + 2 * densities}.get(
        job, moves + densities
    )
    arithmetic = multiply_adds / rates.multiply_adds[precision]
    given = workload.transitions.nbytes if job == "step" else workload.values.nbytes
    limits = [given * (recipe.steps if job == "step" else 1) / rates.memory_bytes]
    if job == "viterbi":
        arithmetic += moves / rates.add_maxes[precision]
        if rates.bytes_to_host:
            limits.append(recipe.rows * (1 if recipe.states <= 256 else 2) / rates.bytes_to_host)
    if from_host and rates.bytes_to_device:
        limits.append(given / rates.bytes_to_device)
    if rates.calls:
        limits.append(1 / rates.calls)
    return 1000 * max(arithmetic, *limits)
