"""torbi's Viterbi kernel, which takes float32 log-likelihoods. It is given them ready-made."""

from __future__ import annotations

import importlib.metadata
import math
from pathlib import Path

import torch

from ..answers import Entry
from ..workloads import CORES, Job, Workload
from .torch import Place, prepare

__all__ = ["entries", "prepare"]

# It gives each sequence to one work-group.
MOST_STEPS = 10_000


def _load_kernel_alone() -> None:
    """The package's __init__ needs far more. A wheel has a library for each build of PyTorch."""
    folder = Path(str(importlib.metadata.distribution("torbi").locate_file("torbi")))
    release = "".join(torch.__version__.split(".")[:2])
    build = f"cu{torch.version.cuda.replace('.', '')}" if torch.version.cuda else "cpu"
    libraries = list(folder.glob("_C*.so"))
    matching = folder / f"_C.pt{release}{build}.abi3.so"
    torch.ops.load_library(str(libraries[0] if len(libraries) == 1 else matching))


_load_kernel_alone()


def entries(workload: Workload, job: Job, device: str) -> list[Entry]:
    recipe, place = workload.recipe, Place(workload.precision, device)
    if job != "viterbi" or workload.precision != "float32" or recipe.steps > MOST_STEPS:
        return []
    torch.set_num_threads(CORES)
    table = place.put(workload.batch)
    if workload.gaussian:
        means, variances = place.put(workload.means), place.put(workload.variances)
        squares = (table[:, :, None] - means) ** 2 / variances
        table = -0.5 * (squares.sum(dim=3) + (2 * math.pi * variances).log().sum(dim=1))
    lengths = place.put(workload.lengths).int()
    # Its matrix has a row for each destination.
    arrivals = place.put(workload.transitions).log().T.contiguous()
    arguments = (table.contiguous(), lengths, arrivals, place.put(workload.initial).log())
    return [place.entry("given likelihoods", lambda: torch.ops.torbi.viterbi_decode(*arguments))]
