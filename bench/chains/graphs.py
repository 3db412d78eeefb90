"""Seeded random graphs, made on all cores, with exactly the wanted number of distinct edges."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
from comparison.workloads import CORES, Array
from scipy import sparse

EDGES_IN_A_BLOCK = 2**19


@dataclass(frozen=True)
class Degrees:
    """The expected degree of the state of rank r is in proportion to r ** -skew."""

    in_skew: float
    out_skew: float


# Degree exponents of 2.1 in and 2.7 out, like the web's.
POWER_LAW = Degrees(0.9, 0.6)
UNIFORM = Degrees(0, 0)


def _out_degrees(
    states: int, edges: int, skew: float, dangling: float, random: np.random.Generator
) -> Array:
    """By rank. Each is at least 1, except in the last states, which are dangling."""
    linked = states - int(dangling * states)
    shares = np.cumsum(np.arange(1.0, linked + 1) ** -skew)
    ends = np.rint(shares * ((edges - linked) / shares[-1])).astype(np.int64)
    degrees = np.zeros(states, np.int64)
    degrees[:linked] = 1 + np.diff(ends, prepend=0)
    random.shuffle(degrees)
    return degrees


def _draw_targets(count: int, by_rank: Array, skew: float, random: np.random.Generator) -> Array:
    power = 1 - skew
    ranks = (1 + random.random(count) * ((len(by_rank) + 1) ** power - 1)) ** (1 / power)
    return np.asarray(by_rank.take(ranks.astype(np.int64) - 1, mode="clip"))


def _fill_targets(
    targets: Array, degrees: Array, by_rank: Array, skew: float, random: np.random.Generator
) -> None:
    """Fills some rows with ascending targets. A repeated one is drawn again."""
    rows = np.repeat(np.arange(len(degrees)) << 32, degrees)
    keys = np.sort(rows | _draw_targets(len(rows), by_rank, skew, random))
    while len(repeated := 1 + np.flatnonzero(keys[1:] == keys[:-1])):
        # Uniformly, since a long row may already hold all the popular targets.
        keys[repeated] = rows[repeated] | random.integers(len(by_rank), size=len(repeated))
        keys.sort(kind="stable")
    targets[:] = keys & (2**32 - 1)


def random_graph(
    states: int, edges: int, degrees: Degrees, *, dangling: float = 0, stochastic: bool = False
) -> Any:
    """A csr_array with its states in random order.

    Its entries are 1, or if `stochastic` random weights that sum to 1 in each row.
    """
    out_random, in_random = np.random.default_rng(0), np.random.default_rng(1)
    with ThreadPoolExecutor(CORES) as pool:
        ranking = pool.submit(in_random.permutation, np.arange(states, dtype=np.int32))
        counts = _out_degrees(states, edges, degrees.out_skew, dangling, out_random)
        if counts.max() > states // 2:
            raise ValueError(f"{states} states are too few for {edges} edges")
        starts = np.append(0, np.cumsum(counts)).astype(np.int32)
        targets, values = np.empty(edges, np.int32), np.empty(edges)
        by_rank = ranking.result()

        def fill(first: int, last: int) -> None:
            random = np.random.default_rng([2, first])
            block, lengths = slice(starts[first], starts[last]), counts[first:last]
            _fill_targets(targets[block], lengths, by_rank, degrees.in_skew, random)
            values[block] = random.uniform(0.5, 1.5, lengths.sum()) if stochastic else 1
            if stochastic:
                totals = np.add.reduceat(values[block], starts[first:last] - starts[first])
                values[block] /= np.repeat(totals, lengths)

        cuts = np.searchsorted(starts, np.arange(0, edges, EDGES_IN_A_BLOCK, dtype=np.int32))
        bounds = sorted({*cuts.tolist(), states})
        list(pool.map(fill, bounds, bounds[1:]))
    return sparse.csr_array((values, targets, starts), (states, states))
