"""Engines, chains, models and fits."""

import copy
import gc
import pickle
import re

import numpy as np
import pytest
from support import ROOT, SCORE_OF_001, STICKY, nile, standard_normal, sticky_model

import libmarkov
from libmarkov import InvalidArgumentError


def test_engine_options_reach_the_report():
    assert libmarkov.devices()[0].id == "cpu"
    engine = libmarkov.Engine("cpu", precision="float32", threads=1)
    engine.set("shape", "medium")
    for each in (engine, pickle.loads(pickle.dumps(engine))):
        report = sticky_model(engine=each).score([0, 0, 1]).report
        assert (report.backend, report.precision, report.shape) == ("cpu", "float32", "medium")
        assert each.device_memory == 0


def test_a_model_keeps_its_engine():
    with libmarkov.Engine("reference") as engine:
        model = sticky_model(engine=engine).replace(initial=[1, 0])
    fitted = libmarkov.fit([0, 0, 1], start=model, max_rounds=1)
    assert fitted.report.backend == fitted.model.score([0]).report.backend == "reference"


def test_a_closed_object_is_refused():
    with sticky_model() as model:
        twin = copy.deepcopy(model)
    model.close()
    with pytest.raises(InvalidArgumentError, match="Model is closed"):
        model.score([0])
    assert twin.score([0, 0, 1]) == pytest.approx(SCORE_OF_001)
    libmarkov.default_engine().close()
    assert sticky_model().states == 2


def test_closing_waits_for_a_running_call():
    model, data = sticky_model(), libmarkov.Data([0, 0, 1])
    score = model.score(data, progress=lambda _: (model.close(), data.close()))
    assert score == pytest.approx(SCORE_OF_001)


def test_a_chain_keeps_a_borrowed_matrix():
    chain = libmarkov.Chain(np.roll(np.eye(600), 1, axis=1), borrow=True)
    gc.collect()
    assert chain.step(np.eye(600)[0], 3).distribution.argmax() == 3


def test_results_go_to_out():
    weights = np.array([1, 0], np.float32)
    assert libmarkov.Chain(STICKY).step(weights, out=weights).distribution is weights
    assert weights.tolist() == [0.75, 0.25]
    table = np.zeros((2, 3), np.float32)
    sticky_model().smooth([0, 0, 1], out=table.T)
    np.testing.assert_allclose(table[0], [0.8, 0.75, 0.4], rtol=1e-6)
    path = np.ones(3, np.int8)
    sticky_model().viterbi([0, 0, 1], out=path)
    assert path.tolist() == [0, 0, 0]


def test_bad_out():
    values = np.array([0, 0, 1])
    nowhere = np.lib.stride_tricks.as_strided(np.zeros(1, int), (3,), (0,))
    read_only = np.frombuffer(bytes(24), int)
    for out in (values, nowhere, read_only, [0] * 3, np.zeros(2, int), np.zeros(3, bool)):
        with pytest.raises(InvalidArgumentError):
            sticky_model().viterbi(values, out=out)
    assert values.tolist() == [0, 0, 1]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: libmarkov.Engine(threads=0), "threads is 0"),
        (lambda: libmarkov.Engine(threads=2**32 + 1), "at most"),
        (lambda: libmarkov.Engine(precision="half"), "float64, float32"),
        (lambda: libmarkov.Engine("cpu\0x"), "NUL"),
        (lambda: libmarkov.Chain(STICKY).step([1, 0], 2**64), "at most"),
        (lambda: libmarkov.Chain(STICKY).converge(max_steps=0), "max_steps is 0"),
        (lambda: libmarkov.fit([1, 2], 1, max_rounds=0), "max_rounds is 0"),
        (lambda: libmarkov.fit([1, 2], 1, seed=-1), "seed is -1"),
        (lambda: sticky_model()["means"], "means"),
        (lambda: sticky_model().sample(), "rows"),
        (lambda: sticky_model().sample(-1), "rows is -1"),
        (lambda: sticky_model().sample(lengths=[2, -1]), r"lengths\[1\]"),
        (lambda: sticky_model().save("a\0b"), "NUL"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(InvalidArgumentError, match=message):
        call()


def test_every_way_of_saving_keeps_every_bit(tmp_path):
    model = libmarkov.fit(nile(), 2, column_names=["débit"]).model
    model.save(tmp_path / "nile.json")
    for loaded in (
        libmarkov.Model.load(tmp_path / "nile.json"),
        libmarkov.Model.from_json(model.to_json()),
        pickle.loads(pickle.dumps(model)),
    ):
        assert loaded.column_names == ("débit",)
        np.testing.assert_equal(loaded.parameters, model.parameters)


def test_results_and_errors_pickle():
    model = sticky_model()
    score, decoding, fit, error = pickle.loads(
        pickle.dumps(
            [
                model.score([0, 0, 1]),
                model.viterbi([0, 0, 1]),
                libmarkov.fit([0, 2], 1),
                libmarkov.FileError("no such file"),
            ]
        )
    )
    assert score == score.scores[0] == pytest.approx(SCORE_OF_001)
    assert (decoding.impossible_steps.tolist(), decoding.report.chunks) == ([-1], 1)
    assert fit.model["means"].item() == 1
    assert isinstance(error, OSError) and str(error) == "no such file"
    with pytest.raises(TypeError, match="Chain cannot be pickled"):
        pickle.dumps(libmarkov.Chain(STICKY))


def test_sampling():
    model = standard_normal(2)
    sample = model.sample(lengths=[5000, 5000], seed=2**64 - 1, dtype=np.float32)
    assert (sample.values.shape, sample.values.dtype) == ((10_000, 2), np.float32)
    assert sample.values.std() == pytest.approx(1, abs=0.03)
    assert not np.array_equal(model.sample(3, seed=1).values, model.sample(3, seed=2).values)
    cycle = libmarkov.Model("likelihood", transitions=[[0, 1], [1, 0]], initial=[1, 0]).sample(3)
    assert (cycle.values.shape, cycle.states.tolist()) == ((3, 0), [0, 1, 0])


def test_fit_options():
    assert libmarkov.fit([5, 5], 1, variance_floor=0.01).model["covariances"].item() == 0.01
    assert libmarkov.fit([0, 1], 1, symbols=3).model["probabilities"].shape == (1, 3)
    fit = libmarkov.fit(nile(), 2, covariance="tied", initial="uniform", starts=3)
    assert (fit.starts, fit.free_parameters, fit.model.covariance) == (3, 5, "tied")
    assert fit.model["initial"].tolist() == [0.5, 0.5]
    smoothed = libmarkov.fit([0, 0, 0, 1], 1, symbols=2, priors={"probabilities": 2}).model
    np.testing.assert_allclose(smoothed["probabilities"], [[5 / 8, 3 / 8]])


def test_a_tolerance_of_zero_is_not_the_default():
    chain = libmarkov.Chain([[0.7, 0.3], [0.2, 0.8]])
    assert chain.converge(method="iteration").converged
    assert not chain.converge(method="iteration", tolerance=0, max_steps=50).converged


def test_the_manual_runs(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    page = (ROOT / "docs/python.md").read_text(encoding="utf-8")
    exec("\n".join(re.findall(r"^```python\n(.*?)^```", page, re.MULTILINE | re.DOTALL)), {})
    assert "begins in 1899" in capsys.readouterr().out
