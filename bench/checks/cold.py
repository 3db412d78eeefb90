"""The first call of a process."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

import libmarkov
from comparison.ours import Calls
from comparison.worker import in_new_process
from comparison.workloads import Job, Workload, named

from .measure import Finding, Settings, timed


def first_call(
    device: str, workload: Workload, job: Job, cache: str | None = None
) -> tuple[float, str]:
    """The time from before the engine to the answer, in a new process, and the back end."""

    def measure() -> tuple[float, str]:
        if cache:
            os.environ.pop("MARKOV_KERNEL_CACHE", None)
            os.environ["XDG_CACHE_HOME"] = cache
            os.environ["CUDA_CACHE_PATH"] = str(Path(cache, "cuda"))
        # Kept, so that shutting the device down is not counted.
        engines: list[libmarkov.Engine] = []

        def call() -> str:
            engines.append(libmarkov.Engine(device, precision=workload.precision))
            return str(Calls(workload, engines[0], resident=False)[job]().report.backend)

        return timed(call)

    return in_new_process(measure)


def cold(settings: Settings) -> Iterator[Finding]:
    """Scoring long from plain arrays in a new process, with an empty and a filled kernel cache."""
    (workload,) = settings.generate([named("long", "cpu")])
    for device in settings.devices:
        with tempfile.TemporaryDirectory() as cache:
            for state in [""] if device == "cpu" else [", empty cache", ", filled cache"]:
                ms, _ = first_call(device, workload, "score", cache)
                yield Finding(f"{device} first call{state}", ms, " ms")
