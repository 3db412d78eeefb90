"""Work that is spread over processes."""

from __future__ import annotations

import contextlib
import ctypes
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _generated as c
from ._arguments import integer
from ._arrays import TYPES, Array, as_array, as_lengths, as_numbers, describe, optional
from ._errors import MarkovError
from ._library import Handle, Resource, check, lib, sized
from ._mpi import Communicator, mpi_handle

if TYPE_CHECKING:
    from ._engine import Engine

_STATUSES: dict[type[BaseException], int] = {
    MemoryError: c.MARKOV_ERROR_OUT_OF_MEMORY,
    OSError: c.MARKOV_ERROR_IO,
    Exception: c.MARKOV_ERROR_INVALID_ARGUMENT,
    BaseException: c.MARKOV_ERROR_CANCELLED,
}


@dataclass(eq=False)
class Items:
    """Items of varying size, one after another."""

    values: Array
    lengths: NDArray[np.int64]
    """The elements of each item."""

    def __len__(self) -> int:
        return len(self.lengths)

    def __iter__(self) -> Iterator[Array]:
        for end, length in zip(np.cumsum(self.lengths), self.lengths, strict=True):
            yield self.values[end - length : end]


def _failure(error: BaseException) -> tuple[int, bytes]:
    """The status and the message by which the other ranks hear of an exception."""
    if isinstance(error, MarkovError):
        status, message = error.status, str(error)
    else:
        status = next(code for kind, code in _STATUSES.items() if isinstance(error, kind))
        message = f"{type(error).__name__}: {error}"
    return status, message.encode(errors="replace")


def _part(values: ArrayLike) -> Array:
    return np.atleast_1d(as_numbers(values, "values"))


def _movable(values: ArrayLike | None) -> Array:
    """As as_numbers, but wide unsigned integers keep their type, and so all their bits."""
    array = as_array(values, "values")
    if array.dtype.kind != "u":
        return as_numbers(array, "values")
    unsigned = array.astype(f"u{array.itemsize}", copy=False)
    return as_numbers(_bits(unsigned), "values").view(unsigned.dtype)


def _bits(array: Array) -> Array:
    """Views the result of _movable as a type that the library knows."""
    return array if array.dtype in TYPES else array.view(f"i{array.itemsize}")


def _copy_of(described: c.markov_array, like: Array) -> Array:
    """Copies a packed array of the library's, whose elements are like those that were sent."""
    array = np.empty(described.shape[: described.rank], like.dtype)
    ctypes.memmove(array.ctypes.data, described.data, array.nbytes)
    return array


