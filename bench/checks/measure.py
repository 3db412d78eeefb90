"""What the checks share: their settings, their findings and the timing."""

from __future__ import annotations

import contextlib
import statistics
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from comparison.ours import Calls, shared_engine
from comparison.worker import Worker, WorkerError
from comparison.workloads import CORES, Job, Precision, Recipe, Workload, generate, generate_all

JOBS: tuple[Job, ...] = ("score", "em", "viterbi")
SECONDS_TO_BUILD = 15


@dataclass(frozen=True)
class Settings:
    devices: tuple[str, ...]
    precision: Precision
    shrink: int

    def generate(self, recipes: Iterable[Recipe]) -> list[Workload]:
        return generate_all((recipe.shrunk(self.shrink), self.precision) for recipe in recipes)


@dataclass(frozen=True)
class Finding:
    name: str
    value: float
    unit: str = "x"
    most: float | None = None
    least: float | None = None
    details: dict[str, Any] = field(default_factory=dict)

    @property
    def met(self) -> bool | None:
        if self.most is not None:
            return self.value <= self.most
        return None if self.least is None else self.value >= self.least


def calls_on(device: str, workload: Workload, resident: bool | None = None) -> Calls:
    """By default the data is resident on OpenCL and in plain arrays on the CPU."""
    engine = shared_engine(device, workload.precision)
    return Calls(workload, engine, device == "opencl" if resident is None else resident).keep_path()


def timed(run: Callable[[], Any]) -> tuple[float, Any]:
    """The milliseconds of one call, and its result."""
    start = time.perf_counter()
    result = run()
    return 1000 * (time.perf_counter() - start), result


def warm(run: Callable[[], Any], least_ms: float = 30) -> tuple[float, Any]:
    """The median time after a first call, and the last result. A slow call is timed only once."""
    run()
    times: list[float] = []
    while sum(times) < least_ms * (1 if len(times) >= 3 else 5):
        ms, result = timed(run)
        times.append(ms)
    return statistics.median(times), result


def build_kernels(settings: Settings, states: Iterable[int], jobs: Iterable[Job]) -> None:
    """Fills the kernel caches on disk from several processes. Call it before any use of OpenCL."""
    if "opencl" not in settings.devices:
        return

    def build(counts: list[int]) -> None:
        for count in counts:
            workload = generate(Recipe("", "gaussian", count, 32, 4, 4), settings.precision)
            for job in jobs:
                calls_on("opencl", workload)[job]()

    counts = sorted(states)
    deadline = time.monotonic() + SECONDS_TO_BUILD
    with contextlib.ExitStack() as stack:
        workers = [stack.enter_context(Worker(build)) for _ in counts[: CORES // 2]]
        for index, worker in enumerate(workers):
            worker.begin(counts[index :: len(workers)])
        for worker in workers:
            # What fails here fails again where it is measured, and is reported there.
            with contextlib.suppress(WorkerError):
                worker.finish(deadline - time.monotonic())
