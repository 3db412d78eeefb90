"""Labelled matrices, edges and sequences, as the numbers that the library reads."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Hashable, Iterable, Mapping
from numbers import Real
from typing import Any

import numpy as np

from ._arrays import Array, as_array, as_numbers
from ._errors import InvalidArgumentError
from ._labels import MISSING_SYMBOL, read_values
from ._states import StateNames, States, as_state_names, is_numbering


def read_frame(matrix: Any, names: StateNames) -> tuple[Any, StateNames]:
    """Takes the names from a data frame's labels, and puts its columns in the order of its rows."""
    if not (hasattr(matrix, "iloc") and matrix.ndim == 2) or len(set(matrix.shape)) > 1:
        return matrix, names
    rows, columns = as_state_names(matrix.index), as_state_names(matrix.columns)
    if strays := set(rows) ^ set(columns):
        if not (is_numbering(matrix.index) or is_numbering(matrix.columns)):
            stray = next(name for name in rows + columns if name in strays)
            raise InvalidArgumentError(f"transitions has {stray!r} as a row or a column, not both")
        rows = columns = columns if is_numbering(matrix.index) else rows
    order = names if len(names) == len(rows) and set(names) == set(rows) else rows
    if not order == rows == columns:
        if len(set(rows)) < len(rows):
            raise InvalidArgumentError("transitions has a label more than once")
        places = [{name: place for place, name in enumerate(axis)} for axis in (rows, columns)]
        matrix = matrix.iloc[tuple([place[name] for name in order] for place in places)]
    return matrix, names or (() if rows == tuple(range(len(rows))) else rows)


def _is_missing(value: Any) -> bool:
    if isinstance(value, (float, np.floating)):
        return bool(np.isnan(value))
    return value is None or type(value).__name__ in ("NAType", "NaTType")


def _ordered(names: Iterable[Hashable]) -> StateNames:
    """Sorted, or else in the order of appearance."""
    distinct: list[Any] = list(dict.fromkeys(names))
    with contextlib.suppress(TypeError):
        distinct = sorted(distinct)
    return tuple(distinct)


def _read_labels(values: Any, what: str) -> tuple[Array, StateNames | None]:
    """Gives numbers as they are, and anything else as codes with the label of each code."""
    dtype = getattr(values, "dtype", None)
    if isinstance(values, str) or getattr(dtype, "kind", "O") in "US":
        return read_values(values)
    if str(dtype) == "category":
        categorical = getattr(values, "array", values)
        return categorical.codes, as_state_names(categorical.categories)
    if hasattr(values, "__array__"):
        array = as_array(values, what)
        if array.dtype.kind not in "OT" or array.ndim != 1:
            return as_numbers(array, what), None
        values = array.tolist()
    values = list(values)
    try:
        labels = _ordered(value for value in dict.fromkeys(values) if not _is_missing(value))
    except TypeError as error:
        raise InvalidArgumentError(f"{what} holds something that is no state: {error}") from None
    if all(isinstance(label, Real) for label in labels):
        return as_numbers(values, what), None
    code_of = {label: code for code, label in enumerate(labels)}
    codes = map(code_of.get, values, itertools.repeat(MISSING_SYMBOL))
    return np.fromiter(codes, np.int64, len(values)), labels


def _numbers_as_labels(numbers: Array) -> tuple[Array, StateNames]:
    distinct, codes = np.unique(numbers, return_inverse=True)
    known = distinct[~np.isnan(distinct)]
    return np.where(codes < len(known), codes, MISSING_SYMBOL), as_state_names(known)


def _recoded(
    codes: Array, labels: StateNames, states: States, what: str, missing: Hashable
) -> Array:
    unknown = -2
    # The last entry is where MISSING_SYMBOL points.
    table = np.full(len(labels) + 1, MISSING_SYMBOL, np.int32)
    for code, label in enumerate(labels):
        try:
            table[code] = MISSING_SYMBOL if label == missing else states.find(label, what)
        except InvalidArgumentError:
            table[code] = unknown
    result: Array = table[codes]
    if result.size and result.min() == unknown:
        place = int(result.argmin())
        states.find(labels[codes.flat[place]], f"{what}[{place}]")
    return result


