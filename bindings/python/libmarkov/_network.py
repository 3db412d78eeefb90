"""Small neural networks."""

from __future__ import annotations

import ctypes
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _generated as c
from ._arguments import integer, seed_value, text
from ._arrays import Array, Parameters, as_numbers, describe, output
from ._data import Input, Observations
from ._engine import Engine
from ._errors import InvalidArgumentError
from ._library import Handle, check, lib, sized
from ._progress import ProgressOption, Watch
from ._report import Reported
from ._stored import Stored, StoredCalls
from ._training import TrainCall, TrainFigures, TrainOptions

if TYPE_CHECKING:
    from typing_extensions import Unpack


@dataclass(eq=False)
class Prediction(Reported):
    """The result of Network.predict."""

    outputs: Array
    """Rows x outputs: probabilities under "cross_entropy", else the last layer's values."""
    _report: c.markov_report = field(repr=False)

    @property
    def classes(self) -> NDArray[np.intp]:
        """The place of each row's largest output."""
        return np.asarray(self.outputs.argmax(axis=1))


class MeanLoss(float, Reported):
    """The mean loss of the rows that have a target: a float that also has the report."""


@dataclass(eq=False)
class InputGradient(Reported):
    """The result of Network.input_gradient."""

    gradient: Array
    """Rows x inputs."""
    _report: c.markov_report = field(repr=False)


@dataclass(eq=False)
class Training(TrainFigures):
    """A trained network, and how the training went."""

    network: Network


def _copy(values: c.markov_array) -> NDArray[np.float64]:
    """Of a packed float64 array, whose owner the caller must keep alive."""
    copy = np.empty(values.shape[: values.rank])
    ctypes.memmove(copy.ctypes.data, values.data, copy.nbytes)
    return copy


