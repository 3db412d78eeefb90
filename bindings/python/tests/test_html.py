"""The tables that notebooks show."""

from xml.etree import ElementTree

import numpy as np
import pytest
from scipy import sparse
from support import STICKY, nile, sticky_model

import libmarkov

MARKUP = '<b x="1">&amp;'


def tables(subject):
    """Each table's cells, by its caption."""
    page = ElementTree.fromstring(f"<p>{subject._repr_html_().replace('&nbsp;', '')}</p>")
    return {
        block[0].text: [[cell.text for cell in row] for row in block[1]]
        for block in page.findall(".//table/..")
    }


def test_a_model_has_a_table_for_each_parameter():
    shown = tables(sticky_model(symbol_names=[MARKUP, "b"], initial=[1e-7, 1 - 1e-7]))
    rows = [["0", "0.750", "0.250"], ["1", "0.250", "0.750"]]
    assert shown == {
        "initial": [[None, None], ["0", "1e-07"], ["1", ">0.99999"]],
        "transitions": [[None, "0", "1"], *rows],
        "probabilities": [[None, MARKUP, "b"], *rows],
    }


@pytest.mark.parametrize(
    ("family", "parameters", "caption", "expected"),
    [
        (
            "gaussian",
            dict(means=np.eye(2), covariance="tied", covariances=[[2, 1], [1, 3]]),
            "covariances",
            [[None, "a, a", "a, b", "b, a", "b, b"], ["all", "2", "1", "1", "3"]],
        ),
        (
            "gaussian_mixture",
            dict(
                weights=[[1], [1]],
                means=[[[1, 2]], [[3, 4]]],
                covariance="spherical",
                covariances=[[1], [1]],
            ),
            "means",
            [[None, "0, a", "0, b"], ["0", "1", "2"], ["1", "3", "4"]],
        ),
        (
            "regression",
            dict(intercepts=[0, 0], coefficients=[5, 6], covariance="tied", variances=[1]),
            "coefficients",
            [[None, "b"], ["0", "5"], ["1", "6"]],
        ),
        (
            "poisson,exponential",
            dict(rates_0=[1, 2], rates_1=[3, 4]),
            "rates_1 (b)",
            [[None, None], ["0", "3"], ["1", "4"]],
        ),
        (
            "poisson",
            dict(rates=np.ones((2, 2)), transition_slopes=[[[0, 2], [-1, 0]]], covariate_names="x"),
            "transition_slopes",
            [[None, "x, 0", "x, 1"], ["0", "0", "2"], ["1", "-1", "0"]],
        ),
    ],
)
def test_columns_are_named(family, parameters, caption, expected):
    model = libmarkov.Model(family, transitions=STICKY, column_names=["a", "b"], **parameters)
    assert tables(model)[caption] == expected


def test_a_fit_gives_its_figures_and_owns_up_to_not_converging():
    score = -50 * (np.log(2 * np.pi * nile().var()) + 1)
    figures = [f"{value:.2f}" for value in (score, 4 - 2 * score, 2 * np.log(100) - 2 * score)]
    assert tables(libmarkov.fit(nile(), range(1, 3)))[None][1] == ["1", *figures, "yes"]
    assert "NOT converged" in libmarkov.fit(nile(), 2, max_rounds=1)._repr_html_()


def test_a_chain_shows_its_names_and_its_damping():
    chain = libmarkov.Chain.from_edges([(MARKUP, "b"), ("b", "b")], damping=0.5)
    rows = [[MARKUP, "0.250", "0.750"], ["b", "0.250", "0.750"]]
    assert tables(chain) == {"transitions": [[None, MARKUP, "b"], *rows]}


def test_large_things_stay_small():
    states = 20_000
    ring = sparse.csr_array((np.ones(states), np.roll(range(states), -1), range(states + 1)))
    names = [f"{state}{'x' * 100}" for state in range(states)]
    model = libmarkov.Model("poisson", transitions=ring, rates=np.ones((states, 30)))
    for subject in (model, libmarkov.Chain(ring, state_names=names)):
        assert len(subject._repr_html_()) < 20_000
        rows = tables(subject)["transitions (the start of 20,000 by 20,000)"]
        assert np.array_equal(np.array(rows)[1:, 1:].astype(float), np.eye(10, k=1))
