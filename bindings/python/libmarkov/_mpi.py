"""libmarkov_mpi, which is loaded only when it is asked for."""

from __future__ import annotations

import ctypes
import functools
import os
from typing import Any, Protocol, runtime_checkable

from ._errors import UnsupportedError
from ._library import LOADED_FOLDER, Handle, check, lib

_NAME = "libmarkov_mpi.so.0"


@runtime_checkable
class Communicator(Protocol):
    """An mpi4py communicator."""

    def py2f(self) -> int: ...
    def Is_inter(self) -> bool: ...


def _path() -> str:
    if named := os.environ.get("MARKOV_MPI_LIBRARY"):
        return named
    if LOADED_FOLDER is not None and (LOADED_FOLDER / _NAME).exists():
        return str(LOADED_FOLDER / _NAME)
    return _NAME


def _address(function: Any) -> int | None:
    return ctypes.cast(function, ctypes.c_void_p).value


@functools.cache
def _library() -> ctypes.CDLL:
    path, result = _path(), ctypes.POINTER(ctypes.c_void_p)
    try:
        library = ctypes.CDLL(path)
        library.markov_mpi_executor_world.argtypes = [result]
        library.markov_mpi_executor_from_fortran.argtypes = [ctypes.c_int64, result]
    except (OSError, AttributeError) as error:
        raise UnsupportedError(
            f"cannot load libmarkov_mpi: {error}. Build libmarkov with CMake where MPI is "
            "installed, then install it or set MARKOV_MPI_LIBRARY to its libmarkov_mpi.so."
        ) from error
    # The loader reuses a library of the same soname. A second core would have its own errors, and
    # perhaps another layout of the executor.
    if _address(library.markov_executor_create) != _address(lib.markov_executor_create):
        raise UnsupportedError(
            f"{path} uses another libmarkov than this package has loaded. "
            "Set MARKOV_LIBRARY and MARKOV_MPI_LIBRARY to the libraries of one build."
        )
    return library


def mpi_handle(comm: Communicator | None) -> Handle:
    """Makes the executor of `comm`, or of all the job's processes."""
    handle = Handle(lib.markov_executor_destroy)
    if comm is None:
        check(_library().markov_mpi_executor_world(handle.address))
    elif isinstance(comm, Communicator):
        check(_library().markov_mpi_executor_from_fortran(comm.py2f(), handle.address))
    else:
        raise TypeError(f"comm is {comm!r}, but must be an mpi4py communicator")
    return handle
