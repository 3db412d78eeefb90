"""NumPy arrays as the C API's array descriptors."""

from __future__ import annotations

import ctypes
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _generated as c
from ._arguments import text
from ._errors import InvalidArgumentError

Array = NDArray[Any]

TYPES: dict[np.dtype[Any], int] = {
    np.dtype(np.float64): c.MARKOV_FLOAT64,
    np.dtype(np.float32): c.MARKOV_FLOAT32,
    np.dtype(np.int64): c.MARKOV_INT64,
    np.dtype(np.int32): c.MARKOV_INT32,
    np.dtype(np.int16): c.MARKOV_INT16,
    np.dtype(np.int8): c.MARKOV_INT8,
    np.dtype(np.uint8): c.MARKOV_UINT8,
    np.dtype(np.bool_): c.MARKOV_UINT8,
}


def _has_masked_rows(rows: Iterable[Any]) -> bool:
    return any(issubclass(kind, np.ma.MaskedArray) for kind in set(map(type, rows)))


def as_array(values: Any, name: str) -> Array:
    """Views `values` as an array of any type. Masked entries and pandas' NA become None or NaN."""
    if type(values) is np.ndarray:
        return values
    if isinstance(values, np.ma.MaskedArray) and np.ma.is_masked(values):
        gap: Any = np.nan if values.dtype.kind in "biuf" else None
        return np.where(values.mask, gap, values.data)
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise InvalidArgumentError(f"{name} is not a rectangular array: {error}") from None
    if array.ndim > 1 and isinstance(values, (list, tuple)) and _has_masked_rows(values):
        return as_array(np.ma.array(values), name)
    if array.dtype.kind == "O" and hasattr(values, "isna"):
        return np.where(np.asarray(values.isna()), np.array(None), array)
    if array.dtype.kind == "U" and isinstance(values, (list, tuple)):
        # NumPy would spell out a NaN among strings.
        return np.array(values, dtype=object)
    return array


def as_numbers(values: Any, name: str) -> Array:
    """Gives an array that the library can read, which is a copy only if it has to be."""
    array = as_array(values, name)
    if array.dtype not in TYPES:
        array = _converted(array, name)
    if array.ndim > c.MARKOV_MAX_RANK:
        raise InvalidArgumentError(f"{name} has {array.ndim} dimensions, which is too many")
    # The library reads strides that are all zero as "packed".
    if not (any(array.strides) and array.flags.aligned):
        return array.copy()
    return array


def _converted(array: Array, name: str) -> Array:
    if array.dtype.kind in "iuf":
        native = array.dtype.newbyteorder("=")
        return array.astype(native if native in TYPES else np.float64)
    if array.dtype.kind != "O":
        raise InvalidArgumentError(f"{name} has type {array.dtype}, but must hold real numbers")
    numbers = np.empty(array.size)
    for position, value in enumerate(array.flat):
        try:
            numbers[position] = np.nan if value is None else float(value)
        except (TypeError, ValueError, OverflowError):
            place = "".join(f"[{index}]" for index in np.unravel_index(position, array.shape))
            raise InvalidArgumentError(
                f"{name}{place} is {value!r}, but must be a real number"
            ) from None
    return numbers.reshape(array.shape)


def as_lengths(lengths: ArrayLike, name: str = "lengths") -> Array:
    array = as_numbers(lengths, name)
    if array.ndim == 1 and array.dtype.kind == "i":
        return array.astype(np.int64)
    with np.errstate(invalid="ignore"):
        whole = array.astype(np.int64)
    if array.ndim != 1 or not np.array_equal(whole, array):
        raise InvalidArgumentError(f"{name} must be a flat list of integers")
    return whole


def writable(array: Any, name: str) -> Array:
    """Gives `array` itself, if the library can write into it."""
    if not isinstance(array, np.ndarray) or not array.flags.writeable or not array.flags.aligned:
        raise InvalidArgumentError(f"{name} must be a writable, aligned NumPy array")
    if array.ndim > c.MARKOV_MAX_RANK:
        raise InvalidArgumentError(f"{name} has {array.ndim} dimensions, which is too many")
    if array.size > 1 and not any(array.strides):
        raise InvalidArgumentError(f"{name} must have distinct elements")
    if array.dtype not in TYPES or array.dtype.kind == "b":
        raise InvalidArgumentError(f"the library cannot write {name}, of type {array.dtype}")
    return array


def output(
    out: Array | None, shape: tuple[int, ...], dtype: DTypeLike, *sources: Array | None
) -> Array:
    """Gives the caller's `out`, which must not overlap the `sources`, or else a new array."""
    if out is None:
        return writable(np.empty(shape, dtype), "out")
    writable(out, "out")
    if any(source is not None and np.shares_memory(out, source) for source in sources):
        raise InvalidArgumentError("out overlaps an input")
    return out


def describe(array: Array, target: c.markov_array | None = None) -> c.markov_array:
    """Describes an array from as_numbers or output. The caller must keep that array alive."""
    if target is None:
        target = c.markov_array()
    target.data = array.ctypes.data
    target.type = TYPES[array.dtype]
    target.rank = rank = array.ndim
    target.shape[:rank] = array.shape
    target.strides[:rank] = array.strides
    return target


def optional(array: Array | None) -> c.markov_array | None:
    return None if array is None else describe(array)


def int64_pointer(array: Array) -> Any:
    """Points at the result of as_lengths and keeps it alive, without ctypes.cast's cycle."""
    return ctypes.pointer(
        ctypes.c_int64.from_buffer(array.data) if array.size else ctypes.c_int64()
    )


class Parameters:
    """Named arrays as markov_parameter structs, which are valid as long as this object lives."""

    def __init__(self, values: Mapping[str, ArrayLike | None]) -> None:
        self._arrays = {
            name: as_numbers(value, name) for name, value in values.items() if value is not None
        }
        self.count = len(self._arrays)
        self.structs = (c.markov_parameter * self.count)()
        for index, (name, array) in enumerate(self._arrays.items()):
            self.structs[index].name = text(name, "a parameter's name")
            describe(array, self.structs[index].values)
