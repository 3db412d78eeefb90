"""Fitting a model whose emission is a network."""

from __future__ import annotations

import ctypes
from dataclasses import dataclass
from typing import TYPE_CHECKING

from numpy.typing import ArrayLike

from . import _generated as c
from ._arguments import integer
from ._arrays import as_numbers, describe
from ._data import Input, Observations
from ._library import Handle, lib, sized
from ._model import Model
from ._network import Network
from ._training import TrainCall, TrainFigures, TrainOptions

if TYPE_CHECKING:
    from typing_extensions import Unpack

_NO_ROUNDS = -1


@dataclass(eq=False)
class HybridFit(TrainFigures):
    """A model of the family "network", and how the training of its network went."""

    model: Model


def fit_hybrid(
    network: Network,
    observations: Observations,
    labels: ArrayLike | None = None,
    lengths: ArrayLike | None = None,
    *,
    missing: float | None = None,
    allowed: ArrayLike | None = None,
    before: int = 0,
    after: int = 0,
    rounds: int | None = None,
    transitions: ArrayLike | None = None,
    initial: ArrayLike | None = None,
    **training: Unpack[TrainOptions],
) -> HybridFit:
    """Trains `network` to tell the states apart, and makes a model of it, on the same engine.

    Args:
        network: It has the loss "cross_entropy", no recurrent layer, an output for each state, and
            an input for each column of each row of the window.
        labels: Each row's state where it is known, and -1, NaN or None elsewhere. Every state must
            occur. A Data brings its own.
        missing: A value that marks a gap, as NaN does.
        allowed: Rows x states, and true where a row may be in a state. A Data brings its own.
        before: The earlier rows that the network reads with each row.
        after: The later ones.
        rounds: If some rows have no label, the rounds that follow the first, and train on all rows
            with the smoother's posteriors as targets. The default is 3.
        transitions: If given, they are held fixed instead of estimated.
        initial: Likewise.
        training: The options of Network.train, for each round. Batches and epochs count on through
            the rounds.
    """
    if not isinstance(network, Network):
        raise TypeError(f"network is {network!r}, but must be a Network")
    given = Input(observations, lengths, missing, (), ())
    given.attach(labels=labels, allowed=allowed)
    call = TrainCall(training)
    options = sized(
        c.markov_hybrid_options,
        training=ctypes.pointer(call.options),
        before=integer(before, "before"),
        after=integer(after, "after"),
        rounds=0 if rounds is None else integer(rounds, "rounds", least=0) or _NO_ROUNDS,
    )
    if transitions is not None:
        transitions = as_numbers(transitions, "transitions")
        options.transitions = ctypes.pointer(describe(transitions))
    if initial is not None:
        initial = as_numbers(initial, "initial")
        options.initial = ctypes.pointer(describe(initial))
    start, owner, handle = network._handle, network._engine, Handle(lib.markov_model_destroy)
    status = lib.markov_fit_hybrid(start, given.struct, options, handle.address, *call.reports)
    figures = call.finish(status)
    return HybridFit(model=Model._from_handle(handle, owner), **figures)
