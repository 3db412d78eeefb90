"""Progress callbacks, cancellation and Ctrl-C.

Python runs a signal handler at its next bytecode, which during a native call is the first one of
the callback. In a plain function that is before any `try`, and ctypes would print the
KeyboardInterrupt and carry on. So the callback is a generator's `send`, with the generator as its
user data: it resumes inside its `try`, where no exception is lost.
"""

from __future__ import annotations

import ctypes
import enum
import functools
import math
import sys
import time
from collections.abc import Callable, Generator
from dataclasses import dataclass
from types import GeneratorType
from typing import Any, Final, TypeVar

from . import _generated as c
from ._library import check
from ._report import read_struct

_Options = TypeVar("_Options", bound=ctypes.Structure)


@dataclass(frozen=True)
class Progress:
    """How far a call has come."""

    fraction: float
    """An estimate from 0 to 1 that never falls."""
    round: int
    """In a fit, the finished rounds of the run being carried to convergence; otherwise 0."""
    log_likelihood: float
    """In a fit, the best so far; otherwise, and before there is one, NaN."""


class _Reply(enum.Enum):
    STOP = c.MARKOV_REPLY_STOP

    def __repr__(self) -> str:
        return f"libmarkov.{self.name}"


# True would not do: a lambda that merely updates a progress bar may return it.
STOP: Final = _Reply.STOP
"""What a callback returns to end a fit or a training, which keeps what it has learnt."""

Callback = Callable[[Progress], object]
ProgressOption = bool | Callback | None


class _Bar:
    """A progress bar on standard error."""

    WIDTH = 30
    SECONDS_BETWEEN_FRAMES = 0.1

    def __init__(self) -> None:
        self._latest: Progress | None = None
        self._due = 0.0
        self._columns = 0

    def __call__(self, progress: Progress) -> None:
        self._latest = progress
        if time.monotonic() >= self._due:
            self._draw(progress, progress.fraction, end="")
            self._due = time.monotonic() + self.SECONDS_BETWEEN_FRAMES

    def finish(self, succeeded: bool) -> None:
        if self._latest is not None:
            self._draw(self._latest, 1.0 if succeeded else self._latest.fraction, end="\n")

    def _draw(self, progress: Progress, fraction: float, end: str) -> None:
        line = f"[{'#' * int(fraction * self.WIDTH):{self.WIDTH}}] {fraction:4.0%}"
        if progress.round:
            line += f"  round {progress.round}"
        if not math.isnan(progress.log_likelihood):
            line += f"  log-likelihood {progress.log_likelihood:.8g}"
        self._columns = max(self._columns, len(line))
        print(f"\r{line:{self._columns}}", end=end, file=sys.stderr, flush=True)


Listener = Generator[int, Any, None]


def _listen(answer: Callable[[Any], object] | None, raised: list[BaseException]) -> Listener:
    """Is sent the pointer of each callback, and yields a markov_reply for what `answer` gives."""
    reply = c.MARKOV_REPLY_CONTINUE
    try:
        while True:
            pointer = yield reply
            if answer is not None and answer(pointer) is STOP:
                reply = c.MARKOV_REPLY_STOP
    except GeneratorExit:
        raise
    except BaseException as error:
        raised.append(error)
    # A call that one callback has stopped may still use another.
    while True:
        yield c.MARKOV_REPLY_CANCEL


def resuming(struct: type[ctypes.Structure], callback_type: Any) -> Any:
    """A callback that sends its pointer to `struct` to the listener whose id is its user data."""
    signature = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.py_object, ctypes.POINTER(struct))
    return ctypes.cast(signature(GeneratorType.send), callback_type)


_RESUME = resuming(c.markov_progress, c.markov_progress_callback)


def _tell(callback: Callback | None, other: Callable[[Any], object] | None, pointer: Any) -> object:
    state = pointer.contents
    if not isinstance(state, c.markov_progress):
        return None if other is None else other(state)
    return None if callback is None else callback(read_struct(Progress, state))


class Watch:
    """Follows one native call: make its `options`, then pass its status to `finish`.

    `other` answers the structs of a second callback, from `resuming`, that shares the user data.
    """

    __slots__ = ("_bar", "_listener", "_raised")

    def __init__(
        self, progress: ProgressOption, other: Callable[[Any], object] | None = None
    ) -> None:
        self._bar = None
        self._raised: list[BaseException] = []
        callback: Callback | None
        if progress is None or progress is False:
            callback = None
        elif progress is True:
            callback = self._bar = _Bar()
        elif callable(progress):
            callback = progress
        else:
            raise TypeError(f"progress is {progress!r}, but must be a bool or a function")
        is_heard = callback is not None or other is not None
        answer = functools.partial(_tell, callback, other) if is_heard else None
        self._listener = self.listener(answer)

    def listener(self, answer: Callable[[Any], object] | None) -> Listener:
        """Runs `answer` for a callback from `resuming`, and leaves its exception to `finish`."""
        listener = _listen(answer, self._raised)
        next(listener)
        if self._raised:
            raise self._raised.pop()
        return listener

    def options(self, struct: type[_Options], **fields: Any) -> _Options:
        """Makes options whose callback is valid as long as this object lives."""
        options = struct(ctypes.sizeof(struct), **fields)
        options.progress = _RESUME
        options.user_data = id(self._listener)
        return options

    def finish(self, status: int, stopped: bool = False) -> None:
        """Raises what the callback or a signal handler raised, else the call's own error."""
        if self._bar is not None:
            self._bar.finish(succeeded=status == c.MARKOV_OK and not stopped)
        if self._raised:
            raise self._raised.pop()
        check(status)
