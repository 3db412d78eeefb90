"""Networks, against the same arithmetic in NumPy."""

import gc
import pickle
import signal
import time

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax
from support import finish_python, start_python

import libmarkov
from libmarkov import InvalidArgumentError, Network

RANDOM = np.random.default_rng(0)
INPUTS = RANDOM.normal(size=(12, 3))
CLASSES = np.arange(12) % 2
WEIGHTS = RANDOM.normal(size=(3, 2))
ENDLESS_TRAINING = """
import signal, numpy as np, libmarkov
signal.signal(signal.SIGINT, signal.default_int_handler)
inputs = np.random.default_rng(0).normal(size=(10_000, 4))
network = libmarkov.Network(4, "dense:2")
try:
    print(flush=True)
    network.train(inputs, inputs[:, 0] > 0, epochs=10**7, on_batch={})
except KeyboardInterrupt:
    print("interrupted", network.predict(inputs).outputs.shape)
"""


def linear(**options):
    return Network(3, "dense:2", weights_0=WEIGHTS, **options)


def errors(weights, biases=0):
    """The derivatives of each row's cross-entropy by the outputs of a linear network."""
    return softmax(INPUTS @ weights + biases, axis=1) - np.eye(2)[CLASSES]


def test_a_network_describes_itself():
    network = Network(3, "dense:4,batch_norm,relu,dense:1", loss="squared_error", seed=1)
    assert (network.inputs, network.outputs, network.loss_name) == (3, 1, "squared_error")
    assert repr(network) == "<Network: 3 inputs, dense:4,batch_norm,relu,dense:1, squared_error>"
    shapes = {name: values.shape for name, values in network.parameters.items()}
    norm = dict.fromkeys(["scale_1", "shift_1", "running_mean_1", "running_variance_1"], (4,))
    assert shapes == dict(weights_0=(3, 4), biases_0=(4,), **norm, weights_3=(4, 1), biases_3=(1,))
    with pytest.raises(InvalidArgumentError, match="no parameter 'weights_1'; it has weights_0"):
        network["weights_1"]


def test_the_seed_draws_the_weights():
    default, zero, one = (Network(3, "dense:2", **seed) for seed in ({}, {"seed": 0}, {"seed": 1}))
    assert default.to_json() == zero.to_json() != one.to_json()


def test_parameters_are_copies_that_outlive_the_network():
    with linear() as network:
        network["weights_0"][:] = 0
        kept = network.parameters
    with pytest.raises(InvalidArgumentError, match="the Network is closed"):
        network["weights_0"]
    del network
    gc.collect()
    assert kept["weights_0"].flags.owndata
    assert_array_equal(kept["weights_0"], WEIGHTS)


@pytest.mark.parametrize(
    "form", [np.asfortranarray, np.ndarray.tolist, pd.DataFrame, libmarkov.Data]
)
def test_predict_loss_and_gradient(form):
    network, inputs = linear(), form(INPUTS)
    expected = softmax(INPUTS @ WEIGHTS, axis=1)
    predicted = network.predict(inputs)
    assert_allclose(predicted.outputs, expected)
    assert_array_equal(predicted.classes, expected.argmax(axis=1))
    losses = -np.log(expected[range(12), CLASSES])
    loss = network.loss(inputs, CLASSES)
    assert loss == pytest.approx(losses.mean())
    assert network.loss(inputs, np.eye(2)[CLASSES]) == pytest.approx(losses.mean())
    assert network.loss(inputs, [None, -1, *CLASSES[2:]]) == pytest.approx(losses[2:].mean())
    gradient = network.input_gradient(inputs, CLASSES)
    assert_allclose(gradient.gradient, errors(WEIGHTS) @ WEIGHTS.T)
    assert {result.report.precision for result in (predicted, loss, gradient)} == {"float64"}


def test_results_go_into_out():
    network, out = linear(loss="squared_error"), np.empty((12, 2), np.float32)
    assert network.predict(INPUTS, out=out).outputs is out
    assert_allclose(out, INPUTS @ WEIGHTS, rtol=1e-6)
    inputs = INPUTS.copy()
    with pytest.raises(InvalidArgumentError, match="overlaps"):
        network.input_gradient(inputs, out, out=inputs)
    with pytest.raises(InvalidArgumentError, match="overlaps"):
        network.input_gradient(INPUTS, inputs[:, :2], out=inputs)


def test_a_recurrent_layer_begins_each_sequence_afresh():
    parameters = dict(weights_0=[[1]], recurrent_weights_0=[[0.5]])
    network = Network(1, "recurrent:1", loss="squared_error", **parameters)
    expected = np.tanh([1, 2 + np.tanh(1) / 2, 3])
    assert_allclose(network.predict([1, 2, 3], [2, 1]).outputs[:, 0], expected)
    assert network.loss([1, 2, 3], [0, 0, 0], [2, 1]) == pytest.approx(np.mean(expected**2))
    steps = np.zeros(12)
    assert network.train(steps, steps, [8, 4], epochs=1, batch_size=1, span=2).batches == 6


@pytest.mark.parametrize(
    ("optimiser", "momentum"), [("sgd", 0), ("momentum", 0), ("momentum", 0.5)]
)
def test_descent_takes_the_textbook_steps(optimiser, momentum):
    weights, biases, memory = WEIGHTS, 0, (0, 0)
    for rows in [slice(0, 6), slice(6, 12)] * 2:
        error = errors(weights, biases)[rows] / 6
        memory = momentum * memory[0] + INPUTS[rows].T @ error, momentum * memory[1] + error.sum(0)
        weights, biases = weights - 0.3 * memory[0], biases - 0.3 * memory[1]
    start = linear()
    options = dict(learning_rate=0.3, epochs=2, batch_size=6, keep_order=True)
    result = start.train(INPUTS, CLASSES, optimiser=optimiser, momentum=momentum, **options)
    assert_allclose(result.network["weights_0"], weights)
    assert (result.batches, result.stopped, result.report.precision) == (4, False, "float64")
    assert_array_equal(start["weights_0"], WEIGHTS)


