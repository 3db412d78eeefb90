"""Batch and layer normalisation of arrays."""

from __future__ import annotations

import ctypes
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _generated as c
from ._arguments import real_or_default
from ._arrays import Array, as_numbers, describe, output, writable
from ._engine import Engine, engine_handle
from ._errors import InvalidArgumentError
from ._library import lib, sized
from ._progress import ProgressOption, Watch
from ._report import Reported


@dataclass(eq=False)
class Normalised(Reported):
    """The result of batch_norm and layer_norm."""

    output: Array
    batch_mean: NDArray[np.float64] | None
    """From batch_norm when training, each channel's mean; otherwise None."""
    batch_variance: NDArray[np.float64] | None
    """Likewise, the variance that it used, which is the biased one."""
    seconds: float
    """The time of the arithmetic, without the checks and the copies to and from the device."""
    _report: c.markov_report = field(repr=False)


@dataclass(eq=False)
class NormGradients(Reported):
    """The result of batch_norm_backward and layer_norm_backward: the derivatives by each."""

    input: Array
    scale: NDArray[np.float64]
    shift: NDArray[np.float64]
    seconds: float
    """As in Normalised."""
    _report: c.markov_report = field(repr=False)


class _NormCall:
    """The arguments of one call, which are valid as long as this object lives."""

    def __init__(
        self,
        values: ArrayLike,
        scale: ArrayLike | None,
        shift: ArrayLike | None,
        epsilon: float | None,
        engine: Engine | None,
        progress: ProgressOption,
    ) -> None:
        # With the least positive number in its place, a constant channel would overflow float32.
        if epsilon == 0:
            raise InvalidArgumentError(
                "epsilon is 0, but must be positive, or None for the default"
            )
        self._engine, self._input = engine_handle(engine), as_numbers(values, "input")
        self._kept: list[Array] = []
        self._watch = Watch(progress)
        self._options = self._watch.options(
            c.markov_norm_options,
            scale=self._pointer(scale, "scale"),
            shift=self._pointer(shift, "shift"),
            epsilon=real_or_default(epsilon),
        )

    def over_batch(
        self,
        channels_first: bool,
        training: bool,
        running_mean: ArrayLike | None,
        running_variance: ArrayLike | None,
        running_rate: float | None,
    ) -> None:
        self._options.channels_first, self._options.training = bool(channels_first), bool(training)
        self._options.running_mean = self._pointer(running_mean, "running_mean")
        self._options.running_variance = self._pointer(running_variance, "running_variance")
        self._options.running_rate = real_or_default(running_rate)

    def forward(self, call: Any, out: Array | None) -> Normalised:
        result = self._like_input(out, None if out is self._input else self._input)
        mean = variance = None
        if self._options.training:
            mean, variance = self._per_channel(), self._per_channel()
            self._options.batch_mean = self._pointer(mean, "batch_mean")
            self._options.batch_variance = self._pointer(variance, "batch_variance")
        return Normalised(result, mean, variance, *self._run(call, self._options, describe(result)))

    def backward(self, call: Any, output_gradient: ArrayLike, out: Array | None) -> NormGradients:
        by_output = as_numbers(output_gradient, "output_gradient")
        by_input = self._like_input(out, self._input, by_output)
        by_scale, by_shift = self._per_channel(), self._per_channel()
        gradients = sized(
            c.markov_norm_gradients,
            input=ctypes.pointer(describe(by_input)),
            scale=ctypes.pointer(describe(by_scale)),
            shift=ctypes.pointer(describe(by_shift)),
        )
        reports = self._run(call, describe(by_output), self._options, gradients)
        return NormGradients(by_input, by_scale, by_shift, *reports)

    def _pointer(self, values: ArrayLike | None, name: str) -> Any:
        if values is None:
            return None
        self._kept.append(as_numbers(values, name))
        return ctypes.pointer(describe(self._kept[-1]))

    def _like_input(self, out: Array | None, *sources: Array | None) -> Array:
        dtype = np.float32 if self._input.dtype == np.float32 else np.float64
        return output(out, self._input.shape, dtype, *sources)

    def _per_channel(self) -> NDArray[np.float64]:
        """It is no vector if the input has too few dimensions, which the library refuses first."""
        shape = self._input.shape
        return np.empty(shape[1:2] if self._options.channels_first else shape[-1:])

    def _run(self, call: Any, *arguments: ctypes.Structure) -> tuple[float, c.markov_report]:
        timing, report = sized(c.markov_norm_report), sized(c.markov_report)
        self._watch.finish(call(self._engine, describe(self._input), *arguments, timing, report))
        return timing.seconds, report


