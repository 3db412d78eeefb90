"""The replacement for markovgpu's MarkovEngine."""

import inspect
import itertools
import re

import numpy as np
import pytest
from support import ROOT

import libmarkov
from libmarkov import MarkovEngine

P = np.array([[0.2, 0.8], [0.3, 0.7]])
LIKELIHOODS = np.array([[0.9, 0.1], [0.6, 0.5], [0.8, 0.1], [0.1, 0.7], [0.3, 0.9]])


def all_paths(transitions, likelihoods):
    """Every path with its joint probability, from a uniform first state."""
    steps, states = likelihoods.shape
    paths = np.array(list(itertools.product(range(states), repeat=steps)))
    weights = likelihoods[np.arange(steps), paths].prod(axis=1) / states
    return paths, weights * transitions[paths[:, :-1], paths[:, 1:]].prod(axis=1)


def test_signatures():
    def arguments(name):
        parameters = inspect.signature(getattr(MarkovEngine(), name)).parameters.values()
        return ", ".join(str(each.replace(annotation=each.empty)) for each in parameters)

    assert arguments("step") == "P, v"
    assert arguments("converge") == "P, start_v, tolerance=1e-05, max_steps=1000"
    assert arguments("hmm_filter") == "transition_matrix, observation_probs"
    assert arguments("decode_regime") == "transition_matrix, observation_probs"
    assert arguments("fit") == "observations, n_states, n_iters=10, tolerance=0.0001"


def test_the_examples_of_its_page(monkeypatch):
    monkeypatch.chdir(ROOT)
    page, found = (ROOT / "docs/markovgpu.md").read_text(encoding="utf-8"), {}
    exec("".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), found)
    paths, weights = all_paths(found["transitions"], found["likelihoods"])
    assert found["path"].tolist() == paths[weights.argmax()].tolist() == [0, 0, 1, 1]
    np.testing.assert_allclose([found["limit"], found["later"]], [[2 / 3, 1 / 3], [0.83, 0.17]])
    assert found["change"] == 1899


def test_use_gpu(monkeypatch):
    monkeypatch.delenv("MARKOV_DEVICE", raising=False)
    engine = MarkovEngine()
    usable = [each for each in libmarkov.devices() if each.kind != "cpu" and each.has_float64]
    assert engine.use_gpu is bool(usable)
    engine.use_gpu = False
    assert engine.use_gpu is False
    np.testing.assert_allclose(engine.step(P, [1, 0]), P[0])


def test_step_takes_a_large_float32_matrix():
    random = np.random.default_rng(0)
    matrix, vector = random.random((300, 300), np.float32), random.random(300, np.float32)
    matrix /= matrix.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(MarkovEngine().step(matrix, vector), vector @ matrix, rtol=1e-5)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("options", [{}, {"max_steps": 0}, {"tolerance": 0}])
@pytest.mark.parametrize("flip", [1, 1e-6])
def test_converge_on_periodic_and_slow_chains(flip, options):
    result = MarkovEngine().converge([[1 - flip, flip], [flip, 1 - flip]], [1, 0], **options)
    np.testing.assert_allclose(result, [0.5, 0.5])


def test_converge_warns():
    states = 4500  # Too many to eliminate, given that none of the transitions is 0.
    ring = np.full((states, states), 1e-6, np.float32)
    ring[np.arange(states), np.arange(states) - 1] = np.random.default_rng(0).uniform(
        0.1, 1, states
    )
    ring /= ring.sum(axis=1, keepdims=True)
    with pytest.warns(libmarkov.ConvergenceWarning, match="did not converge"):
        result = MarkovEngine().converge(ring, np.eye(1, states)[0], max_steps=3)
    assert result.sum() == pytest.approx(1)


def test_filter_and_decode():
    filtered = MarkovEngine().hmm_filter(np.asfortranarray(P), LIKELIHOODS)
    for step, row in enumerate(filtered):
        paths, weights = all_paths(P, LIKELIHOODS[: step + 1])
        np.testing.assert_allclose(row, np.bincount(paths[:, -1], weights) / weights.sum())
    assert MarkovEngine().decode_regime(P, LIKELIHOODS).tolist() == paths[weights.argmax()].tolist()


def test_fit_takes_baum_welch_rounds_from_a_uniform_first_state():
    engine = MarkovEngine()
    expected = engine.fit(LIKELIHOODS, 2, n_iters=0)
    assert 0 < np.abs(expected - 0.5).max() < 0.01
    for rounds in (1, 2, 3):
        paths, weights = all_paths(expected, LIKELIHOODS)
        counts = np.zeros((2, 2))
        np.add.at(counts, (paths[:, :-1], paths[:, 1:]), weights[:, None])
        expected = counts / counts.sum(axis=1, keepdims=True)
        np.testing.assert_allclose(engine.fit(LIKELIHOODS, 2, rounds, tolerance=0), expected)


def test_fit_refuses_the_wrong_number_of_states():
    with pytest.raises(ValueError, match="each of the 3 states"):
        MarkovEngine().fit(LIKELIHOODS, 3)
