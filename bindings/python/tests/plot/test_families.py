"""Each family's fitted curve against SciPy's, and its histogram against counts."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from support import STICKY

import libmarkov
from libmarkov import plot

pytestmark = pytest.mark.filterwarnings("error")
MEANS = [[0, 1], [2, 3]]
FULL = [[2, 1], [1, 4]]
MIXTURE = dict(weights=[[0.5, 0.5], [0.2, 0.8]], means=[MEANS, MEANS])


def mixed(first, second):
    return lambda x: 0.2 * stats.norm(1, first).pdf(x) + 0.8 * stats.norm(3, second).pdf(x)


def make(family, **parameters):
    return libmarkov.Model(family, transitions=STICKY, **parameters)


# The density of the last column in state 1.
WIDE = stats.norm(3, 2).pdf
FAMILIES = [
    ("gaussian", dict(means=MEANS, covariances=[np.eye(2), FULL]), WIDE),
    ("gaussian", dict(means=MEANS, covariance="tied", covariances=FULL), WIDE),
    ("gaussian", dict(means=MEANS, covariance="diag", covariances=[[1, 2], [3, 4]]), WIDE),
    ("gaussian", dict(means=MEANS, covariance="spherical", covariances=[1, 4]), WIDE),
    ("gaussian_mixture", dict(MIXTURE, covariances=[[np.eye(2), FULL]] * 2), mixed(1, 2)),
    (
        "gaussian_mixture",
        dict(MIXTURE, covariance="tied", covariances=[np.eye(2), FULL]),
        mixed(2, 2),
    ),
    (
        "gaussian_mixture",
        dict(MIXTURE, covariance="spherical", covariances=[[1, 2], [9, 4]]),
        mixed(3, 2),
    ),
    ("poisson", dict(rates=[[1, 2], [3, 400]]), stats.poisson(400).pmf),
    ("negative_binomial", dict(means=[1, 6], dispersions=[1, 2]), stats.nbinom(2, 0.25).pmf),
    (
        "student_t",
        dict(locations=[0, 3], scales=[1, 2], degrees_of_freedom=[5, 1]),
        stats.cauchy(3, 2).pdf,
    ),
    ("log_normal", dict(log_means=[1, 0], log_variances=[1, 0.25]), stats.lognorm(0.5).pdf),
    ("gamma", dict(shapes=[2, 0.5], scales=[1, 3]), stats.gamma(0.5, scale=3).pdf),
    (
        "zero_inflated_gamma",
        dict(shapes=[1, 2], scales=[1, 1], zero_probabilities=[0.5, 0.25]),
        lambda x: 0.75 * stats.gamma(2).pdf(x),
    ),
    ("exponential", dict(rates=[1, 4]), stats.expon(scale=0.25).pdf),
    (
        "exponential,von_mises",
        dict(rates_0=[1, 2], means_1=[0, 3], concentrations_1=[1, 2]),
        stats.vonmises(2, 3).pdf,
    ),
    (
        "regression",
        dict(intercepts=[0, 1], lag_coefficients=[0.1, 0.5], variances=[1, 4]),
        stats.norm(0, 2).pdf,
    ),
    (
        "categorical",
        dict(probabilities=[np.full(40, 1 / 40), np.arange(40) / 780]),
        lambda x: x / 780,
    ),
]


@pytest.mark.parametrize(("family", "parameters", "density"), FAMILIES)
def test_curves_are_the_states_densities(family, parameters, density):
    model = make(family, **parameters)
    values = model.sample(300, dtype=float).values
    values[7] = np.nan
    figure = plot.overview(model, values, [100, 200], column=model.columns - 1)
    ax = figure.axes[2]
    points, curve = ax.lines[1].get_data()
    assert len(points) > 10
    assert_allclose(curve, density(points), rtol=1e-8, atol=1e-300)
    heights, edges, _ = ax.patches[1].get_data()
    column = values[:, -1]
    weights = model.smooth(values, [100, 200]).probabilities[:, 1] * np.isfinite(column)
    if family == "zero_inflated_gamma":
        expected = weights @ (column > 0) / weights.sum()
    elif family in ("student_t", "log_normal"):
        expected = weights @ ((edges[0] <= column) & (column <= edges[-1])) / weights.sum()
        # The bars span at most 5 times the range between the outer deciles: 62 for this Cauchy.
        assert expected > 0.9 and edges[-1] - edges[0] < 62 * 1.25
    else:
        expected = 1
    assert heights @ np.diff(edges) == pytest.approx(expected, abs=0.004)


def test_a_histogram_weighs_values_by_their_probabilities():
    # Without memory, Bayes' rule gives each row's probabilities.
    model = libmarkov.Model("poisson", transitions=np.full((2, 2), 0.5), rates=[1, 3])
    counts = np.array([3, 5, 0, 2, 1])
    heights, edges, _ = plot.distributions(model, np.repeat(range(5), counts)).patches[0].get_data()
    first, second = stats.poisson([[1], [3]]).pmf(range(5))
    weights = counts * first / (first + second)
    assert_allclose(edges, np.arange(6) - 0.5)
    assert_allclose(heights, weights / weights.sum(), rtol=1e-6)


def test_an_outlier_does_not_squeeze_the_histogram_and_an_idle_state_has_none():
    model = make("gaussian", means=[0, -1000], covariances=[1, 1])
    ax = plot.distributions(model, [*np.linspace(-2, 2, 2000), 1e4])
    (histogram,) = ax.patches
    assert_allclose(histogram.get_data().values, 0.25, rtol=0.02)
    assert [line.get_linestyle() for line in ax.lines] == ["-", "--"]


def test_a_regression_shows_its_noise():
    model = libmarkov.Model(
        "regression",
        transitions=[[1]],
        intercepts=[1],
        coefficients=[2],
        lag_coefficients=[0.5],
        variances=[1],
    )
    # The noise is 9 - 1 - 2 - 2 and 3 - 1 - 0 - 5; each sequence's first row has none.
    rows = [[4, 0], [9, 1], [10, 7], [3, 0]]
    heights, edges, _ = plot.distributions(model, rows, [2, 2]).patches[0].get_data()
    assert_allclose([edges[0], edges[-1]], [-3, 4])
    assert_allclose((heights * np.diff(edges))[[0, -1]], 0.5)


@pytest.mark.parametrize(
    ("family", "parameters", "values", "seen"),
    [
        (
            "categorical",
            dict(probabilities=[[0.3, 0.7]], symbol_names="ab"),
            ["a", None, "b", "a", "a"],
            0.75,
        ),
        ("bernoulli", dict(probabilities=[0.7]), [0, 1, 1, 1, 0], 0.4),
        ("multinomial", dict(probabilities=[[0.3, 0.7]]), [[1, 2], [1, 6], [9, np.nan]], 0.2),
        (
            "poisson,categorical",
            dict(rates_0=[1], probabilities_1=[[0.3, 0.7]]),
            [[5, 0], [2, 1]],
            0.5,
        ),
    ],
)
def test_outcomes_have_bars_and_dots(family, parameters, values, seen):
    model = libmarkov.Model(family, transitions=[[1]], **parameters)
    ax = plot.overview(model, values, column=model.columns - 1).axes[2]
    assert_allclose([bar.get_height() for bar in ax.patches], [seen, 1 - seen])
    assert_allclose(ax.lines[0].get_ydata(), [0.3, 0.7])


def test_supplied_likelihoods_show_their_path():
    model, values = make("likelihood"), [[1, 0], [0, 1], [0, 1]]
    figure = plot.overview(model, values)
    assert len(figure.axes) == 4
    assert_allclose(figure.axes[0].lines[1].get_xydata(), [[1, 1], [2, 1]])
    with pytest.raises(libmarkov.UnsupportedError, match="no distribution"):
        plot.distributions(model, values)


def test_a_network_shows_its_path_but_no_distributions():
    network = libmarkov.Network(1, "dense:2", weights_0=[[-9, 9]])
    model = make("network", layers=network.layers, state_priors=[0.5, 0.5], **network.parameters)
    assert len(plot.overview(model, [-1, 1, 1]).axes) == 4
    with pytest.raises(libmarkov.UnsupportedError, match="a network model has no distribution"):
        plot.distributions(model, [-1, 1, 1])
