"""What ran, and the reading of the C API's structs into dataclasses."""

from __future__ import annotations

import ctypes
from dataclasses import dataclass, fields
from typing import Any, Literal, TypeVar

from . import _generated as c

Precision = Literal["float64", "float32"]
PRECISIONS = {"float64": c.MARKOV_PRECISION_FLOAT64, "float32": c.MARKOV_PRECISION_FLOAT32}

_Record = TypeVar("_Record")


def read_struct(record: type[_Record], struct: ctypes.Structure, **given: object) -> _Record:
    """Fills a dataclass with `given`, and otherwise from the struct's fields of the same names."""
    dataclass_type: Any = record
    for field in fields(dataclass_type):
        if field.name not in given:
            value = getattr(struct, field.name)
            if isinstance(value, bytes):
                value = value.decode(errors="replace")
            given[field.name] = bool(value) if field.type == "bool" else value
    return record(**given)


def name_of(code: int, codes: dict[str, int]) -> str:
    return next(name for name, value in codes.items() if value == code)


@dataclass(frozen=True)
class Report:
    """What ran. After a fit, the counts are those of its last pass over the data."""

    backend: str
    """One of "cpu", "opencl" and "reference"."""
    device: str
    """The name of the processor or device."""
    instruction_set: str
    """On the CPU "baseline", "avx2" or "avx512"; otherwise empty."""
    shape: str
    """The kernel: "narrow", "medium" or "wide"; empty when no tuned one ran."""
    precision: Precision
    """It is "float64" also when float32 could not keep its bounds."""
    chunks: int
    """The time chunks that the sequences were cut into."""
    reruns: int
    """The times that a chunk ran again because its guessed boundary did not stand."""
    wide_range_lanes: int
    """The chunks that ran in log space."""
    warm_up: int
    """The steps by which chunks began early."""
    impossible_sequences: int
    """The sequences of probability zero."""
    device_failed: bool
    """Whether the CPU took over from a device that "auto" chose."""


def read_report(struct: c.markov_report) -> Report:
    return read_struct(Report, struct, precision=name_of(struct.precision, PRECISIONS))


class Reported:
    """A result with a report, which is read only on demand to keep small calls quick."""

    _report: c.markov_report

    @property
    def report(self) -> Report:
        """What ran."""
        return read_report(self._report)
