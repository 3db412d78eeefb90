"""The memory that a job takes beyond the caller's arrays."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import libmarkov
from comparison.ours import Calls
from comparison.worker import in_new_process
from comparison.workloads import Job, Workload

from .measure import JOBS, Finding, Settings, calls_on
from .scaling import SYMBOLS

MOST_MB = {"score": 64, "em": 1000, "viterbi": 1000}


def _status_mb(key: str) -> float:
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(key)) * 1024 / 1e6


def _peak(device: str, job: Job, workload: Workload, small: Workload) -> Finding:
    """A small job goes first, so that the driver and its compiler are not counted."""
    calls_on(device, small, resident=False)[job]()
    calls = calls_on(device, workload, resident=False)
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    before = _status_mb("VmRSS")
    calls[job]()
    growth = _status_mb("VmHWM") - before
    details = {"device_mb": calls.engine.device_memory / 1e6}
    return Finding(f"{device} {job} on the host", growth, " MB", MOST_MB[job], details=details)


def _streamed(workload: Workload) -> Finding:
    budget = workload.values.nbytes // 2
    engine = libmarkov.Engine("opencl", precision=workload.precision)
    engine.set("device_memory", budget)
    Calls(workload, engine, resident=False).score()
    name = "opencl score on a device half the input's size"
    return Finding(name, engine.device_memory / 1e6, " MB", most=budget / 1e6)


def memory(settings: Settings) -> Iterator[Finding]:
    """The peak on 8 states and 100 million symbols, each job in a new process."""
    workload, small = settings.generate([SYMBOLS, replace(SYMBOLS, steps=SYMBOLS.steps // 1000)])
    for device in settings.devices:
        for job in JOBS:
            yield in_new_process(functools.partial(_peak, device, job, workload, small))
    if "opencl" in settings.devices:
        yield in_new_process(functools.partial(_streamed, workload))
