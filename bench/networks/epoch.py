"""An epoch of a 784-256-10 network with batch normalisation."""

from __future__ import annotations

import contextlib
import functools
import math
import statistics
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import libmarkov
import numpy as np
import torch
from checks.measure import timed
from comparison import ours
from comparison.workloads import Array

from .sides import Sides

ROWS, INPUTS, HIDDEN, CLASSES, BATCH_SIZE = 60_000, 784, 256, 10, 128
LAYERS = f"dense:{HIDDEN},batch_norm,relu,dense:{CLASSES}"
OURS, PEER = f"{ours.NAME}, Data", "torch"
HELD_OUT_ROWS = 5_000
# The classes' centres are about four deviations apart, so they overlap and the loss stays above 0.
CENTRE_DEVIATION = 0.1
# Well below the loss of a guess.
MOST_LOSS = 0.75 * math.log(CLASSES)
# The sides start from the same weights, but shuffle differently.
MOST_LOSS_DIFFERENCE = 0.1
PEER_NAMES = {
    "weights": "weight",
    "biases": "bias",
    "scale": "weight",
    "shift": "bias",
    "running_mean": "running_mean",
    "running_variance": "running_var",
}


@dataclass(frozen=True)
class Examples:
    inputs: Array
    labels: Array


@dataclass(frozen=True)
class Outcome:
    median_ms: float
    samples_ms: list[float]
    loss: float
    """On held-out rows, after the epoch. PyTorch works it out from each side's parameters."""
    agrees: bool


def generate(rows: int) -> tuple[Examples, Examples]:
    """The rows to train on, and those held out."""
    random = np.random.Generator(np.random.SFC64(0))
    labels = random.integers(CLASSES, size=rows + HELD_OUT_ROWS)
    centres = CENTRE_DEVIATION * random.standard_normal((CLASSES, INPUTS), np.float32)
    inputs = random.standard_normal((len(labels), INPUTS), np.float32)
    inputs += centres[labels]
    return Examples(inputs[:rows], labels[:rows]), Examples(inputs[rows:], labels[rows:])


def _in_torch(network: libmarkov.Network, sides: Sides) -> Any:
    nn = torch.nn
    layers = (
        nn.Linear(INPUTS, HIDDEN),
        nn.BatchNorm1d(HIDDEN),
        nn.ReLU(),
        nn.Linear(HIDDEN, CLASSES),
    )
    module = nn.Sequential(*layers).to(**sides.place.options)
    for name, values in network.parameters.items():
        role, _, layer = name.rpartition("_")
        getattr(module[int(layer)], PEER_NAMES[role]).data.copy_(torch.from_numpy(values.T))
    return module


def _placed(examples: Examples, sides: Sides) -> tuple[Any, Any]:
    inputs = sides.place.put(examples.inputs)
    return inputs, torch.from_numpy(examples.labels).to(inputs.device)


def _peer_epoch(module: Any, optimiser: Any, inputs: Any, labels: Any) -> None:
    for picks in torch.randperm(len(inputs), device=inputs.device).split(BATCH_SIZE):
        optimiser.zero_grad()
        outputs = module(inputs.index_select(0, picks))
        torch.nn.functional.cross_entropy(outputs, labels.index_select(0, picks)).backward()
        optimiser.step()


def compare(
    sides: Sides, examples: Examples, held_out: Examples, samples: int
) -> dict[str, Outcome]:
    """The entries take turns, each time from the same untrained network."""
    start = libmarkov.Network(INPUTS, LAYERS, engine=sides.engine)
    data = libmarkov.Data(examples.inputs, engine=sides.engine)
    placed, (held_inputs, held_labels) = _placed(examples, sides), _placed(held_out, sides)
    torch.manual_seed(0)

    def own(inputs: Array | libmarkov.Data, **options: Any) -> tuple[float, Any]:
        options |= dict(optimiser="adam", epochs=1, batch_size=BATCH_SIZE)
        ms, result = timed(lambda: start.train(inputs, examples.labels, **options))
        return ms, _in_torch(result.network, sides)

    def peer(**options: Any) -> tuple[float, Any]:
        module = _in_torch(start, sides)
        optimiser = torch.optim.Adam(module.parameters(), **options)
        return timed(sides.awaited(lambda: _peer_epoch(module, optimiser, *placed)))[0], module

    def loss_of(module: Any) -> float:
        with torch.no_grad():
            return float(torch.nn.functional.cross_entropy(module.eval()(held_inputs), held_labels))

    entries: dict[str, Callable[[], tuple[float, Any]]] = {
        OURS: functools.partial(own, data),
        f"{ours.NAME}, host arrays": functools.partial(own, examples.inputs),
        f"{OURS}, on_batch": lambda: own(data, on_batch=[].append),
        PEER: peer,
    }
    for turn in entries.values():
        turn()
    # Older releases have no fused Adam for some devices.
    with contextlib.suppress(RuntimeError):
        peer(fused=True)
        entries[f"{PEER}, fused Adam"] = functools.partial(peer, fused=True)

    times: dict[str, list[float]] = {name: [] for name in entries}
    losses: dict[str, float] = {}
    for _ in range(samples):
        for name, turn in entries.items():
            ms, trained = turn()
            times[name].append(ms)
            losses[name] = loss_of(trained)
    return {
        name: Outcome(
            statistics.median(times[name]),
            times[name],
            loss,
            loss <= MOST_LOSS and abs(loss / losses[PEER] - 1) <= MOST_LOSS_DIFFERENCE,
        )
        for name, loss in losses.items()
    }