def number_states(
    columns: Mapping[str, Any], names: StateNames, missing: Hashable = None
) -> tuple[list[Array], StateNames, bool]:
    """Numbers the states in each column by `names`, or else by the labels that they hold.

    The flag says whether it did, so that MISSING_SYMBOL marks a gap. Plain numbers are not copied.
    """
    read = [_read_labels(values, what) for what, values in columns.items()]
    if all(labels is None for _, labels in read) and States(len(names), names).takes_numbers:
        return [numbers for numbers, _ in read], names, False
    coded = [_numbers_as_labels(x) if labels is None else (x, labels) for x, labels in read]
    if not names:
        alphabets = {labels: None for _, labels in coded}
        # One alphabet keeps its order, which may be a Categorical's.
        found = coded[0][1] if len(alphabets) == 1 else _ordered(itertools.chain(*alphabets))
        names = tuple(name for name in found if name != missing)
    states = States(len(names), names)
    numbered = [
        _recoded(*pair, states, what, missing) for what, pair in zip(columns, coded, strict=True)
    ]
    return numbered, names, True


def split_edges(edges: Any) -> list[Any]:
    """The columns of rows that each hold a source, a target and perhaps a weight."""
    if hasattr(edges, "shape"):
        if len(edges.shape) != 2 or edges.shape[1] not in (2, 3):
            raise InvalidArgumentError(f"edges has shape {edges.shape}, but needs 2 or 3 columns")
        if hasattr(edges, "iloc"):
            table = edges.iloc
        else:
            table = edges if isinstance(edges, np.ma.MaskedArray) else np.asarray(edges)
        return [table[:, column] for column in range(edges.shape[1])]
    rows = list(edges)
    for index, row in enumerate(rows):
        size = len(row) if hasattr(row, "__len__") and not isinstance(row, str) else 0
        if size not in (2, 3) or size != len(rows[0]):
            raise InvalidArgumentError(
                f"edges[{index}] is {row!r}, but the edges must all be (source, target) or all be "
                "(source, target, weight)"
            )
    return [[row[column] for row in rows] for column in range(len(rows[0]) if rows else 2)]


def read_edges(sources: Any, targets: Any, names: StateNames) -> tuple[Array, Array, StateNames]:
    columns = {"sources": sources, "targets": targets}
    ends, names, is_coded = number_states(columns, names)
    for what, codes in zip(columns, ends, strict=True):
        if is_coded and codes.size and codes.min() == MISSING_SYMBOL:
            raise InvalidArgumentError(f"{what}[{codes.argmin()}] is missing")
    return ends[0], ends[1], names


def join_sequences(sequences: Any) -> tuple[Any, list[int] | Array | None]:
    """Gives the states in one column, and the lengths if there are several sequences."""
    shape: tuple[int, ...] = getattr(sequences, "shape", ())
    if len(shape) == 2:
        if shape[1] == 1 and hasattr(sequences, "iloc"):
            return sequences.iloc[:, 0], None
        rows = as_array(sequences, "sequences")
        return rows.reshape(-1), None if shape[1] == 1 else np.full(shape[0], shape[1])
    if isinstance(sequences, str) or getattr(getattr(sequences, "dtype", None), "kind", "O") != "O":
        return sequences, None
    rest = sequences if hasattr(sequences, "__array__") else list(sequences)
    if isinstance(next(iter(rest), None), Hashable):
        return rest, None
    parts = []
    for index, part in enumerate(rest):
        if not hasattr(part, "__len__"):
            raise InvalidArgumentError(f"sequences[{index}] is {part!r}, but must be a sequence")
        parts.append(as_array(part, "sequences") if hasattr(part, "__array__") else part)
    lengths = [len(part) for part in parts]
    if all(isinstance(part, np.ndarray) and part.dtype.kind in "biuf" for part in parts):
        return np.concatenate(parts), lengths
    lists = (part.tolist() if isinstance(part, np.ndarray) else part for part in parts)
    return list(itertools.chain.from_iterable(lists)), lengths
