"""Streams, forecasts and pseudo-residuals."""

import copy
import pickle
from statistics import NormalDist

import numpy as np
import pytest
from numpy.testing import assert_allclose
from support import SCORE_OF_001, standard_normal, standard_normal_score, sticky_model

import libmarkov


def test_a_stream_of_symbols():
    stream = libmarkov.Stream(sticky_model(symbol_names=["a", "b"]), lag=1)
    stream.push("a")
    stream.push(0)
    stream.extend("b")
    assert (stream.steps, stream.lag) == (3, 1)
    assert stream.log_likelihood == pytest.approx(SCORE_OF_001)
    # Summed over the eight paths.
    assert_allclose(stream.filtered(), [0.4, 0.6])
    assert_allclose(stream.smoothed(), [0.75, 0.25])
    assert_allclose(stream.smoothed(0), [0.4, 0.6])
    stream.push(None)
    assert_allclose(stream.filtered(), [0.45, 0.55])
    assert stream.log_likelihood == pytest.approx(SCORE_OF_001)


def test_rows_are_read_by_position_or_by_name():
    model = standard_normal(2, column_names=["x", "y"]).replace(means=[[0, 10]])
    stream = libmarkov.Stream(model)
    stream.push([1, 12])
    stream.push({"y": 13, "day": "Monday", "x": None})
    stream.extend(np.array([[4, -1]]), missing=-1)
    assert stream.log_likelihood == pytest.approx(standard_normal_score([1, 2, 3, 4]))
    with pytest.raises(libmarkov.InvalidArgumentError, match="no column 'y'"):
        stream.push({"x": 1})


def test_what_raises_changes_nothing():
    stream = libmarkov.Stream(sticky_model())
    stream.push(1)
    before = stream.to_json()
    with pytest.raises(libmarkov.InvalidArgumentError, match="step 1 of the stream"):
        stream.push(2)
    with pytest.raises(ZeroDivisionError):
        stream.extend([0, 1], progress=lambda _: 1 / 0)
    assert stream.to_json() == before


def test_saved_and_copied_streams_go_on_by_themselves(tmp_path):
    stream = libmarkov.Stream(sticky_model(), lag=2)
    stream.extend([0, 0])
    stream.save(tmp_path / "stream.json")
    loaded = libmarkov.Stream.load(sticky_model(), tmp_path / "stream.json")
    for twin in (
        loaded,
        copy.copy(stream),
        copy.deepcopy(stream),
        pickle.loads(pickle.dumps(stream)),
    ):
        twin.push(1)
        assert twin.log_likelihood == pytest.approx(SCORE_OF_001)
        assert (stream.steps, twin.lag) == (2, 2)
    with pytest.raises(libmarkov.FormatError, match="another model"):
        libmarkov.Stream.load(standard_normal(), tmp_path / "stream.json")


def test_forecasts():
    model = sticky_model()
    stream = libmarkov.Stream(model)
    stream.extend([0, 0, 1])
    wanted = dict(horizon=2, levels=[0.4, 0.48, 0.6])
    for forecast in model.forecast([0, 0, 1], **wanted), stream.forecast(**wanted):
        assert_allclose(forecast.probabilities, [[0.45, 0.55], [0.475, 0.525]])
        assert_allclose(forecast.means, [[0.525], [0.5125]])
        assert forecast.quantiles.tolist() == [[[0, 1, 1]], [[0, 0, 1]]]
    batch = model.forecast([0, 0, 1], [3, 0], means=False)
    assert_allclose(batch.probabilities, [[[0.45, 0.55]], [[0.5, 0.5]]])
    assert_allclose(batch.scores, [SCORE_OF_001, 0])
    assert (batch.means, batch.quantiles) == (None, None)


def test_residuals():
    values = [[0.5, np.nan], [-60, 3]]
    assert_allclose(standard_normal(2).residuals(values).values, values)
    score = NormalDist().inv_cdf
    # After a 0 the next is 0 with probability 9/16, and before a 1 the last was with 7/16.
    forecast = sticky_model().residuals([0, 1], kind="forecast")
    assert_allclose(forecast.values[:, 0], [score(1 / 4), score(25 / 32)])
    assert sticky_model().residuals([0, 1]).values[0, 0] == pytest.approx(score(7 / 32))
