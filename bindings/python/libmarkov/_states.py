"""A chain's states, given by number or by name."""

from __future__ import annotations

import functools
from collections.abc import Hashable, Iterable, Mapping
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._arguments import integer, texts
from ._arrays import Array, as_numbers
from ._errors import InvalidArgumentError

State = Hashable
"""A state's name or number. If any of a chain's names is a number, numbers are read as names."""
StateNames = tuple[Hashable, ...]
Weights = ArrayLike | State | Mapping[Any, float]
"""A weight for each state, a mapping from some states to weights, or one state with weight 1."""


def as_state_names(names: Iterable[Hashable] | None) -> StateNames:
    if names is None:
        return ()
    return tuple(names.tolist() if hasattr(names, "tolist") else names)


def is_numbering(labels: Any) -> bool:
    """Whether pandas' labels are 0, 1, 2 and so on, which it gives to what has none."""
    return labels.dtype.kind in "iu" and np.array_equal(labels, np.arange(len(labels)))


class States:
    """Turns the states in arguments into numbers, and those in results into names."""

    def __init__(self, count: int, names: StateNames) -> None:
        self.count, self.names = count, names

    @functools.cached_property
    def _number_of(self) -> dict[Hashable, int]:
        return {name: number for number, name in enumerate(self.names)}

    @functools.cached_property
    def has_text_names(self) -> bool:
        return all(isinstance(name, str) for name in self.names)

    @functools.cached_property
    def takes_numbers(self) -> bool:
        """Whether a number stands for a position, and not for a name."""
        return self.has_text_names or not any(isinstance(name, Real) for name in self.names)

    def spelled(self) -> Any:
        """The names as C strings, for the library's messages."""
        if self.has_text_names:
            return texts(map(str, self.names), "state_names")
        for number, name in enumerate(self.names):
            if self._number_of[name] != number:
                raise InvalidArgumentError(f"state_names has {name!r} more than once")
        return texts(map(repr, self.names), "state_names")

    def _is_one(self, value: Any) -> bool:
        if isinstance(value, str) or not isinstance(value, Iterable):
            return not hasattr(value, "__array__") or np.ndim(value) == 0
        try:
            return isinstance(value, Hashable) and value in self._number_of
        except TypeError:  # A tuple of lists.
            return False

    def find(self, state: Any, what: str) -> int:
        if isinstance(state, (int, np.integer)) and self.takes_numbers:
            return integer(int(state), what, 0, self.count - 1)
        if state not in self._number_of:
            reason = "no state has that name" if self.names else "the states have no names"
            raise InvalidArgumentError(f"{what} is {state!r}, but {reason}")
        return self._number_of[state]

    def find_all(self, states: Any, what: str) -> Array:
        """The numbers of one state or of several. A boolean array marks them."""
        if self._is_one(states):
            return np.array([self.find(states, what)], np.int64)
        kind = getattr(getattr(states, "dtype", None), "kind", "O")
        if kind == "b" and np.shape(states) == (self.count,):
            return np.flatnonzero(states)
        if kind in "iuf" and self.takes_numbers:
            return as_numbers(states, what)
        listed = list(states)
        if self.takes_numbers and any(isinstance(state, (bool, np.bool_)) for state in listed):
            raise InvalidArgumentError(
                f"{what} holds booleans, so it must be a NumPy array of {self.count}"
            )
        found = [self.find(state, f"{what}[{index}]") for index, state in enumerate(listed)]
        return np.array(found, np.int64)

    def weights(self, given: Any, what: str) -> Array:
        """Reads Weights. A pandas Series with labels is a mapping."""
        if type(given) is np.ndarray:
            return as_numbers(given, what)
        if hasattr(given, "iloc") and given.ndim == 1:
            is_mapping = not (self.takes_numbers and is_numbering(given.index))
        elif self._is_one(given):
            vector = np.zeros(self.count)
            vector[self.find(given, what)] = 1
            return vector
        else:
            is_mapping = isinstance(given, Mapping)
        if not is_mapping:
            return as_numbers(given, what)
        vector = np.zeros(self.count)
        for state, weight in given.items():
            number = self.find(state, f"a key of {what}")
            if not (isinstance(weight, Real) and 0 <= float(weight) < np.inf):
                raise InvalidArgumentError(
                    f"{what}[{state!r}] is {weight!r}, but a weight must be finite and not negative"
                )
            vector[number] += float(weight)
        return vector

    def named(self, numbers: Array) -> Array:
        """An array of the same shape with the names, if there are any."""
        return self._table[numbers] if self.names else numbers

    @functools.cached_property
    def _table(self) -> Array:
        return np.fromiter(self.names, object, len(self.names))

    def listed(self, numbers: Array) -> list[State]:
        states: list[State] = self.named(numbers).tolist()
        return states
