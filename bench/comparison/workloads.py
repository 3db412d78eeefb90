"""The seeded models and data. The recipes are those of workloads.cpp; the random numbers differ."""

from __future__ import annotations

import copy
import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Job = Literal["score", "em", "viterbi", "step"]
Precision = Literal["float64", "float32"]

CORES = len(os.sched_getaffinity(0))
STICKY_STAY = 0.9999
STEPS_BETWEEN_REDRAWS = 10
DRAWS_IN_A_BLOCK = 2**18


@dataclass(frozen=True)
class Recipe:
    name: str
    kind: Literal["gaussian", "given", "sticky", "banded", "chain", "symbols"]
    states: int
    sequences: int
    steps: int
    features: int
    jobs: tuple[Job, ...] = ()
    precisions: tuple[Precision, ...] = ("float64", "float32")

    @property
    def rows(self) -> int:
        return self.sequences * self.steps

    def shrunk(self, factor: int) -> Recipe:
        """With about that many times less work."""
        if self.kind == "chain":
            return replace(self, states=max(2, int(self.states / factor**0.5)))
        steps = min(
            self.steps, max(self.steps // factor, 2 * self.states if self.kind == "banded" else 10)
        )
        sequences = max(self.rows // (factor * steps), min(self.sequences, 2))
        return replace(self, steps=steps, sequences=min(sequences, self.sequences))


def recipes(device: str) -> list[Recipe]:
    cpu = device == "cpu"
    every: tuple[Job, ...] = ("score", "em", "viterbi")
    no_em: tuple[Job, ...] = ("score", "viterbi")
    gpu_only = [
        Recipe("pitch", "given", 1440, 512, 500, 0, ("viterbi",), ("float32",)),
        Recipe("chain", "chain", 16_384, 1, 100, 0, ("step",), ("float32",)),
    ]
    return [
        Recipe("long", "gaussian", 4, 1, 1_000_000, 1, every),
        Recipe("fleet", "gaussian", 32, 256 if cpu else 4096, 1000, 4, every),
        Recipe("single", "given", 1024, 1, 1000, 0, no_em),
        Recipe("wide", "given", 1024, 16 if cpu else 256, 200 if cpu else 500, 0, no_em),
        *([] if cpu else gpu_only),
        Recipe("sticky", "sticky", 2, 1, 1_000_000, 1, every),
        Recipe("banded", "banded", 32, 1, 200_000, 1, every),
        Recipe("tiny", "gaussian", 3, 1, 100, 1, ("score",)),
    ]


def named(name: str, device: str) -> Recipe:
    return next(recipe for recipe in recipes(device) if recipe.name == name)


@dataclass(frozen=True)
class Workload:
    recipe: Recipe
    precision: Precision
    initial: Array
    transitions: Array
    means: Array
    variances: Array
    values: Array
    """A row for each step, in `precision`: features, or else each state's log-likelihood."""
    lengths: Array

    @property
    def gaussian(self) -> bool:
        return self.means.size > 0

    @property
    def batch(self) -> Array:
        """The values, with an axis for the sequences."""
        return self.values.reshape(self.recipe.sequences, self.recipe.steps, -1)

    def in_precision(self, precision: Precision) -> Workload:
        return replace(self, precision=precision, values=self.values.astype(precision, copy=False))


def _from_uniform(
    random: np.random.Generator, table: Array, transform: Callable[[Array], Array]
) -> Array:
    """Fills the table on all cores, with the transformed rows of `random.random(table.shape)`."""
    rows, columns = table.shape
    block = max(1, DRAWS_IN_A_BLOCK // columns)
    source: Any = random.bit_generator

    def fill(first: int) -> None:
        part = table[first : first + block]
        ahead = np.random.Generator(copy.deepcopy(source).advance(first * columns))
        part[:] = transform(ahead.random(part.shape))

    with ThreadPoolExecutor(CORES) as pool:
        list(pool.map(fill, range(0, rows, block)))
    source.advance(table.size)
    return table


def _transitions(recipe: Recipe, precision: Precision, random: np.random.Generator) -> Array:
    states = recipe.states
    if recipe.kind == "sticky":
        return np.where(np.eye(states), STICKY_STAY, 1 - STICKY_STAY)
    if recipe.kind == "banded":
        advance = states / recipe.steps
        matrix = (1 - advance) * np.eye(states) + advance * np.eye(states, k=1)
        matrix[-1, -1] = 1
        return matrix
    matrix = np.empty((states, states), precision if recipe.kind == "chain" else float)
    _from_uniform(random, matrix, lambda weights: 0.1 * weights / weights.sum(1, keepdims=True))
    matrix[np.diag_indices(states)] += 0.9
    return matrix


def _true_states(recipe: Recipe, transitions: Array, random: np.random.Generator) -> Array:
    if recipe.kind == "gaussian":
        draws = random.integers(recipe.states, size=-(-recipe.rows // STEPS_BETWEEN_REDRAWS))
        return np.repeat(draws, STEPS_BETWEEN_REDRAWS)[: recipe.rows]
    moves = np.append(0, np.cumsum(random.random(recipe.rows - 1) < transitions[0, 1]))
    if recipe.kind == "sticky":
        return np.asarray((random.integers(2) + moves) % 2)
    return np.asarray(np.minimum(moves, recipe.states - 1))


def generate(recipe: Recipe, precision: Precision) -> Workload:
    random = np.random.default_rng(0)
    states = recipe.states
    initial = np.eye(states)[0] if recipe.kind == "banded" else np.full(states, 1 / states)
    transitions = _transitions(recipe, precision, random)
    means = random.normal(0, 2, (states, recipe.features))
    if recipe.kind == "sticky":
        means = np.array([[-0.15], [0.15]])
    values: Array
    if recipe.kind == "chain":
        values = np.empty((0, 0), precision)
    elif recipe.kind == "symbols":
        values = random.integers(states, size=recipe.rows, dtype=np.uint8)
    elif recipe.kind == "given":
        values = _from_uniform(random, np.empty((recipe.rows, states), precision), np.log)
    else:
        centres = means.take(_true_states(recipe, transitions, random), axis=0)
        values = (centres + random.standard_normal(centres.shape)).astype(precision, copy=False)
    variances, lengths = np.ones_like(means), np.full(recipe.sequences, recipe.steps)
    return Workload(recipe, precision, initial, transitions, means, variances, values, lengths)


def generate_all(orders: Iterable[tuple[Recipe, Precision]]) -> list[Workload]:
    with ThreadPoolExecutor(CORES) as pool:
        return list(pool.map(lambda order: generate(*order), orders))
