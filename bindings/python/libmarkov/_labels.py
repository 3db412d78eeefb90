"""Observations that come with names: pandas columns and string symbols."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ._arrays import Array, as_array
from ._errors import InvalidArgumentError

Names = tuple[str, ...]

MISSING_SYMBOL = -1


def as_column_names(names: Iterable[str] | None) -> Names:
    """A lone string is one name, not a name for each letter."""
    if isinstance(names, str):
        return (names,)
    return () if names is None else tuple(names)


def column_names_of(values: Any) -> Names:
    """The names of a data frame's columns, if they are distinct strings."""
    names = tuple(getattr(values, "columns", ()))
    is_named = all(isinstance(name, str) for name in names) and len(set(names)) == len(names)
    return names if is_named else ()


def _require_columns(present: Names, wanted: Names) -> None:
    for name in wanted:
        if name not in present:
            raise InvalidArgumentError(
                f"the observations have no column {name!r}; they have {', '.join(present)}"
            )


def select_columns(frame: Any, present: Names, wanted: Names) -> Any:
    _require_columns(present, wanted)
    return frame if present == wanted else frame[list(wanted)]


def select_fields(row: Any, wanted: Names) -> Any:
    """The values of one row. A mapping, or a data frame's row, is read by name if it has names."""
    present: tuple[Any, ...] = tuple(row.keys()) if hasattr(row, "keys") else ()
    if not (wanted and present and all(isinstance(name, str) for name in present)):
        return row
    _require_columns(present, wanted)
    return [row[name] for name in wanted]


def read_values(values: Any) -> tuple[Array, Names | None]:
    """Gives the values as an array. Strings come as int64 codes, with the name of each code."""
    if isinstance(values, str):
        points = np.frombuffer(values.encode("utf-32-le"), "<u4")
        distinct, codes = np.unique(points, return_inverse=True)
        return codes, tuple(map(chr, distinct.tolist()))
    if len(getattr(values, "columns", ())) == 1 and hasattr(values, "iloc"):
        values = values.iloc[:, 0]
    if getattr(getattr(values, "dtype", None), "name", "") == "category":
        categorical = getattr(values, "array", values)
        if all(isinstance(name, str) for name in categorical.categories):
            return categorical.codes.astype(np.int64), tuple(categorical.categories)
    array = as_array(values, "observations")
    if array.dtype.kind in "US":
        distinct, codes = np.unique(array, return_inverse=True)
        names = np.char.decode(distinct, "utf-8") if array.dtype.kind == "S" else distinct
        return codes.reshape(array.shape), tuple(names.tolist())
    if array.dtype.kind in "OT" and any(isinstance(value, str) for value in array.flat):
        return _read_strings(array)
    return array, None


def read_mixed(values: Any, symbols: Names) -> Array | None:
    """Numbers the strings in rows of several columns, among which numbers stay as they are."""
    first = values[0] if isinstance(values, (list, tuple)) and values else None
    shape = (1, len(first)) if isinstance(first, (list, tuple)) else getattr(values, "shape", ())
    if len(shape) != 2 or shape[1:] == (1,):
        return None
    array = as_array(values, "observations")
    if array.dtype.kind != "O":
        return None
    code_of = {name: code for code, name in enumerate(symbols)}
    return np.asarray(np.frompyfunc(lambda value: code_of.get(value, value), 1, 1)(array))


def _read_strings(array: Array) -> tuple[Array, Names]:
    values = array.ravel().tolist()
    names = sorted({value for value in values if isinstance(value, str)})
    code_of = {name: code for code, name in enumerate(names)}
    codes = [code_of[value] if isinstance(value, str) else MISSING_SYMBOL for value in values]
    result = np.array(codes, np.int64)
    for position in np.flatnonzero(result == MISSING_SYMBOL):
        value = values[position]
        if not (value is None or (isinstance(value, (float, np.floating)) and np.isnan(value))):
            row = position // (array.size // len(array))
            raise InvalidArgumentError(
                f"the observations mix strings, such as {names[0]!r}, with {value!r} in row {row}"
            )
    return result.reshape(array.shape), tuple(names)


def recode(codes: Array, present: Names, wanted: Sequence[str]) -> Array:
    """Turns codes into the alphabet `present` into codes into the alphabet `wanted`."""
    unknown = -2
    code_of = {name: code for code, name in enumerate(wanted)}
    # The last entry is where MISSING_SYMBOL points.
    table = np.array([*(code_of.get(name, unknown) for name in present), MISSING_SYMBOL], np.int32)
    result: Array = table[codes]
    if result.size and result.min() == unknown:
        place = np.unravel_index(result.argmin(), result.shape)
        raise InvalidArgumentError(
            f"observations{''.join(f'[{index}]' for index in place)} is "
            f"{present[codes[place]]!r}, but the symbols are {', '.join(wanted)}"
        )
    return result
