"""The batched primitives beside SciPy's, and models with a family for each column."""

import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import integrate, special, stats

import libmarkov
from libmarkov import Distribution, InvalidArgumentError, Model


def column(*values):
    return np.array(values, float)[:, None]


SIZES = column(0.03, 0.5, 1, 2.5, 17, 400, 5000)
CASES = {
    "gaussian": (dict(means=3, variances=SIZES), stats.norm(3, np.sqrt(SIZES))),
    "student_t": (dict(locations=0, scales=2, degrees_of_freedom=SIZES), stats.t(SIZES, 0, 2)),
    "log_normal": (dict(log_means=0, log_variances=1 / SIZES), stats.lognorm(SIZES**-0.5)),
    "exponential": (dict(rates=SIZES), stats.expon(scale=1 / SIZES)),
    "gamma": (dict(shapes=SIZES, scales=3), stats.gamma(SIZES, scale=3)),
    "poisson": (dict(rates=SIZES), stats.poisson(SIZES)),
    "negative_binomial": (
        dict(means=30, dispersions=SIZES),
        stats.nbinom(SIZES, SIZES / (SIZES + 30)),
    ),
    "bernoulli": (dict(probabilities=column(0, 0.2, 1)), stats.bernoulli(column(0, 0.2, 1))),
    "uniform": (dict(lows=0, highs=SIZES), stats.uniform(0, SIZES)),
}
VALUES = np.concatenate(
    [[0], np.geomspace(1e-100, 1e100, 41), np.geomspace(0.01, 3e4, 200), np.arange(1, 9000, 7)]
)


@pytest.mark.parametrize("family", CASES)
def test_values_are_those_of_scipy_into_the_far_tails(family):
    parameters, peer = CASES[family]
    ours = Distribution(family, **parameters)
    values = np.concatenate([VALUES, -VALUES])
    logs = peer.logpmf(values) if hasattr(peer, "logpmf") else peer.logpdf(values)
    assert_allclose(ours.log_density(values), logs, rtol=1e-10, atol=1e-12)
    assert_allclose(ours.density(values), np.exp(logs), rtol=1e-9, atol=1e-290)
    assert_allclose(ours.cdf(values), peer.cdf(values), rtol=1e-9, atol=1e-250)
    assert_allclose(ours.survival(values), peer.sf(values), rtol=1e-9, atol=1e-250)


# SciPy's own distribution function is a Gaussian approximation from a concentration of 50.
@pytest.mark.parametrize("mean", [0, 2.5, -3.1])
@pytest.mark.parametrize("concentration", [0.01, 2, 60, 300])
def test_von_mises_tails_are_integrals_of_scipys_density(mean, concentration):
    ours = Distribution("von_mises", means=mean, concentrations=concentration)
    peer = stats.vonmises(concentration, mean)
    for angle in (-3, -1, 0.1, 2.4, 3.1):
        assert_allclose(ours.log_density(angle), peer.logpdf(angle), rtol=1e-12)
        for tail, ends in ((ours.cdf, (-np.pi, angle)), (ours.survival, (angle, np.pi))):
            right, _ = integrate.quad(peer.pdf, *ends, epsabs=0, epsrel=1e-11)
            assert_allclose(tail(angle), right, rtol=1e-10)


def test_draws_follow_their_parameters_and_seed():
    gamma = Distribution("gamma", shapes=[0.4, 9], scales=2)
    draws = gamma.sample((4000, 2), seed=3)
    for drawn, shape in zip(draws.T, (0.4, 9), strict=True):
        assert stats.kstest(drawn, stats.gamma(shape, scale=2).cdf).pvalue > 1e-4
    assert_array_equal(gamma.sample(seed=3), draws[0])
    assert Distribution("poisson", rates=3).sample(5).dtype == np.int64


def test_results_may_replace_the_values():
    values = np.array([1, np.nan, -1], np.float32)
    Distribution("exponential", rates=2).log_density(values, out=values)
    assert_allclose(values, [np.log(2) - 2, np.nan, -np.inf], rtol=1e-6)


def test_bad_arguments_are_named():
    with pytest.raises(InvalidArgumentError, match=r"rates\[1\] is -1"):
        Distribution("poisson", rates=[1, -1]).cdf(0)
    with pytest.raises(InvalidArgumentError, match="do not broadcast"):
        Distribution("poisson", rates=[1, 2]).cdf([0, 1, 2])


