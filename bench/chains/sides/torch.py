"""PyTorch's CSR product, with the transposed matrix and the vector on the device."""

from __future__ import annotations

import warnings
from dataclasses import replace
from typing import Any

import torch
from comparison.answers import Entry
from comparison.peers.torch import Place, to_numpy
from comparison.workloads import Array

from ..graphs import UNIFORM, random_graph
from ..jobs import STEPS, Job, uniform_start

warnings.filterwarnings("ignore", "Sparse (CSR tensor support|invariant checks)")


def _transposed(matrix: Any, place: Place) -> tuple[Any, Any]:
    """With int32 indices, and with int64."""
    device, states = place.options["device"], matrix.shape[0]
    starts, targets = (torch.from_numpy(x).to(device) for x in (matrix.indptr, matrix.indices))
    order = torch.sort(targets, stable=True).indices
    sources = torch.repeat_interleave(starts.diff().long())[order]
    counts = torch.bincount(targets, minlength=states)
    ends = torch.cat([counts.new_zeros(1), counts.cumsum(0)])
    values = torch.from_numpy(matrix.data).to(device)[order].to(place.options["dtype"])
    return (
        torch.sparse_csr_tensor(ends.int(), sources.int(), values, matrix.shape),
        torch.sparse_csr_tensor(ends, sources, values, matrix.shape),
    )


def _step(product: Any, columns: Any, vector: Any) -> Any:
    for _ in range(STEPS):
        vector = product(columns, vector)
    return vector


def reference(matrix: Any, device: str) -> Array:
    place = Place("float64", device)
    _, columns = _transposed(matrix, place)
    return to_numpy(_step(torch.mv, columns, place.put(uniform_start(matrix))))


def prepare(_jobs: list[Job], device: str) -> None:
    """Starts the GPU and its sparse library."""
    reference(random_graph(100, 300, UNIFORM, stochastic=True), device)


def entries(job: Job, matrix: Any, device: str) -> list[Entry]:
    place = Place(job.precision, device)
    narrow, wide = _transposed(matrix, place)
    on_host = uniform_start(matrix)
    start = place.put(on_host)
    found = [
        place.entry("mv, int32", lambda: _step(torch.mv, narrow, start)),
        place.entry("mv, int64", lambda: _step(torch.mv, wide, start)),
        place.entry("mm, int32", lambda: _step(torch.mm, narrow, start[:, None])[:, 0]),
        # libmarkov's call takes its vector from the host and returns it there, like this one.
        place.entry(
            "mv, int32, host vector", lambda: _step(torch.mv, narrow, place.put(on_host)).cpu()
        ),
    ]
    return [replace(entry, rounds=STEPS) for entry in found]
