"""The seeded models and data. The recipes are those of workloads.cpp; the random numbers differ."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Job = Literal["score", "em", "viterbi"]
Precision = Literal["float64", "float32"]

STICKY_STAY = 0.9999
STEPS_BETWEEN_REDRAWS = 10


@dataclass(frozen=True)
class Recipe:
    name: str
    kind: Literal["gaussian", "given", "sticky", "banded"]
    states: int
    sequences: int
    steps: int
    features: int
    jobs: tuple[Job, ...]


def recipes(device: str) -> list[Recipe]:
    cpu = device == "cpu"
    every: tuple[Job, ...] = ("score", "em", "viterbi")
    no_em: tuple[Job, ...] = ("score", "viterbi")
    return [
        Recipe("long", "gaussian", 4, 1, 1_000_000, 1, every),
        Recipe("fleet", "gaussian", 32, 256 if cpu else 4096, 1000, 4, every),
        Recipe("single", "given", 1024, 1, 1000, 0, no_em),
        Recipe("wide", "given", 1024, 16 if cpu else 256, 200 if cpu else 500, 0, no_em),
        *([] if cpu else [Recipe("pitch", "given", 1440, 512, 500, 0, ("viterbi",))]),
        Recipe("sticky", "sticky", 2, 1, 1_000_000, 1, every),
        Recipe("banded", "banded", 32, 1, 200_000, 1, every),
        Recipe("tiny", "gaussian", 3, 1, 100, 1, ("score",)),
    ]


@dataclass(frozen=True)
class Workload:
    recipe: Recipe
    device: str
    precision: Precision
    initial: Array
    transitions: Array
    means: Array
    variances: Array
    values: Array
    """A row for each step, in `precision`: features, or else each state's log-likelihood."""

    @property
    def gaussian(self) -> bool:
        return self.recipe.kind != "given"

    @property
    def lengths(self) -> Array:
        return np.full(self.recipe.sequences, self.recipe.steps)


def _transitions(recipe: Recipe, random: np.random.Generator) -> Array:
    identity = np.eye(recipe.states)
    if recipe.kind == "sticky":
        return np.where(identity, STICKY_STAY, 1 - STICKY_STAY)
    if recipe.kind == "banded":
        advance = recipe.states / recipe.steps
        matrix = (1 - advance) * identity + advance * np.eye(recipe.states, k=1)
        matrix[-1, -1] = 1
        return matrix
    weights = random.random(identity.shape)
    return np.asarray(0.9 * identity + 0.1 * weights / weights.sum(axis=1, keepdims=True))


def _true_states(recipe: Recipe, transitions: Array, random: np.random.Generator) -> Array:
    rows = recipe.sequences * recipe.steps
    if recipe.kind == "gaussian":
        draws = random.integers(recipe.states, size=rows // STEPS_BETWEEN_REDRAWS)
        return np.repeat(draws, STEPS_BETWEEN_REDRAWS)
    moves = np.append(0, np.cumsum(random.random(rows - 1) < transitions[0, 1]))
    if recipe.kind == "sticky":
        return np.asarray((random.integers(2) + moves) % 2)
    return np.asarray(np.minimum(moves, recipe.states - 1))


def generate(recipe: Recipe, device: str, precision: Precision) -> Workload:
    random = np.random.default_rng(0)
    states, rows = recipe.states, recipe.sequences * recipe.steps
    initial = np.eye(states)[0] if recipe.kind == "banded" else np.full(states, 1 / states)
    transitions = _transitions(recipe, random)
    means = random.normal(0, 2, (states, recipe.features))
    if recipe.kind == "sticky":
        means = np.array([[-0.15], [0.15]])
    if recipe.kind == "given":
        values = np.log(random.random((rows, states)))
    else:
        values = random.normal(means[_true_states(recipe, transitions, random)])
    values = values.astype(precision, copy=False)
    variances = np.ones_like(means)
    return Workload(recipe, device, precision, initial, transitions, means, variances, values)
