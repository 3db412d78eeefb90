"""Whether the workloads still give the right answers at ten times their size."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from dataclasses import replace

import libmarkov
import numpy as np
from comparison import ours
from comparison.answers import error
from comparison.contestant import OUR_TOLERANCE
from comparison.workloads import Array, Recipe, recipes

from .measure import Finding, Settings, timed

FACTOR = 10
# Each device is held to another back end, in float64.
JUDGES = {"cpu": "reference", "opencl": "cpu"}
SPARSE_STATES, SPARSE_STEPS, SPARSE_SUCCESSORS, SPARSE_STAY = 20_000, 2000, 5, 0.6


def _enlarged(recipe: Recipe) -> Recipe:
    if recipe.kind == "chain":
        return replace(recipe, states=round(recipe.states * FACTOR**0.5))
    if recipe.sequences > 1:
        return replace(recipe, sequences=recipe.sequences * FACTOR)
    return replace(recipe, steps=recipe.steps * FACTOR)


def _finding(name: str, distance: float, ms: float, settings: Settings) -> Finding:
    return Finding(name, distance, "", OUR_TOLERANCE[settings.precision], details={"ms": ms})


def _dense(device: str, recipe: Recipe, settings: Settings) -> Iterator[Finding]:
    (workload,) = settings.generate([_enlarged(recipe)])
    for job in recipe.jobs:
        entry = ours.entries(workload, job, device)[0]
        ms, result = timed(entry.run)
        distance = error(workload, job, entry, result, ours.expected(workload, job, JUDGES[device]))
        yield _finding(f"{device} {recipe.name} {job}", distance, ms, settings)


def _sparse_model(engine: libmarkov.Engine) -> libmarkov.Model:
    random = np.random.default_rng(0)
    states = np.arange(SPARSE_STATES)[:, None]
    leaps = [
        [0, *(1 + random.choice(SPARSE_STATES - 1, SPARSE_SUCCESSORS - 1, replace=False))]
        for _ in states
    ]
    targets = np.sort((states + np.array(leaps)) % SPARSE_STATES)
    move = (1 - SPARSE_STAY) / (SPARSE_SUCCESSORS - 1)
    return libmarkov.Model(
        "gaussian",
        covariance="diag",
        transitions=np.where(targets == states, SPARSE_STAY, move).ravel(),
        transition_starts=np.arange(SPARSE_STATES + 1) * SPARSE_SUCCESSORS,
        transition_targets=targets.ravel(),
        means=random.normal(0, 2, states.shape),
        covariances=np.ones(states.shape),
        engine=engine,
    )


def _total(model: libmarkov.Model, values: Array, job: str) -> float:
    if job == "em":
        return libmarkov.fit(values, start=model, max_rounds=1).log_likelihood
    return model.viterbi(values).log_probability if job == "viterbi" else float(model.score(values))


def _sparse(device: str, settings: Settings) -> Iterator[Finding]:
    """No peer runs this workload, so it has no recipe. Its jobs are compared by their totals."""
    model = _sparse_model(ours.shared_engine(device, settings.precision))
    judge = _sparse_model(ours.shared_engine(JUDGES[device], "float64"))
    values = judge.sample(max(SPARSE_STEPS * FACTOR // settings.shrink, 10)).values
    for job in ("score", "em", "viterbi"):
        ms, total = timed(functools.partial(_total, model, values, job))
        distance = abs(total / _total(judge, values, job) - 1)
        yield _finding(f"{device} sparse {job}", distance, ms, settings)


def tenfold(settings: Settings) -> Iterator[Finding]:
    """The error of every workload at ten times its size. It is slow, and runs only if named."""
    for device in settings.devices:
        for recipe in recipes(device):
            if settings.precision in recipe.precisions:
                yield from _dense(device, recipe, settings)
        yield from _sparse(device, settings)
