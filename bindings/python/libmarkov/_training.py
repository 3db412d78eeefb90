"""The options, callbacks and figures of a call that trains a network."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, TypedDict

from . import _generated as c
from ._arguments import count_or_default, real_or_default, seed_value, text
from ._library import sized
from ._progress import ProgressOption, Watch, resuming
from ._report import Reported, read_struct


@dataclass(frozen=True)
class TrainBatch:
    """A batch that has just been trained on."""

    epoch: int
    batch: int
    """Its number, from 0 and through all epochs."""
    batches: int
    """How many there will be."""
    loss: float
    """The mean loss of its rows, before the step that it caused."""
    seconds: float
    """Since the call began."""


class TrainOptions(TypedDict, total=False):
    """The keywords of Network.train, which describes them, and of fit_hybrid."""

    optimiser: Literal["adam", "sgd", "momentum"] | None
    learning_rate: float | None
    momentum: float | None
    epochs: int | None
    batch_size: int | None
    span: int | None
    seed: int
    keep_order: bool
    running_rate: float | None
    on_batch: Callable[[TrainBatch], object] | None
    progress: ProgressOption


@dataclass(eq=False)
class TrainFigures(Reported):
    """How the training went."""

    batches: int
    """The batches that were trained on."""
    loss: float
    """The mean loss over the last epoch's batches, or as many of them as ran."""
    seconds: float
    stopped: bool
    """Whether a callback returned STOP."""
    _report: c.markov_report = field(repr=False)


_RESUME = resuming(c.markov_train_batch, c.markov_train_callback)


class TrainCall:
    """The `options` and reports of one call, which are valid as long as this object lives."""

    def __init__(self, given: TrainOptions) -> None:
        for name in given.keys() - TrainOptions.__optional_keys__:
            raise TypeError(f"there is no option {name!r}")
        on_batch = given.get("on_batch")
        if not (on_batch is None or callable(on_batch)):
            raise TypeError(f"on_batch is {on_batch!r}, but must be a function")
        hear = None if on_batch is None else lambda batch: on_batch(read_struct(TrainBatch, batch))
        self._watch = Watch(given.get("progress"), hear)
        self.options = self._watch.options(
            c.markov_train_options,
            optimiser=text(given.get("optimiser"), "optimiser"),
            learning_rate=real_or_default(given.get("learning_rate")),
            momentum=real_or_default(given.get("momentum")),
            epochs=count_or_default(given.get("epochs"), "epochs"),
            batch_size=count_or_default(given.get("batch_size"), "batch_size"),
            span=count_or_default(given.get("span"), "span"),
            seed=seed_value(given.get("seed", 0)),
            keep_order=bool(given.get("keep_order")),
            running_rate=real_or_default(given.get("running_rate")),
        )
        if on_batch is not None:
            self.options.on_batch = _RESUME
        self.reports = sized(c.markov_train_report), sized(c.markov_report)

    def finish(self, status: int) -> dict[str, Any]:
        """Raises as Watch.finish does, or gives the fields of TrainFigures."""
        ending, report = self.reports
        self._watch.finish(status, stopped=bool(ending.stopped))
        return vars(read_struct(TrainFigures, ending, _report=report))
