"""How the time follows the states, the sequences' lengths, the threads and the steps."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import libmarkov
import numpy as np
from comparison.ours import Calls
from comparison.workloads import CORES, Array, Job, Recipe, named

from .measure import JOBS, Finding, Settings, build_kernels, calls_on, warm

# Each awkward state count, and its tuned neighbour.
NEIGHBOURS = {5: 4, 17: 16, 33: 32, 100: 128, 200: 256, 1000: 1024}
MOST_MOVES = {"cpu": 5e9, "opencl": 1e11}
SHORTEST, LONGEST = 10, 10_000
SYMBOLS = Recipe("symbols", "symbols", 8, 1, 100_000_000, 0)


def cliffs(settings: Settings) -> Iterator[Finding]:
    """The time for each move between two states, against that of a tuned state count."""
    jobs: tuple[Job, ...] = ("score", "viterbi")
    counts = [count for pair in NEIGHBOURS.items() for count in pair]
    build_kernels(settings, counts, jobs)
    for device in settings.devices:
        fleet = named("fleet", device)
        budget = MOST_MOVES[device] / fleet.sequences
        workloads = settings.generate(
            replace(fleet, states=count, steps=min(fleet.steps, int(budget / tuned**2)))
            for awkward, tuned in NEIGHBOURS.items()
            for count in (awkward, tuned)
        )
        for pair in zip(workloads[::2], workloads[1::2]):
            both = [calls_on(device, workload) for workload in pair]
            awkward, tuned = (workload.recipe.states for workload in pair)
            for job in jobs:
                ms, tuned_ms = (warm(calls[job])[0] for calls in both)
                yield Finding(
                    f"{device} {job} {awkward} against {tuned}",
                    (ms / awkward**2) / (tuned_ms / tuned**2),
                    most=2,
                    details={"ms": ms, "tuned_ms": tuned_ms, "rows": pair[0].recipe.rows},
                )


def _uneven_lengths(sequences: int, shrink: int) -> Array:
    """Evenly spread in their logarithm, shuffled, and with a whole mean."""
    lengths = np.geomspace(SHORTEST, max(LONGEST // shrink, 2 * SHORTEST), sequences).astype(int)
    lengths[: -lengths.sum() % sequences] += 1
    return np.random.default_rng(0).permutation(lengths)


def ragged(settings: Settings) -> Iterator[Finding]:
    """Lengths from 10 to 10,000, against the same rows in as many even sequences."""
    for device in settings.devices:
        fleet = named("fleet", device)
        lengths = _uneven_lengths(fleet.sequences, settings.shrink)
        recipe = replace(fleet, steps=int(lengths.mean()))
        (even,) = replace(settings, shrink=1).generate([recipe])
        both = [calls_on(device, workload) for workload in (replace(even, lengths=lengths), even)]
        for job in JOBS:
            ms, even_ms = (warm(calls[job])[0] for calls in both)
            details = {"ms": ms, "even_ms": even_ms, "rows": recipe.rows}
            yield Finding(f"{device} {job}", ms / even_ms, most=1.5, details=details)


def threads(settings: Settings) -> Iterator[Finding]:
    """The gain from all cores on fleet. The limit is 10 for 16 cores, and in proportion."""
    if "cpu" not in settings.devices:
        return
    (fleet,) = settings.generate([named("fleet", "cpu")])
    engines = [libmarkov.Engine("cpu", precision=fleet.precision, threads=n) for n in (1, CORES)]
    both = [Calls(fleet, engine, resident=False).keep_path() for engine in engines]
    for job in JOBS:
        one_ms, ms = (warm(calls[job], least_ms=60)[0] for calls in both)
        details = {"ms": ms, "one_thread_ms": one_ms}
        yield Finding(f"{job} on {CORES}", one_ms / ms, least=CORES * 10 / 16, details=details)


def linear(settings: Settings) -> Iterator[Finding]:
    """100 million symbols against 10 million, on 8 states."""
    workloads = settings.generate([SYMBOLS, replace(SYMBOLS, steps=SYMBOLS.steps // 10)])
    for device in settings.devices:
        both = [calls_on(device, workload) for workload in workloads]
        for job in JOBS:
            ms, tenth_ms = (warm(calls[job])[0] for calls in both)
            details = {"ms": ms, "tenth_ms": tenth_ms}
            yield Finding(f"{device} {job}", ms / tenth_ms, most=11, details=details)
