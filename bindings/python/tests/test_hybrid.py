"""Models whose emission is a network."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax
from support import STICKY, sticky_model

import libmarkov
from libmarkov import STOP, InvalidArgumentError, Network, fit_hybrid

STATES = np.arange(400) // 40 % 2
VALUES = np.random.default_rng(0).normal(2.0 * STATES - 1)
SOME_LABELS = np.where(np.arange(400) % 4 == 0, STATES, -1)


def hybrid_model():
    return libmarkov.Model(
        "network",
        layers="dense:2",
        transitions=STICKY,
        state_priors=[0.25, 0.75],
        **Network(1, "dense:2", weights_0=[[-1, 1]]).parameters,
    )


def test_a_model_scores_posteriors_over_priors():
    model = hybrid_model()
    posteriors = softmax(np.outer(VALUES, [-1, 1]), axis=1)
    supplied = libmarkov.Model("likelihood", transitions=STICKY)
    for copy in (model, pickle.loads(pickle.dumps(model))):
        assert (copy.family, copy.layers) == ("network", "dense:2")
        assert copy.score(VALUES) == pytest.approx(supplied.score(posteriors / [0.25, 0.75]))
    assert "dense:2" in model._repr_html_() and "state_priors" in model._repr_html_()
    network = model.network
    model.close()
    assert_allclose(network.predict(VALUES).outputs, posteriors)


def test_a_sample_has_states_alone():
    sample = hybrid_model().sample(50, seed=1)
    assert sample.values.shape == (50, 0)
    assert_array_equal(sample.states, sticky_model().sample(50, seed=1).states)


def test_other_families_have_no_network():
    assert sticky_model().layers is None
    with pytest.raises(libmarkov.MarkovError, match="categorical"):
        _ = sticky_model().network


def test_decoding_mends_the_networks_errors():
    result = fit_hybrid(Network(1, "dense:2"), VALUES, STATES, learning_rate=0.1)
    assert (result.batches, result.stopped, result.report.precision) == (40, False, "float64")
    alone = np.mean(result.model.network.predict(VALUES).classes != STATES)
    assert np.mean(result.model.viterbi(VALUES).path != STATES) < alone / 2 < 0.12


def test_the_window_and_the_fixed_chain():
    chain = dict(transitions=STICKY, initial=[0.125, 0.875])
    options = dict(chain, before=2, after=1, epochs=1)
    model = fit_hybrid(Network(4, "dense:2"), VALUES, STATES, [150, 250], **options).model
    assert_array_equal(model["window"], [2, 1])
    for name, values in chain.items():
        assert_array_equal(model[name], values)
    data = libmarkov.Data(VALUES, [150, 250], labels=STATES)
    assert fit_hybrid(Network(4, "dense:2"), data, **options).model.to_json() == model.to_json()
    with pytest.raises(InvalidArgumentError, match="give labels to the Data"):
        fit_hybrid(Network(4, "dense:2"), data, STATES, **options)


def test_gaps_and_allowed_states_are_as_in_a_data():
    values = np.where(np.arange(400) % 50 == 7, -99, VALUES)
    known = dict(labels=SOME_LABELS, missing=-99, allowed=np.eye(2)[STATES])

    def fitted(observations, **options):
        return fit_hybrid(Network(1, "dense:2"), observations, epochs=1, **options).model.to_json()

    assert fitted(values, **known) == fitted(libmarkov.Data(values, **known))
    for name in ("missing", "allowed"):
        assert fitted(values, **known) != fitted(values, **{**known, name: None})


@pytest.mark.parametrize(("rounds", "batches"), [(None, 4), (0, 1), (1, 2)])
def test_no_rounds_is_not_the_default(rounds, batches):
    options = dict(rounds=rounds, epochs=1, batch_size=400)
    assert fit_hybrid(Network(1, "dense:2"), VALUES, SOME_LABELS, **options).batches == batches


@pytest.mark.filterwarnings("error")
def test_on_batch_stops_or_cancels_the_whole_fit():
    arguments = Network(1, "dense:2"), VALUES, SOME_LABELS
    result = fit_hybrid(*arguments, on_batch=lambda batch: batch.batch == 1 and STOP)
    assert (result.stopped, result.batches, result.model.states) == (True, 2, 2)
    with pytest.raises(ZeroDivisionError):
        fit_hybrid(*arguments, on_batch=lambda _: 1 / 0, progress=lambda _: None)