def test_a_frame_may_hold_numbers_and_named_symbols():
    model = Model(
        "gamma,categorical",
        transitions=[[1]],
        shapes_0=[2],
        scales_0=[3],
        probabilities_1=[[0.25, 0.75]],
        column_names=["time", "answer"],
        symbol_names=["no", "yes"],
    )
    frame = pd.DataFrame({"answer": ["yes", None, "no"], "time": [1.5, 4, np.nan]})
    right = stats.gamma(2, scale=3).logpdf([1.5, 4]).sum() + np.log(0.25 * 0.75)
    assert_allclose(model.score(frame), right, rtol=1e-12)
    assert_allclose(libmarkov.fit(frame, start=model).model["probabilities_1"], [[0.5, 0.5]])


def test_a_gamma_fit_is_scipys():
    values = stats.gamma(2.5, scale=3).rvs(500, random_state=1)
    shape, _, scale = stats.gamma.fit(values, floc=0)
    model = libmarkov.fit(values, 1, family="gamma").model
    assert_allclose([model["shapes"].item(), model["scales"].item()], [shape, scale], rtol=1e-8)


def test_standard_errors_are_those_of_the_fisher_information():
    rows = np.arange(400)
    values = np.column_stack(
        [stats.gamma(2.5).rvs(400, random_state=1), rows % 4 == 0, rows % 5 == 0]
    )
    model = libmarkov.fit(values, 1, family="gamma,bernoulli,categorical").model
    errors, shape = model.standard_errors(values), model["shapes_0"]
    information = 400 * (special.polygamma(1, shape) - 1 / shape)
    assert_allclose(errors["shapes_0"], information**-0.5, rtol=1e-3)
    assert_allclose(errors["probabilities_1"], np.sqrt(0.25 * 0.75 / 400), rtol=1e-3)
    assert_allclose(errors["probabilities_2"], np.sqrt(0.2 * 0.8 / 400), rtol=1e-3)


def test_counts_are_drawn_as_integers():
    model = Model("bernoulli,poisson", transitions=[[1]], probabilities_0=[1], rates_1=[0])
    values = model.sample(2).values
    assert values.dtype == np.int64
    assert values.tolist() == [[1, 0], [1, 0]]


@pytest.mark.skipif("MARKOV_CASES" not in os.environ, reason="MARKOV_CASES is not set")
def test_elk_has_the_score_of_movehmm_and_fits_beside_it():
    folder = Path(os.environ["MARKOV_CASES"]) / "elk"
    case = json.loads((folder / "expected.json").read_text(encoding="utf-8"))
    given = {name: np.array(value) for name, value in case["published"][0]["figures"].items()}
    right = case["reproduced"]["movehmm_model_at_published_parameters"]["log_likelihood"]
    frame = pd.read_csv(folder / "data.csv")
    water = (frame.dist_water - frame.dist_water.mean()) / frame.dist_water.std()
    data = libmarkov.Data(
        frame[["step", "angle"]],
        case["reproduced"]["sequence_lengths"],
        covariates=water.to_numpy(),
    )
    (base_12, slope_12), (base_21, slope_21) = given["beta_12"], given["beta_21"]
    model = Model(
        "zero_inflated_gamma,von_mises",
        normalise=True,
        initial=given["initial"],
        transitions=np.exp([[0, base_12], [base_21, 0]]),
        transition_slopes=[[[0, slope_12], [slope_21, 0]]],
        covariate_centres=[0],
        shapes_0=(given["step_mean"] / given["step_sd"]) ** 2,
        scales_0=given["step_sd"] ** 2 / given["step_mean"],
        zero_probabilities_0=given["zero_mass"],
        means_1=given["angle_mean"],
        concentrations_1=given["concentration"],
    )
    assert_allclose(model.score(data), right, rtol=1e-10)

    # The published fit counted five more observations, so its optimum is a little apart.
    result = libmarkov.fit(data, 2, family=model.family)
    assert right <= result.log_likelihood < right + 0.1
    for name in ("shapes_0", "scales_0", "means_1", "concentrations_1", "transition_slopes"):
        assert_allclose(result.model[name], model[name], atol=0.02)
