"""Scoring one short sequence, where building the arguments would cost more than the work."""

from __future__ import annotations

import ctypes
import math
import struct
from typing import Any

import numpy as np

from . import _generated as c
from ._arrays import TYPES, Array
from ._library import Handle, check, lib, sized
from ._results import Score

# Without its argument types ctypes converts nothing, so every argument must be a ready pointer.
_score = lib[lib.markov_score.__name__]
_first_byte: Any = (ctypes.c_char * 0).from_buffer
# The fields of a markov_array up to its second extent. Strides that stay zero mean "packed".
_describe = struct.Struct("Piiqq").pack_into


class _Arguments:
    """The structs of a call, which one call at a time may use."""

    __slots__ = ("pointers", "report", "total", "values")

    def __init__(self) -> None:
        observations = sized(c.markov_observations)
        report = sized(c.markov_report)
        self.total = ctypes.c_double()
        self.values = memoryview(observations.values)
        self.report = memoryview(report)
        self.pointers = tuple(map(ctypes.byref, (observations, self.total, report)))


_idle: list[_Arguments] = []


def most_quick_rows(states: int, columns: int) -> int:
    """The rows that take too little time for anyone to press Ctrl-C, and so need no callback."""
    return (1 << 22) // (states + columns + 4) ** 2


def quick_score(model: Handle, array: Array, lengths: Any, most_rows: int) -> Score | None:
    """Gives None unless the array is one short, packed sequence of numbers, with a finite score."""
    shape = array.shape
    code = TYPES.get(array.dtype)
    rank = len(shape)
    if code is None or not 0 < rank < 3 or shape[0] > most_rows:
        return None
    if lengths is not None and not (
        type(lengths) is np.ndarray and lengths.shape == (1,) and lengths.item() == shape[0]
    ):
        return None
    try:
        address = ctypes.addressof(_first_byte(array))
    except (TypeError, ValueError):  # It is strided or read-only.
        if not array.flags.c_contiguous:
            return None
        address = array.ctypes.data
    try:
        arguments = _idle.pop()
    except IndexError:
        arguments = _Arguments()
    _describe(arguments.values, 0, address, code, rank, shape[0], shape[-1])
    observations, total, report = arguments.pointers
    if status := _score(model.address, observations, None, total, None, report):
        check(status)
    score = Score(arguments.total.value)
    score._report = arguments.report.tobytes()
    _idle.append(arguments)
    return score if score > -math.inf else None
