"""Devices and engines."""

from __future__ import annotations

import ctypes
import functools
from dataclasses import dataclass
from typing import Any

from . import _generated as c
from ._arguments import choice, count_or_default, text
from ._executor import Executor, executor_handle
from ._library import Handle, Resource, check, lib, sized
from ._report import PRECISIONS, Precision, read_struct


@dataclass(frozen=True)
class Device:
    """One place where work can run."""

    id: str
    """What selects it in an Engine: "cpu" or "opencl:N"."""
    name: str
    kind: str
    """One of "cpu", "gpu" and "accelerator"."""
    compute_units: int
    memory_bytes: int
    has_float64: bool
    """An engine refuses a device without float64 arithmetic."""


def devices() -> list[Device]:
    """Lists the CPU, then the OpenCL devices, the strongest first."""
    count = ctypes.c_int64()
    check(lib.markov_device_count(count))
    found = []
    for index in range(count.value):
        info = sized(c.markov_device_info)
        check(lib.markov_device_describe(index, info))
        found.append(read_struct(Device, info))
    return found


class Engine(Resource):
    """Owns the threads, the OpenCL context and the compiled kernels.

    `device` is "auto", "cpu", "opencl", "opencl:N" or "reference"; the default is $MARKOV_DEVICE,
    else "auto". The default of `threads` is $MARKOV_THREADS, else every core.

    With an `executor`, the ranks on a machine share it: they take its GPUs in turn, and divide its
    cores. A pickled engine leaves the executor behind.
    """

    def __init__(
        self,
        device: str | None = None,
        *,
        precision: Precision = "float64",
        threads: int | None = None,
        executor: Executor | None = None,
    ) -> None:
        group = executor_handle(executor)
        options = sized(
            c.markov_engine_options,
            device=text(device, "device"),
            precision=choice(precision, "precision", PRECISIONS),
            threads=count_or_default(threads, "threads", most=2**31 - 1),
            executor=group and group.address,
        )
        handle = Handle(lib.markov_engine_destroy)
        check(lib.markov_engine_create(options, handle.address))
        self._owned = handle
        self._arguments: dict[str, Any] = dict(device=device, precision=precision, threads=threads)
        self._settings: dict[str, str | int] = {}

    def set(self, name: str, value: str | int) -> None:
        """Forces a choice that the engine would otherwise make; "auto" gives it back.

        The names are "instruction_set", "shape", "chunk_length", "band_states", "warm_up" and
        "device_memory".
        """
        check(lib.markov_engine_set(self._handle, text(name, "name"), text(str(value), "value")))
        self._settings[name] = value

    @property
    def device_memory(self) -> int:
        """The bytes of OpenCL device memory that the engine and its children hold now."""
        held = ctypes.c_int64()
        check(lib.markov_engine_device_memory(self._handle, held))
        return held.value

    def __reduce__(self) -> tuple[Any, ...]:
        return functools.partial(type(self), **self._arguments), (), self._settings

    def __setstate__(self, settings: dict[str, str | int]) -> None:
        for name, value in settings.items():
            self.set(name, value)

    def __repr__(self) -> str:
        return f"Engine({', '.join(f'{key}={value!r}' for key, value in self._arguments.items())})"


@functools.cache
def _shared_engine() -> Engine:
    return Engine()


def default_engine() -> Engine:
    """The engine of objects that are given none. Closing what this returns does not close it."""
    return _shared_engine().__copy__()


_shares: dict[tuple[int, int], Engine] = {}


def share_of_machine(executor: Executor) -> Engine:
    """The default engine, unless the executor has other ranks on this machine."""
    if executor.node_ranks == 1:
        return _shared_engine()
    place = executor.node_rank, executor.node_ranks
    if place not in _shares:
        _shares[place] = Engine(executor=executor)
    return _shares[place]


def engine_handle(engine: Engine | None, executor: Executor | None = None) -> Handle:
    """The default is the executor's engine, else the default engine."""
    if engine is None and executor is not None:
        engine = share_of_machine(executor)
    if engine is not None and not isinstance(engine, Engine):
        raise TypeError(f"engine is {engine!r}, but must be an Engine")
    return (engine or _shared_engine())._handle
