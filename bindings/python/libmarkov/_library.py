"""The native library, its statuses and the lifetime of its handles."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from . import _generated as c
from ._errors import ERRORS, InvalidArgumentError, MarkovError

NATIVE_FOLDER = Path(__file__).with_name("_native")

_Struct = TypeVar("_Struct", bound=ctypes.Structure)
_Self = TypeVar("_Self", bound="Resource")


def _load(path: str) -> ctypes.CDLL:
    try:
        library = ctypes.CDLL(path)
        c.declare(library)
    except (OSError, AttributeError) as error:
        raise ImportError(
            f"cannot load the native library: {error}. "
            "Install the package with pip, or set MARKOV_LIBRARY to a current libmarkov.so."
        ) from error
    return library


_PATH = os.environ.get("MARKOV_LIBRARY") or str(NATIVE_FOLDER / "libmarkov.so.0")
# A CDLL releases the interpreter lock during each call.
lib = _load(_PATH)
# A bare name is found on the system's path.
LOADED_FOLDER = Path(_PATH).resolve().parent if os.sep in _PATH else None


def check(status: int) -> None:
    """Raises the exception for the status of this thread's latest call."""
    if status != c.MARKOV_OK:
        raise ERRORS.get(status, MarkovError)(lib.markov_last_error().decode(errors="replace"))


def sized(struct: type[_Struct], **fields: Any) -> _Struct:
    """Makes a struct that begins with its size."""
    return struct(ctypes.sizeof(struct), **fields)


class Handle:
    """Owns a native object, and keeps alive what it has `borrowed`: an array or an engine."""

    __slots__ = ("_destroy", "address", "borrowed")

    def __init__(self, destroy: Callable[[ctypes.c_void_p], None], borrowed: object = None) -> None:
        self._destroy = destroy
        self.address = ctypes.c_void_p()
        self.borrowed = borrowed

    @property
    def _as_parameter_(self) -> ctypes.c_void_p:
        return self.address

    def __del__(self) -> None:
        self._destroy(self.address)


class Resource:
    """An object with native memory, which goes when the object does or when it is closed."""

    _owned: Handle | None = None

    @property
    def _handle(self) -> Handle:
        """A running call holds this, so closing from another thread cannot free it too early."""
        handle = self._owned
        if handle is None:
            raise InvalidArgumentError(f"the {type(self).__name__} is closed")
        return handle

    def close(self) -> None:
        """Releases the native memory as soon as no running call needs it."""
        self._owned = None

    def __enter__(self: _Self) -> _Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def __copy__(self: _Self) -> _Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def __deepcopy__(self: _Self, _memo: object) -> _Self:
        return self.__copy__()

    def __reduce__(self) -> tuple[Any, ...]:
        raise TypeError(f"a {type(self).__name__} cannot be pickled; pickle its array instead")
