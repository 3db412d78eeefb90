"""Child processes, so that what crashes or hangs costs only its own result."""

from __future__ import annotations

import ctypes
import multiprocessing
import signal
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any, TypeVar

_Value = TypeVar("_Value")
_PR_SET_PDEATHSIG = 1


class WorkerError(Exception):
    """A call raised an exception, crashed or ran out of time."""


def describe(problem: Exception) -> str:
    text = (
        str(problem) if isinstance(problem, WorkerError) else f"{type(problem).__name__}: {problem}"
    )
    return text.splitlines()[0][:200]


def _serve(function: Callable[..., Any], pipe: Connection) -> None:
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    while True:
        arguments = pipe.recv()
        try:
            pipe.send((function(*arguments), None))
        except Exception as problem:
            pipe.send((None, describe(problem)))


class Worker:
    """Calls one function in a forked child, which shares the arrays that its parent has made.

    The parent must not have used a GPU. A child that was lost is replaced at the next call.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._process: Any = None

    def begin(self, *arguments: object) -> None:
        if self._process is None:
            self._pipe, theirs = multiprocessing.Pipe()
            fork = multiprocessing.get_context("fork")
            self._process = fork.Process(target=_serve, args=(self._function, theirs))
            self._process.start()
            theirs.close()
        self._pipe.send(arguments)

    def finish(self, seconds: float) -> Any:
        if not self._pipe.poll(max(seconds, 0)):
            self.close()
            raise WorkerError("out of time")
        try:
            value, problem = self._pipe.recv()
        except (EOFError, OSError):
            raise WorkerError(f"crashed with status {self.close()}") from None
        if problem:
            raise WorkerError(problem)
        return value

    def call(self, seconds: float, *arguments: object) -> Any:
        try:
            self.begin(*arguments)
        except OSError:
            raise WorkerError(f"crashed with status {self.close()}") from None
        return self.finish(seconds)

    def close(self) -> int | None:
        """Gives the child's exit status."""
        process, self._process = self._process, None
        if process is None:
            return None
        process.kill()
        process.join()
        self._pipe.close()
        status: int = process.exitcode
        return status

    def __enter__(self) -> Worker:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()


def in_new_process(function: Callable[[], _Value], seconds: float = 600) -> _Value:
    with Worker(function) as worker:
        value: _Value = worker.call(seconds)
        return value