def batch_norm(
    input: ArrayLike,
    *,
    scale: ArrayLike | None = None,
    shift: ArrayLike | None = None,
    epsilon: float | None = None,
    channels_first: bool = False,
    training: bool = False,
    running_mean: ArrayLike | None = None,
    running_variance: ArrayLike | None = None,
    running_rate: float | None = None,
    out: Array | None = None,
    engine: Engine | None = None,
    progress: ProgressOption = None,
) -> Normalised:
    """Gives (input - mean) / sqrt(variance + epsilon) * scale + shift, for each channel.

    Args:
        scale: One for each channel. The default is ones.
        shift: Likewise zeros.
        epsilon: The default is 1e-5.
        channels_first: Whether the channels are the second dimension, and not the last.
        training: Whether to take the means and variances from the input, and not the running ones.
        running_mean: When training, this and `running_variance` are optional NumPy arrays, which
            are moved in place towards the input's mean and unbiased variance.
        running_rate: How far they move. The default is 0.1.
        out: An array to write into, which may be `input`. The default is a new one, of float32 if
            the input is, and otherwise float64.
    """
    for name, moved in dict(running_mean=running_mean, running_variance=running_variance).items():
        # A converted copy would take the update in its place.
        if training and moved is not None:
            writable(moved, name)
    call = _NormCall(input, scale, shift, epsilon, engine, progress)
    call.over_batch(channels_first, training, running_mean, running_variance, running_rate)
    return call.forward(lib.markov_batch_norm, out)


def batch_norm_backward(
    input: ArrayLike,
    output_gradient: ArrayLike,
    *,
    scale: ArrayLike | None = None,
    shift: ArrayLike | None = None,
    epsilon: float | None = None,
    channels_first: bool = False,
    training: bool = False,
    running_mean: ArrayLike | None = None,
    running_variance: ArrayLike | None = None,
    running_rate: float | None = None,
    out: Array | None = None,
    engine: Engine | None = None,
    progress: ProgressOption = None,
) -> NormGradients:
    """Carries the derivatives by batch_norm's output back, for the same input and options.

    The running statistics stay as they are. `out` receives the derivatives by the input.
    """
    call = _NormCall(input, scale, shift, epsilon, engine, progress)
    call.over_batch(channels_first, training, running_mean, running_variance, running_rate)
    return call.backward(lib.markov_batch_norm_backward, output_gradient, out)


def layer_norm(
    input: ArrayLike,
    *,
    scale: ArrayLike | None = None,
    shift: ArrayLike | None = None,
    epsilon: float | None = None,
    out: Array | None = None,
    engine: Engine | None = None,
    progress: ProgressOption = None,
) -> Normalised:
    """As batch_norm, with the mean and variance over the last dimension, which has the channels."""
    return _NormCall(input, scale, shift, epsilon, engine, progress).forward(
        lib.markov_layer_norm, out
    )


def layer_norm_backward(
    input: ArrayLike,
    output_gradient: ArrayLike,
    *,
    scale: ArrayLike | None = None,
    shift: ArrayLike | None = None,
    epsilon: float | None = None,
    out: Array | None = None,
    engine: Engine | None = None,
    progress: ProgressOption = None,
) -> NormGradients:
    """As batch_norm_backward, for layer_norm."""
    call = _NormCall(input, scale, shift, epsilon, engine, progress)
    return call.backward(lib.markov_layer_norm_backward, output_gradient, out)