def test_the_seed_shuffles():
    default, zero, one = (
        linear().train(INPUTS, CLASSES, batch_size=4, **seed).network.to_json()
        for seed in ({}, {"seed": 0}, {"seed": 1})
    )
    assert default == zero != one


def test_a_rate_of_zero_is_not_the_default():
    start = Network(3, "batch_norm,dense:2", weights_1=WEIGHTS)
    still = start.train(INPUTS, CLASSES, learning_rate=0, running_rate=0).network
    assert_array_equal(still["weights_1"], WEIGHTS)
    assert_allclose(still["running_mean_0"], 0, atol=1e-300)
    moved = start.train(INPUTS, CLASSES, epochs=1, running_rate=0.5).network
    assert_allclose(moved["running_mean_0"], INPUTS.mean(axis=0) / 2)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        (dict(epochs=0), InvalidArgumentError, "epochs is 0"),
        (dict(batch_size=0), InvalidArgumentError, "batch_size is 0"),
        (dict(span=0), InvalidArgumentError, "span is 0"),
        (dict(seed=-1), InvalidArgumentError, "seed is -1"),
        (dict(optimiser="sgd", momentum=0.5), InvalidArgumentError, "sgd has none"),
        (dict(optimiser="newton"), InvalidArgumentError, "newton"),
        (dict(optimizer="sgd"), TypeError, "no option 'optimizer'"),
        (dict(epochs=1.5), TypeError, "epochs is 1.5"),
        (dict(on_batch=True), TypeError, "on_batch is True"),
    ],
)
def test_bad_options_are_refused(options, error, message):
    with pytest.raises(error, match=message):
        linear().train(INPUTS, CLASSES, **options)


def test_on_batch_sees_each_batch_beside_progress():
    batches, fractions = [], []
    result = linear().train(
        INPUTS,
        CLASSES,
        epochs=2,
        batch_size=6,
        keep_order=True,
        on_batch=batches.append,
        progress=lambda progress: fractions.append(progress.fraction) or True,
    )
    counts = [(batch.epoch, batch.batch, batch.batches) for batch in batches]
    assert counts == [(0, 0, 4), (0, 1, 4), (1, 2, 4), (1, 3, 4)]
    assert batches[0].loss == pytest.approx(linear().loss(INPUTS[:6], CLASSES[:6]))
    assert result.loss == pytest.approx((batches[2].loss + batches[3].loss) / 2)
    assert 0 < batches[0].seconds <= batches[3].seconds <= result.seconds
    assert fractions[0] == 0


def test_stop_ends_the_training_and_keeps_its_work(capsys):
    stopped = linear().train(
        INPUTS, CLASSES, on_batch=lambda batch: batch.batch == 2 and libmarkov.STOP, progress=True
    )
    assert (stopped.stopped, stopped.batches) == (True, 3)
    assert stopped.network.to_json() == linear().train(INPUTS, CLASSES, epochs=3).network.to_json()
    assert "100%" not in capsys.readouterr().err
    assert linear().train(INPUTS, CLASSES, progress=lambda _: libmarkov.STOP).stopped


@pytest.mark.filterwarnings("error")
def test_a_result_that_is_merely_truthy_does_not_stop_the_training():
    result = linear().train(INPUTS, CLASSES, on_batch=lambda _: True)
    assert (result.stopped, result.batches) == (False, 10)


@pytest.mark.parametrize("callback", ["on_batch", "progress"])
@pytest.mark.parametrize("reason", [ZeroDivisionError, StopIteration, KeyboardInterrupt])
def test_an_exception_in_a_callback_comes_out(callback, reason):
    calls = []

    def fail(state):
        calls.append(state)
        raise reason

    with pytest.raises(reason):
        linear().train(INPUTS, CLASSES, **{callback: fail})
    assert len(calls) == 1


def test_closing_a_network_does_not_disturb_its_training():
    start = linear()
    assert start.train(INPUTS, CLASSES, on_batch=lambda _: start.close()).batches == 10


@pytest.mark.parametrize("on_batch", ["None", "lambda _: False"])
def test_ctrl_c_stops_the_training(on_batch):
    process = start_python(ENDLESS_TRAINING.format(on_batch))
    process.stdout.readline()
    time.sleep(0.2)
    process.send_signal(signal.SIGINT)
    assert finish_python(process, timeout=30) == "interrupted (10000, 2)\n"


def test_a_network_survives_files_text_and_pickling(tmp_path):
    network, path = linear(loss="squared_error"), tmp_path / "network.json"
    network.save(path)
    engine = libmarkov.Engine("reference")
    loaded = Network.load(path, engine=engine), Network.from_json(network.to_json(), engine=engine)
    for copy in (*loaded, pickle.loads(pickle.dumps(network))):
        assert_allclose(copy.predict(INPUTS).outputs, INPUTS @ WEIGHTS)
    assert {copy.predict(INPUTS).report.backend for copy in loaded} == {"reference"}
    loss = pickle.loads(pickle.dumps(network.loss(INPUTS, INPUTS @ WEIGHTS + 2)))
    assert (loss, loss.report.precision) == (pytest.approx(4), "float64")
    with pytest.raises(libmarkov.FormatError):
        libmarkov.Model.load(path)
