"""The normalisations, against their formula and its finite differences."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import libmarkov
from libmarkov import InvalidArgumentError, batch_norm, layer_norm

RANDOM = np.random.default_rng(0)
INPUT, BY_OUTPUT = RANDOM.normal(2, 3, size=(2, 4, 3, 5))
EPSILON = 0.25
# The function, its options, the channels' axis, and the axes that the moments are taken over.
CASES = [
    ("batch_norm", dict(training=True), 2, (0, 1)),
    ("batch_norm", dict(training=True, channels_first=True), 1, (0, 2)),
    ("batch_norm", dict(running_mean=[1] * 5, running_variance=[4] * 5), 2, None),
    ("layer_norm", {}, 2, (2,)),
]


def differences(function, point, step=1e-6):
    steps = step * np.eye(point.size).reshape(-1, *point.shape)
    slopes = [(function(point + each) - function(point - each)) / (2 * step) for each in steps]
    return np.reshape(slopes, point.shape)


@pytest.mark.parametrize(("name", "options", "axis", "over"), CASES)
def test_forward_and_backward(name, options, axis, over):
    scale, shift = RANDOM.normal(size=(2, INPUT.shape[axis]))

    def formula(input=INPUT, scale=scale, shift=shift):
        mean, variance = (1, 4)
        if over:
            mean, variance = input.mean(over, keepdims=True), input.var(over, keepdims=True)
        plain = np.moveaxis((input - mean) / np.sqrt(variance + EPSILON), axis, -1)
        return np.moveaxis(plain * scale + shift, -1, axis)

    options = dict(options, scale=scale, shift=shift, epsilon=EPSILON)
    result = getattr(libmarkov, name)(INPUT, **options)
    assert_allclose(result.output, formula())
    if options.get("training"):
        assert_allclose(result.batch_mean, INPUT.mean(over))
        assert_allclose(result.batch_variance, INPUT.var(over))
    else:
        assert result.batch_mean is result.batch_variance is None
    gradients = getattr(libmarkov, f"{name}_backward")(INPUT, BY_OUTPUT, **options)
    for by, point in dict(input=INPUT, scale=scale, shift=shift).items():
        slopes = differences(lambda x, by=by: np.sum(BY_OUTPUT * formula(**{by: x})), point)
        assert_allclose(getattr(gradients, by), slopes, atol=1e-6)
    assert result.seconds > 0 and gradients.seconds > 0


@pytest.mark.parametrize(("given", "rate"), [(None, 0.1), (0.5, 0.5), (0, 0)])
def test_training_moves_the_running_statistics_in_place(given, rate):
    mean, variance = np.ones((5, 2), np.float32).T
    options = dict(training=True, running_mean=mean, running_variance=variance, running_rate=given)
    batch_norm(INPUT, **options)
    libmarkov.batch_norm_backward(INPUT, BY_OUTPUT, **options)
    assert_allclose(mean, 1 - rate + rate * INPUT.mean((0, 1)), rtol=1e-6)
    assert_allclose(variance, 1 - rate + rate * INPUT.var((0, 1), ddof=1), rtol=1e-6)


@pytest.mark.parametrize(
    "mean", [[0.0] * 5, np.zeros(5, np.float16), np.zeros(5, int), np.broadcast_to(0.0, 5)]
)
def test_running_statistics_that_cannot_be_moved_are_refused(mean):
    with pytest.raises(InvalidArgumentError, match="running_mean"):
        batch_norm(INPUT, training=True, running_mean=mean, running_variance=np.ones(5))


def test_the_output_follows_the_input_and_may_replace_it():
    engine = libmarkov.Engine("cpu", precision="float32")
    narrow = INPUT.astype(np.float32)
    result = layer_norm(narrow, engine=engine)
    assert result.output.dtype == result.report.precision == "float32"
    assert layer_norm([[1, 2]], engine=engine).output.dtype == np.float64
    assert layer_norm(narrow, out=narrow, engine=engine).output is narrow
    assert_array_equal(narrow, result.output)
    assert libmarkov.layer_norm_backward(INPUT, BY_OUTPUT, out=narrow).input is narrow
    with pytest.raises(InvalidArgumentError, match="overlaps"):
        layer_norm(narrow[1:], out=narrow[:-1])


@pytest.mark.parametrize(
    ("input", "options", "message"),
    [
        (INPUT, dict(training=True, epsilon=0), "epsilon is 0"),
        (INPUT, {}, "running_mean"),
        (1.0, dict(training=True), "two or more dimensions"),
        ([1, 2], dict(training=True, channels_first=True), "two or more dimensions"),
        ([[1], [None]], dict(training=True), r"input\[1\]\[0\]"),
    ],
)
def test_bad_arguments_are_refused(input, options, message):
    with pytest.raises(InvalidArgumentError, match=message):
        batch_norm(input, **options)
