"""The device `auto` against the better of the named ones."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import libmarkov
from comparison.ours import Calls
from comparison.workloads import Job, Recipe, Workload

from .cold import first_call
from .measure import JOBS, Finding, Settings, build_kernels, calls_on, warm

STATES = (2, 8, 32, 128, 512, 2048)
# Sequences and steps.
SHAPES = ((1, 100), (1, 10_000), (1, 1_000_000), (32, 100), (32, 10_000), (1024, 100), (1024, 1000))
MOST_MOVES = 1.5e10
# Beyond this a round's time is that of the M-step, which runs on the host for every device.
MOST_FITTED_STATES = 512
QUICK_MS = 2
PASSES = {"score": 1, "viterbi": 1, "em": 4}
# States, sequences and steps: from far too little to repay OpenCL's start to more than enough.
COLD_CELLS = ((4, 1, 1_000_000), (512, 1024, 200), (2048, 256, 250), (2048, 512, 500))
OPENING_CELL = (2048, 1024, 1000)


def _recipe(states: int, sequences: int, steps: int) -> Recipe:
    return Recipe("cell", "gaussian", states, sequences, steps, 4)


def _finding(
    workload: Workload, job: Job, resident: bool, runs: dict[str, tuple[float, str]]
) -> Finding:
    """`runs` has each device's time and back end."""
    recipe = workload.recipe
    times = {device: ms for device, (ms, _) in runs.items()}
    details: dict[str, Any] = {f"{device}_ms": ms for device, ms in times.items()}
    details |= {"chosen": runs["auto"][1], "job": job, "resident": resident}
    details |= {key: getattr(recipe, key) for key in ("states", "sequences", "steps", "features")}
    name = f"{job} {recipe.states} states, {recipe.sequences} x {recipe.steps}"
    ratio = times.pop("auto") / min(times.values())
    return Finding(name + ", resident" * resident, ratio, most=1.3, details=details)


def _fits(recipe: Recipe, job: Job) -> bool:
    if job == "em" and recipe.states > MOST_FITTED_STATES:
        return False
    return PASSES[job] * recipe.rows * recipe.states**2 <= MOST_MOVES


def _in_turns(ready: dict[str, Calls], job: Job) -> dict[str, tuple[float, str]]:
    """Quick calls are noisy, so they get the best of three turns."""
    best: dict[str, tuple[float, str]] = {}
    for _ in range(3):
        for name, calls in ready.items():
            if name not in best or best[name][0] < QUICK_MS:
                ms, result = warm(calls[job], least_ms=QUICK_MS)
                run = (ms, result.report.backend)
                best[name] = min(run, best.get(name, run))
    return best


def _devices(settings: Settings) -> list[str]:
    return sorted({"auto", "cpu", *settings.devices}, reverse=True)


def auto(settings: Settings) -> Iterator[Finding]:
    """Warm against warm, on plain arrays and on resident data."""
    build_kernels(settings, STATES, JOBS)
    if "opencl" in settings.devices and libmarkov.devices()[1].kind != "cpu":
        # An engine is warm only once some job has been worth starting its GPU for.
        (workload,) = settings.generate([_recipe(*OPENING_CELL)])
        backend = calls_on("auto", workload).score().report.backend
        yield Finding("a large job starts the GPU", float(backend == "opencl"), "", least=1)
    grid = (_recipe(states, *shape) for shape in SHAPES for states in STATES)
    recipes = [recipe for recipe in grid if _fits(recipe, "score")]
    for recipe, workload in zip(recipes, settings.generate(recipes)):
        for resident in (False, True):
            ready = {name: calls_on(name, workload, resident) for name in _devices(settings)}
            for job in (job for job in JOBS if _fits(recipe, job)):
                yield _finding(workload, job, resident, _in_turns(ready, job))


def _cold_score(device: str, workload: Workload) -> tuple[float, str]:
    """A quick call is noisy, so it gets the median of several processes."""
    runs = [first_call(device, workload, "score")]
    while len(runs) < 5 and sum(ms for ms, _ in runs) < 300:
        runs.append(first_call(device, workload, "score"))
    return sorted(runs)[(len(runs) - 1) // 2]


def auto_cold(settings: Settings) -> Iterator[Finding]:
    """Cold against cold: one score in a new process, with a filled kernel cache."""
    build_kernels(settings, {states for states, _, _ in COLD_CELLS}, ["score"])
    for workload in settings.generate(_recipe(*cell) for cell in COLD_CELLS):
        runs = {name: _cold_score(name, workload) for name in _devices(settings)}
        yield _finding(workload, "score", False, runs)