class Network(Stored):
    """An immutable stack of `layers`, such as "dense:256,batch_norm,relu,dense:10".

    A parameter's name ends with its layer's position, as `weights_0`. Weights that are left out are
    drawn from `seed`. For a row x of I values:

    - "dense:N" is x @ `weights` (I x N) + `biases`.
    - "recurrent:N" is tanh(x @ `weights` + h @ `recurrent_weights` + `biases`), where h is its own
      result at the step before, and zeros at the start of a sequence.
    - "batch_norm" has `scale`, `shift`, `running_mean` and `running_variance`, and "layer_norm" the
      first two. Either may name its epsilon, as "layer_norm:1e-5".
    - "relu", "tanh", "logistic", and "leaky_relu", which may name a slope, as "leaky_relu:0.01".

    The loss "cross_entropy" puts a softmax after the layers. Its targets are a vector of classes,
    or rows x outputs of probabilities. Those of "squared_error" are rows x outputs. A class of -1,
    NaN or None, or a row of NaN, is no target. No input may be missing.
    """

    inputs: int
    outputs: int
    layers: str
    loss_name: str

    _calls = StoredCalls(
        lib.markov_network_destroy,
        lib.markov_network_save,
        lib.markov_network_load,
        lib.markov_network_to_json,
        lib.markov_network_from_json,
    )

    def __init__(
        self,
        inputs: int,
        layers: str,
        *,
        loss: Literal["cross_entropy", "squared_error"] = "cross_entropy",
        seed: int = 0,
        engine: Engine | None = None,
        **parameters: ArrayLike | None,
    ) -> None:
        given = Parameters(parameters)
        spec = sized(
            c.markov_network_spec,
            inputs=integer(inputs, "inputs"),
            layers=text(layers, "layers"),
            loss=text(loss, "loss"),
            seed=seed_value(seed),
            parameters=given.structs,
            parameter_count=given.count,
        )
        self._create(lib.markov_network_create, spec, engine)

    def _describe(self, handle: Handle) -> None:
        info = sized(c.markov_network_info)
        check(lib.markov_network_describe(handle, info))
        self.inputs, self.outputs = info.inputs, info.outputs
        self.layers, self.loss_name = info.layers.decode(), info.loss.decode()
        # These lie in the handle's memory.
        self._views = {
            parameter.name.decode(): parameter.values
            for parameter in info.parameters[: info.parameter_count]
        }

    def __getitem__(self, name: str) -> NDArray[np.float64]:
        """A copy of the parameter `name`."""
        _kept_alive = self._handle
        if name not in self._views:
            raise InvalidArgumentError(
                f"the network has no parameter {name!r}; it has {', '.join(self._views) or 'none'}"
            )
        return _copy(self._views[name])

    @property
    def parameters(self) -> dict[str, NDArray[np.float64]]:
        """A copy of every parameter, by name."""
        return {name: self[name] for name in self._views}

    def __repr__(self) -> str:
        return f"<Network: {self.inputs} inputs, {self.layers}, {self.loss_name}>"

    def predict(
        self,
        inputs: Observations,
        lengths: ArrayLike | None = None,
        *,
        out: Array | None = None,
        progress: ProgressOption = None,
    ) -> Prediction:
        """Gives each row's outputs. Outside `train`, "batch_norm" uses its running statistics."""
        given = Input(inputs, lengths, None, (), ())
        outputs = output(out, (given.rows, self.outputs), np.float64, given.array)
        report = self._run(lib.markov_network_predict, given, None, describe(outputs), progress)
        return Prediction(outputs, report)

    def loss(
        self,
        inputs: Observations,
        targets: ArrayLike,
        lengths: ArrayLike | None = None,
        *,
        progress: ProgressOption = None,
    ) -> MeanLoss:
        """Gives the mean loss of the rows that have a target."""
        given, wanted = Input(inputs, lengths, None, (), ()), as_numbers(targets, "targets")
        mean = ctypes.c_double()
        report = self._run(lib.markov_network_loss, given, wanted, mean, progress)
        loss = MeanLoss(mean.value)
        loss._report = report
        return loss

    def input_gradient(
        self,
        inputs: Observations,
        targets: ArrayLike,
        lengths: ArrayLike | None = None,
        *,
        out: Array | None = None,
        progress: ProgressOption = None,
    ) -> InputGradient:
        """Gives the derivatives of the sum of the rows' losses by the inputs."""
        given, wanted = Input(inputs, lengths, None, (), ()), as_numbers(targets, "targets")
        gradient = output(out, (given.rows, self.inputs), np.float64, given.array, wanted)
        call = lib.markov_network_input_gradient
        return InputGradient(gradient, self._run(call, given, wanted, describe(gradient), progress))

    def _run(
        self,
        call: Any,
        given: Input,
        targets: Array | None,
        result: object,
        progress: ProgressOption,
    ) -> c.markov_report:
        watch, report = Watch(progress), sized(c.markov_report)
        data = (given.struct,) if targets is None else (given.struct, describe(targets))
        options = watch.options(c.markov_call_options)
        watch.finish(call(self._handle, *data, options, result, report))
        return report

    def train(
        self,
        inputs: Observations,
        targets: ArrayLike,
        lengths: ArrayLike | None = None,
        **options: Unpack[TrainOptions],
    ) -> Training:
        """Makes a new network by minibatch descent from this one.

        Args:
            optimiser: "adam" (the default), "sgd" or "momentum". Its memory starts afresh.
            learning_rate: The default is 0.001 for "adam", and otherwise 0.01.
            momentum: How much of their mean gradient "momentum" and "adam" keep; by default 0.9.
            epochs: The default is 10.
            batch_size: The rows in a batch or, with a recurrent layer, the sequences. The default
                is 128.
            span: With a recurrent layer, cuts the sequences into pieces of at most so many steps.
            seed: Shuffles every epoch. The default is 0.
            keep_order: Whether to take the rows in their own order instead.
            running_rate: How far a batch moves the running statistics towards its own. The default
                is 0.1.
            on_batch: A function that is given a TrainBatch after each batch.
            progress: True for a bar, or a function. If either function returns STOP, the training
                ends and keeps what it has learnt. An exception cancels it.
        """
        given, wanted = Input(inputs, lengths, None, (), ()), as_numbers(targets, "targets")
        call, start, trained = TrainCall(options), self._handle, Handle(lib.markov_network_destroy)
        status = lib.markov_network_train(
            start, given.struct, describe(wanted), call.options, trained.address, *call.reports
        )
        figures = call.finish(status)
        return Training(network=self._from_handle(trained, cast(Handle, start.borrowed)), **figures)
