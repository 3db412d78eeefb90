"""Checks of the scalars and strings that ctypes would otherwise truncate without a word."""

from __future__ import annotations

import ctypes
import numbers
import operator
import os
import sys
from collections.abc import Iterable, Mapping
from typing import Union

from ._errors import InvalidArgumentError

FilePath = Union[str, bytes, "os.PathLike[str]", "os.PathLike[bytes]"]

INT64_MAX = 2**63 - 1


def integer(value: int, name: str, least: int = -INT64_MAX - 1, most: int = INT64_MAX) -> int:
    try:
        value = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} is {value!r}, but must be an integer") from None
    if not least <= value <= most:
        bound = f"at least {least}" if value < least else f"at most {most}"
        raise InvalidArgumentError(f"{name} is {value}, but must be {bound}")
    return value


def real(value: float, name: str) -> float:
    if not isinstance(value, numbers.Real):
        raise TypeError(f"{name} is {value!r}, but must be a real number")
    try:
        return float(value)
    except OverflowError:
        raise InvalidArgumentError(f"{name} is too large for a float") from None


def flag(value: bool, name: str) -> bool:
    """For one that is true by default, which None would turn off unseen."""
    if value is None:
        raise TypeError(f"{name} is None, but must be True or False")
    return bool(value)


def count_or_default(value: int | None, name: str, most: int = INT64_MAX) -> int:
    """The C API reads 0 as "the default", which is None here. It refuses negative counts."""
    if value is None:
        return 0
    if value == 0:
        raise InvalidArgumentError(f"{name} is 0, but must be at least 1, or None for the default")
    return integer(value, name, -most, most)


def real_or_default(value: float | None) -> float:
    """As count_or_default, but a 0 keeps its meaning by becoming the least positive number."""
    return 0.0 if value is None else value or sys.float_info.min


def seed_value(seed: int) -> int:
    return integer(seed, "seed", 0, 2**64 - 1)


def choice(value: str, name: str, codes: Mapping[str, int]) -> int:
    if value not in codes:
        raise InvalidArgumentError(f"{name} is {value!r}, but must be one of {', '.join(codes)}")
    return codes[value]


def _whole_string(encoded: bytes, name: str) -> bytes:
    if b"\0" in encoded:
        raise InvalidArgumentError(f"{name} contains a NUL character")
    return encoded


def text(value: str | None, name: str) -> bytes | None:
    if value is None:
        return None
    if not isinstance(value, str):
        raise TypeError(f"{name} is {value!r}, but must be a string")
    return _whole_string(value.encode(), name)


def texts(values: Iterable[str] | None, name: str) -> ctypes.Array[ctypes.c_char_p]:
    listed = () if values is None else values
    encoded = [text(value, f"{name}[{index}]") for index, value in enumerate(listed)]
    return (ctypes.c_char_p * len(encoded))(*encoded)


def file_path(path: FilePath) -> bytes:
    return _whole_string(os.fsencode(path), "path")
