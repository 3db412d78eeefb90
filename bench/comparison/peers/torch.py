"""PyTorch's matrix-vector product for a chain, and what the peers built on PyTorch share."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch

from ..answers import Entry
from ..workloads import Array, Job, Precision, Workload


class Place:
    """The GPU if one is wanted and there, else the host."""

    def __init__(self, precision: Precision, device: str) -> None:
        self.is_gpu = device != "cpu" and torch.cuda.is_available()
        self.options = {
            "device": "cuda" if self.is_gpu else "cpu",
            "dtype": getattr(torch, precision),
        }
        # The memory of the last job goes back to the other libraries.
        torch.cuda.empty_cache()

    def put(self, array: Array) -> Any:
        return torch.from_numpy(array).to(**self.options)

    def entry(
        self,
        mode: str,
        start: Callable[[], Any],
        answer: Callable[[Any], Array | float] = lambda tensor: to_numpy(tensor),
        from_host: bool = False,
    ) -> Entry:
        def run() -> Any:
            result = start()
            if self.is_gpu:
                torch.cuda.synchronize()
            return result

        name = torch.cuda.get_device_name() if self.is_gpu else "cpu"
        return Entry(mode, run, answer, name, from_host=from_host)


def to_numpy(tensor: Any) -> Array:
    array: Array = tensor.detach().cpu().numpy()
    return array


def prepare(plan: list[tuple[Workload, Job]], device: str, _seconds: float) -> None:
    """Starts the GPU and its BLAS, which can take longer than a job is allowed."""
    workload, _ = plan[0]
    start = Place(workload.precision, device).put(workload.initial)[None]
    to_numpy((start @ start.T).log())


def entries(workload: Workload, job: Job, device: str) -> list[Entry]:
    if job != "step":
        return []
    place = Place(workload.precision, device)
    start, matrix = place.put(workload.initial), place.put(workload.transitions)
    transposed = matrix.T.contiguous()

    def step(columns: Any) -> Any:
        vector = start
        for _ in range(workload.recipe.steps):
            vector = torch.mv(columns, vector)
        return vector

    return [
        place.entry("", lambda: step(matrix.T)),
        place.entry("transposed", lambda: step(transposed)),
        place.entry("", lambda: step(place.put(workload.transitions).T), from_host=True),
    ]