class Executor(Resource):
    """One process's place, its rank, in a group. `Executor()` is a group of this process alone.

    Every method is collective: all ranks call it, in the same order, and if it fails on one it
    fails on all. `values` is this rank's part of a vector, or its rows of a matrix, and may be
    empty, though with the same columns and type. The whole lies in the order of the ranks.
    """

    rank: int
    ranks: int
    node_rank: int
    """Among the `node_ranks` ranks on this machine."""
    node_ranks: int

    def __init__(self) -> None:
        handle = Handle(lib.markov_executor_destroy)
        check(lib.markov_executor_create(None, handle.address))
        self._adopt(handle)

    @classmethod
    def mpi(cls, comm: Communicator | None = None) -> Executor:
        """The group of an mpi4py communicator, or else of all the processes that mpirun started.

        Without `comm`, it starts MPI if nobody has, and then finalises it at exit.
        """
        executor = object.__new__(cls)
        executor._adopt(mpi_handle(comm))
        return executor

    def _adopt(self, handle: Handle) -> None:
        self._owned = handle
        info = self._info()
        self.rank, self.ranks = info.rank, info.ranks
        self.node_rank, self.node_ranks = info.node_rank, info.node_ranks

    def _info(self) -> c.markov_executor_info:
        info = sized(c.markov_executor_info)
        check(lib.markov_executor_describe(self._handle, info))
        return info

    @property
    def exchanges(self) -> int:
        """The exchanges that this rank has taken part in so far."""
        return int(self._info().exchanges)

    @property
    def bytes_sent(self) -> int:
        """The bytes that this rank has given to those exchanges."""
        return int(self._info().bytes_sent)

    @property
    def engine(self) -> Engine:
        """Where its calls run by default: on this rank's share of the machine.

        Closing what this returns does not close it.
        """
        from ._engine import share_of_machine  # That module imports this one.

        return share_of_machine(self).__copy__()

    def __reduce__(self) -> tuple[Any, ...]:
        raise TypeError("an Executor cannot be pickled; make one in each process")

    def __repr__(self) -> str:
        return f"<Executor: rank {self.rank} of {self.ranks}>"

    @contextlib.contextmanager
    def together(self) -> Iterator[None]:
        """A block of this rank's own work, with no collective call, that fails on all or on none.

        A rank's own exception comes out as itself. The other ranks raise a MarkovError that gives
        the lowest such rank and its message.
        """
        handle = self._handle
        try:
            yield
        except BaseException as error:
            lib.markov_executor_agree(handle, *_failure(error))
            raise
        check(lib.markov_executor_agree(handle, c.MARKOV_OK, None))

    def max(self, values: ArrayLike) -> Any:
        """The largest value of all ranks: a float, or of a matrix an array by column."""
        return self._reduce(lib.markov_executor_max, values)

    def sum(self, values: ArrayLike) -> Any:
        """The total over all ranks: a float, or of a matrix an array by column."""
        return self._reduce(lib.markov_executor_sum, values)

    def log_sum_exp(self, values: ArrayLike) -> Any:
        """As log(sum(exp(values))), without overflow."""
        return self._reduce(lib.markov_executor_log_sum_exp, values)

    def _reduce(self, call: Any, values: ArrayLike) -> Any:
        with self.together():
            part = _part(values)
            result = np.empty(part.shape[1:] or 1)
        check(call(self._handle, describe(part), describe(result)))
        return result if part.ndim > 1 else result.item()

    def cumulative_sum(self, values: ArrayLike) -> NDArray[np.float64]:
        """This rank's part of the running totals, down each column."""
        with self.together():
            part = _part(values)
            result = np.empty(part.shape)
        check(lib.markov_executor_cumulative_sum(self._handle, describe(part), describe(result)))
        return result

    def broadcast(self, values: ArrayLike | None = None, root: int = 0) -> Array:
        """A copy of the root's `values` on every rank. Those of the other ranks are not read."""
        form = np.zeros(2 + c.MARKOV_MAX_RANK, np.int64)
        with self.together():
            root = integer(root, "root", 0, self.ranks - 1)
            if self.rank == root:
                if values is None:
                    raise TypeError("values is None, but the root must give an array")
                array = _movable(values).copy()
                form[: 2 + array.ndim] = ord(array.dtype.char), array.ndim, *array.shape
        check(lib.markov_executor_broadcast(self._handle, root, describe(form)))
        with self.together():
            if self.rank != root:
                array = np.empty(form[2 : 2 + form[1]].tolist(), chr(form[0]))
        check(lib.markov_executor_broadcast(self._handle, root, describe(_bits(array.ravel()))))
        return array

    @overload
    def gather(self, values: ArrayLike, *, root: int | None = None) -> Array: ...
    @overload
    def gather(
        self, values: ArrayLike, *, lengths: ArrayLike, root: int | None = None
    ) -> Items: ...
    def gather(
        self, values: ArrayLike, *, lengths: ArrayLike | None = None, root: int | None = None
    ) -> Array | Items:
        """Brings all the items to every rank, or to `root` alone, so that the others get none.

        An item is an element or a row; or with `lengths`, a run of so many elements.
        """
        with self.together():
            root = -1 if root is None else integer(root, "root", 0, self.ranks - 1)
            part = np.atleast_1d(_movable(values))
            sizes = None if lengths is None else as_lengths(lengths)
        items = Handle(lib.markov_items_destroy)
        given = describe(_bits(part)), optional(sizes)
        check(lib.markov_executor_gather(self._handle, root, *given, items.address))
        return _received(items, part, sizes)

    @overload
    def redistribute(self, values: ArrayLike, copies: ArrayLike) -> Array: ...
    @overload
    def redistribute(
        self, values: ArrayLike, copies: ArrayLike, *, lengths: ArrayLike
    ) -> Items: ...
    def redistribute(
        self, values: ArrayLike, copies: ArrayLike, *, lengths: ArrayLike | None = None
    ) -> Array | Items:
        """Repeats each item as often as `copies` says, and gives this rank's share of the copies.

        Of T copies in order, rank r of R gets those from r T // R up to (r + 1) T // R.
        """
        with self.together():
            part = np.atleast_1d(_movable(values))
            sizes = None if lengths is None else as_lengths(lengths)
            counts = as_lengths(copies, "copies")
        items = Handle(lib.markov_items_destroy)
        given = describe(_bits(part)), optional(sizes), describe(counts)
        check(lib.markov_executor_redistribute(self._handle, *given, items.address))
        return _received(items, part, sizes)


def _received(items: Handle, sent: Array, sizes: Array | None) -> Array | Items:
    info = sized(c.markov_items_info)
    check(lib.markov_items_describe(items, info))
    values = _copy_of(info.values, sent)
    return values if sizes is None else Items(values, _copy_of(info.lengths, sizes))


def executor_handle(executor: Executor | None) -> Handle | None:
    if executor is not None and not isinstance(executor, Executor):
        raise TypeError(f"executor is {executor!r}, but must be an Executor")
    return None if executor is None else executor._handle


@contextlib.contextmanager
def preparing(executor: Executor | None) -> Iterator[Handle | None]:
    """The block that makes a call's arguments, so that no rank enters the call alone."""
    handle = executor_handle(executor)
    with contextlib.nullcontext() if executor is None else executor.together():
        yield handle
