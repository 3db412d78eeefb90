"""Batch and layer normalisation of a large float32 array, and the copy that bounds them."""

from __future__ import annotations

import functools
import statistics
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import libmarkov
import numpy as np
import torch
from checks.measure import timed, warm
from comparison.peers.torch import to_numpy
from comparison.workloads import Array

from .sides import Sides

IMAGES, CHANNELS, SIDE, WIDTH = 256, 256, 64, 1024
SAMPLES = 3
COPIES_IN_A_SAMPLE = 5
# A prime, so that the slice that is checked visits every channel and place.
CHECK_STRIDE = 1009
# Of the largest value. PyTorch may sum a channel's million values in float32.
MOST_ERROR = 1e-3


@dataclass(frozen=True)
class Case:
    name: str
    row_shape: tuple[int, ...]
    training: bool | None
    """None for layer normalisation."""


CASES = (
    Case("batch_norm/last/training", (CHANNELS,), True),
    Case("batch_norm/last/inference", (CHANNELS,), False),
    Case("batch_norm/first/training", (CHANNELS, SIDE, SIDE), True),
    Case("batch_norm/first/inference", (CHANNELS, SIDE, SIDE), False),
    Case("layer_norm", (WIDTH,), None),
)


@dataclass(frozen=True)
class Outcome:
    ms: float
    """The arithmetic alone."""
    call_ms: float
    peer_ms: float
    bytes_moved: int
    """Each array counts once, however many passes are made over it."""
    error: float


def _median_times(run: Callable[[], Any]) -> tuple[float, float, Any]:
    run()
    calls = [timed(run) for _ in range(SAMPLES)]
    arithmetic = statistics.median(1000 * result.seconds for _, result in calls)
    return arithmetic, statistics.median(ms for ms, _ in calls), calls[-1][1]


def _error(found: Array, expected: Any) -> float:
    stride = CHECK_STRIDE if found.ndim > 1 else 1
    wanted = to_numpy(expected.reshape(-1)[::stride])
    return float(np.abs(found.reshape(-1)[::stride] - wanted).max() / np.abs(wanted).max())


class Arrays:
    """An input and the derivatives by the output, on the host and on PyTorch's device.

    Every case gives them its own shape. In each, the means differ between channels and between
    rows, and the derivatives follow the input, so that a term left out shows in the error.
    """

    def __init__(self, sides: Sides, images: int) -> None:
        self._sides = sides
        torch.manual_seed(0)
        normal = functools.partial(torch.randn, **sides.place.options)
        self._placed_input = normal(images, CHANNELS, SIDE * SIDE // CHANNELS, CHANNELS)
        self._placed_input += normal(CHANNELS, 1, 1) + normal(CHANNELS)
        self._placed_gradient = normal(self._placed_input.shape).add_(self._placed_input, alpha=0.5)
        self._input, self._gradient = to_numpy(self._placed_input), to_numpy(self._placed_gradient)
        self._out = np.empty_like(self._input)
        self.bytes = self._input.nbytes

    def copy_ms(self) -> float:
        target = torch.empty_like(self._placed_input)

        def copies() -> None:
            for _ in range(COPIES_IN_A_SAMPLE):
                target.copy_(self._placed_input)

        return warm(self._sides.awaited(copies))[0] / COPIES_IN_A_SAMPLE

    def compare(self, case: Case) -> Iterator[tuple[str, Outcome]]:
        shape = (-1, *case.row_shape)
        values, gradient = self._input.reshape(shape), self._gradient.reshape(shape)
        random = np.random.default_rng(0)
        vectors = random.uniform(0.5, 1.5, (4, case.row_shape[0])).astype(np.float32)
        scale, shift, mean, variance = (self._sides.place.put(row.copy()) for row in vectors)
        leaves = [leaf.requires_grad_() for leaf in (self._placed_input.view(shape), scale, shift)]

        options: dict[str, Any] = dict(scale=vectors[0], shift=vectors[1])
        options |= dict(out=self._out.reshape(shape), engine=self._sides.engine)
        forward: Callable[..., libmarkov.Normalised]
        backward: Callable[..., libmarkov.NormGradients]
        if case.training is None:
            forward, backward = libmarkov.layer_norm, libmarkov.layer_norm_backward
            peer = functools.partial(
                torch.nn.functional.layer_norm, leaves[0], case.row_shape, scale, shift
            )
        else:
            forward, backward = libmarkov.batch_norm, libmarkov.batch_norm_backward
            options |= dict(running_mean=vectors[2], running_variance=vectors[3])
            options |= dict(training=case.training, channels_first=len(case.row_shape) > 1)
            peer = functools.partial(
                torch.nn.functional.batch_norm,
                leaves[0],
                mean,
                variance,
                scale,
                shift,
                case.training,
            )

        ms, call_ms, found = _median_times(lambda: forward(values, **options))
        with torch.no_grad():
            peer_ms, expected = warm(self._sides.awaited(peer))
        error = _error(found.output, expected)
        yield "forward", Outcome(ms, call_ms, peer_ms, 2 * self.bytes, error)

        ms, call_ms, found = _median_times(lambda: backward(values, gradient, **options))
        expected = peer()
        retrace = functools.partial(
            torch.autograd.grad,
            expected,
            leaves,
            self._placed_gradient.view(shape),
            retain_graph=True,
        )
        peer_ms, expected = warm(self._sides.awaited(retrace))
        errors = list(map(_error, (found.input, found.scale, found.shift), expected))
        yield "backward", Outcome(ms, call_ms, peer_ms, 3 * self.bytes, float(np.max(errors)))
