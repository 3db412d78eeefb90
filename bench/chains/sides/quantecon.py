"""QuantEcon's stationary distribution: by its chain class, and by its elimination alone."""

from __future__ import annotations

import numpy as np
import quantecon
from comparison.answers import Entry
from comparison.workloads import Array

from ..jobs import Job


def entries(_job: Job, matrix: Array, _device: str) -> list[Entry]:
    """Checking an entry runs it, so numba has compiled before it is timed."""
    return [
        Entry(
            "MarkovChain", lambda: quantecon.MarkovChain(matrix).stationary_distributions, np.ravel
        ),
        Entry("gth_solve", lambda: quantecon.gth_solve(matrix), np.ravel),
    ]
