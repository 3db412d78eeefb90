"""What each view draws, against values worked out by hand or by SciPy."""

import io
import re

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib import dates, pyplot
from matplotlib.colors import to_hex
from numpy.testing import assert_allclose
from scipy import sparse, stats
from support import (
    LAND_OF_OZ,
    ROOT,
    STICKY,
    WEATHER,
    finish_python,
    standard_normal,
    start_python,
    sticky_model,
)

import libmarkov
from libmarkov import InvalidArgumentError, plot

pytestmark = pytest.mark.filterwarnings("error")
BLUE, ORANGE, GREEN = "#0072B2", "#E69F00", "#009E73"


def levels(**options):
    """Its states are so far apart that each value tells its own."""
    return libmarkov.Model(
        "gaussian", transitions=STICKY, means=[0, 100], covariances=[1, 1], **options
    )


def lines(ax, colour):
    return [line.get_xydata() for line in ax.lines if line.get_color() == colour]


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_the_palette_is_okabe_and_itos():
    rest = ["#D55E00", "#CC79A7", "#56B4E9", "#F0E442", "#000000"]
    assert list(map(plot.colour, range(8))) == [BLUE, ORANGE, GREEN, *rest]
    assert len(set(map(plot.colour, range(24)))) == 24


def test_the_series_has_its_states_colours_and_breaks_at_gaps_and_between_sequences():
    _, ax = pyplot.subplots()
    assert plot.series(levels(), [1, 99, -9, 101, 2], [4, 1], missing=-9, ax=ax) is ax
    assert_allclose(lines(ax, BLUE)[0], [[0, 1], [4, 2]])
    assert_allclose(lines(ax, ORANGE)[0], [[1, 99], [2, np.nan], [3, 101]])
    joined, divider = lines(ax, "#888888")
    assert_allclose(joined[:, 1], [1, 99, np.nan, 101, np.nan, 2])
    assert_allclose(divider[:, 0], 3.5)
    bands = [path.get_extents().intervalx for path in ax.collections[0].get_paths()]
    assert_allclose(bands, [[-0.5, 0.5], [0.5, 3.5], [3.5, 4.5]])


DAYS = pd.date_range("2020-03-01", periods=3, name="day")


@pytest.mark.parametrize(
    "index", [DAYS, DAYS.to_period("D"), DAYS.tz_localize("Asia/Tokyo"), pd.Index(DAYS.date)]
)
def test_dates_are_on_the_axis(index):
    ax = plot.series(levels(), pd.Series([0, 1, 2], index, name="flow"))
    assert [dates.num2date(x).strftime("%F %H") for x in lines(ax, BLUE)[0][:, 0]] == [
        f"2020-03-0{day} 00" for day in (1, 2, 3)
    ]
    assert isinstance(ax.xaxis.get_major_formatter(), dates.ConciseDateFormatter)
    assert (ax.get_ylabel(), legend(ax)) == ("flow", ["state 0", "state 1 (not visited)"])


def test_an_index_that_starts_again_gives_way_to_row_numbers():
    ax = plot.series(levels(), pd.Series([0.0] * 6, DAYS.append(DAYS)), [3, 3])
    assert (list(lines(ax, BLUE)[0][:, 0]), ax.get_xlabel()) == ([0, 1, 2, 3, 4, 5], "row")


def test_a_long_series_keeps_each_states_extremes():
    values = np.random.default_rng(1).normal(size=(1000, 200))
    values[617, 5], values[3, :199], values[4] = 104, np.nan, np.nan
    ax = plot.series(levels(), values.ravel())
    drawn = {to_hex(each.get_color()[0]).upper(): each.get_segments() for each in ax.collections}
    assert_allclose(drawn[ORANGE], [[[617 * 200 + 99.5, 104]] * 2])
    assert_allclose(lines(ax, ORANGE)[0], [[617 * 200 + 99.5, 104]])
    calm = np.delete(np.where(values > 50, np.nan, values), 4, axis=0)
    assert_allclose(np.array(drawn[BLUE])[..., 1].T, [np.nanmin(calm, 1), np.nanmax(calm, 1)])


def test_long_symbols_are_coloured_where_they_occur():
    ax = plot.series(sticky_model(symbol_names="ab"), "a" * 3000 + "b" * 2000)
    cells = ax.collections[0].get_array()
    assert (to_hex(cells[0, 599]).upper(), to_hex(cells[1, 600]).upper()) == (BLUE, ORANGE)
    assert_allclose(cells[..., 3], [np.arange(1000) < 600, np.arange(1000) >= 600])
    assert [label.get_text() for label in ax.get_yticklabels()] == ["a", "b"]


def test_probabilities_are_stacked():
    # A path is 3 times as likely for each symbol that it matches, and for each stay.
    paths = np.array(list(np.ndindex(2, 2, 2)))
    weights = 3.0 ** ((paths == [0, 0, 1]).sum(axis=1) + (np.diff(paths) == 0).sum(axis=1))
    ax = plot.probabilities(sticky_model(), [0, 0, 1])
    lower, upper = (band.get_paths()[0] for band in ax.collections)
    for row, share in enumerate(weights @ (paths == 0) / weights.sum()):
        below, above = (row, share - 1e-4), (row, share + 1e-4)
        assert lower.contains_point(below) and not lower.contains_point(above)
        assert upper.contains_point(above) and not upper.contains_point(below)


def test_many_states_make_a_heat_map_and_a_short_legend():
    model = libmarkov.Model(
        "gaussian",
        transitions=np.full((50, 50), 0.02),
        means=100 * np.arange(50),
        covariances=np.ones(50),
    )
    path = np.repeat([7, 49, 30, 1, 2, 3, 4, 5, 6], [1000] * 8 + [4])[4:]
    cells = plot.probabilities(model, 100 * path).collections[0].get_array()
    assert_allclose(cells, np.eye(50)[path].reshape(1000, 8, 50).mean(axis=1).T, atol=1e-6)
    ax = plot.series(model, 100 * path)
    assert legend(ax) == [f"state {state}" for state in (1, 2, 3, 4, 5, 7, 30, 49)]
    assert ax.get_legend().get_title().get_text() == "8 of 50 states"
    assert legend(plot.dwell_times(model, 100 * path, states=[6])) == ["state 6"]


def test_a_chains_matrix_is_written_out():
    ax = plot.transitions(libmarkov.Chain(LAND_OF_OZ, state_names=WEATHER))
    assert_allclose(ax.images[0].get_array(), LAND_OF_OZ)
    assert {text.get_position(): text.get_text() for text in ax.texts}[0, 1] == "0.500"
    assert tuple(label.get_text() for label in ax.get_xticklabels()) == WEATHER


def test_large_matrices_are_drawn_in_blocks():
    def ring(states):
        return sparse.csr_array((np.ones(states), np.roll(range(states), -1), range(states + 1)))

    for subject in (
        libmarkov.Chain(ring(200_000)),
        libmarkov.Chain(ring(400).toarray()),
        libmarkov.Model("likelihood", transitions=ring(600)),
    ):
        cells = plot.transitions(subject).images[0].get_array()
        assert_allclose(cells, np.eye(200) + np.roll(np.eye(200), 1, axis=1))


def test_transitions_that_vary():
    model = libmarkov.Model(
        "poisson", transitions=[STICKY, np.eye(2)], rates=[1, 9], engine=libmarkov.Engine("cpu")
    )
    assert_allclose(plot.transitions(model, matrix=1).images[0].get_array(), np.eye(2))
    ax = plot.series(model, [20, 0, 20], covariates=[0, 1, 1])
    assert (len(lines(ax, BLUE)), len(lines(ax, ORANGE)[0])) == (0, 3)
    assert len(plot.dwell_times(model, [20, 0, 20], covariates=[0, 1, 1]).lines) == 1


@pytest.mark.parametrize("transitions", [STICKY, sparse.csr_array(STICKY)])
def test_dwell_times_allow_for_stays_that_are_cut_short(transitions):
    # State 0 ends after 1, 2 and 4 steps, and is cut after 3 and 1. So 1 of the 4 stays that could
    # end after one step does, then 1 of 3, and then 1 of 1.
    path = np.repeat([0, 1, 0, 1, 0, 0, 1, 0], [1, 1, 2, 1, 3, 4, 1, 1])
    model = libmarkov.Model("gaussian", transitions=transitions, means=[0, 100], covariances=[1, 1])
    seen, fitted = lines(plot.dwell_times(model, 100 * path, [8, 6]), BLUE)
    assert_allclose(seen[:4], [[0, 1], [1, 0.75], [2, 0.5], [4, 0]])
    assert_allclose(fitted[:, 1], 0.75 ** fitted[:, 0])


def test_the_quantiles_of_a_standard_normal_are_its_sorted_values():
    points = lines(plot.qq(standard_normal(), [2, np.nan, -1, 0.5, 0]), BLUE)[0]
    expected = stats.norm.ppf([1 / 8, 3 / 8, 5 / 8, 7 / 8])
    assert_allclose(points.T, [expected, [-1, 0, 0.5, 2]], atol=1e-9)


def test_thinned_quantiles_keep_their_tails():
    values = stats.norm.ppf((np.arange(50_000) + 0.5) / 50_000)
    points = lines(plot.qq(standard_normal(), values[::-1]), BLUE)[0]
    assert len(points) <= 2000
    assert_allclose(points[:, 0], points[:, 1], atol=1e-8)
    assert_allclose(points[np.r_[:50, -50:0], 1], values[np.r_[:50, -50:0]])


def test_autocorrelation_pairs_no_gap_and_no_two_sequences():
    ax = plot.autocorrelation(standard_normal(), [1, 2, np.nan, -1, -3, 1], [4, 2])
    heights = [bar.get_height() for bar in ax.patches]
    assert_allclose(heights, np.array([2 - 3, -2, -1]) / 16, atol=1e-9)


def test_history_has_a_line_for_each_run():
    reports = [(0, np.nan), (1, -9), (1, -9), (2, -7), (0, np.nan), (3, -6), (4, -5)]
    first, second = lines(plot.history(libmarkov.Progress(0, *each) for each in reports), BLUE)
    assert_allclose([first, second], [[[1, -9], [2, -7]], [[3, -6], [4, -5]]])
    assert_allclose(lines(plot.history([-3, -2]), BLUE), [[[1, -3], [2, -2]]])


def test_names_are_not_markup():
    names = ["_low", r"$\nonsense$ \$"]
    frame = pd.DataFrame({"US$ to A$": [0.0, 1, 99]}, pd.Index([1, 2, 3], name="$t$"))
    figure, svg = plot.overview(levels(), frame, state_names=names), io.StringIO()
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        figure.savefig(svg, format="svg")
    texts = re.findall(r">([^<]*)</text>", svg.getvalue())
    assert [texts.count(name) for name in (*names, "US$ to A$", "$t$")] == [3, 3, 2, 1]


@pytest.mark.parametrize("values", [[3.0], [np.nan] * 3, [5.0] * 4])
def test_the_least_data_can_be_drawn(values):
    figure = plot.overview(levels(), values, [0, len(values), 0])
    figure.canvas.draw()
    assert figure.axes[0].get_xlim() == (-0.5, len(values) - 0.5)


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        ([], {}, "no observations"),
        ([0, 1], dict(column="flow"), "column is 'flow'"),
        ([0, 1], dict(column=1), "column is 1"),
        ([0, 1], dict(times=[1]), "times must be 2"),
        ([0, 1, 2], dict(times=[1, 3, 2]), "in order"),
        ([0, 1], dict(state_names=["a"]), "1 state_names for 2"),
        ([0, 1], dict(states=[2]), "a state is 2"),
        ([0, 1], dict(lengths=[3]), "lengths"),
        (libmarkov.Data([0, 1]), {}, "a Data cannot"),
    ],
)
def test_bad_arguments_are_refused(values, options, message):
    with pytest.raises(InvalidArgumentError, match=message):
        plot.series(levels(), values, **options)


def test_a_misspelt_option_is_refused():
    with pytest.raises(TypeError, match="colum'"):
        plot.series(levels(), [0], colum=0)


def test_matplotlib_is_needed_only_to_draw():
    code = """
import sys, libmarkov
assert "matplotlib" not in sys.modules
sys.modules["matplotlib"] = None
model = libmarkov.Model("poisson", transitions=[[1]], rates=[1])
assert "<table" in model._repr_html_()
calls = {"transitions": [model], "history": [[1]]}
for name in set(libmarkov.plot.__all__) - {"COLOURS", "Options", "colour"}:
    try:
        getattr(libmarkov.plot, name)(*calls.get(name, [model, [1, 2]]))
    except ImportError as error:
        print(error)
"""
    assert finish_python(start_python(code)).count("pip install matplotlib") == 9


def test_the_manuals_example(monkeypatch):
    page, names = (ROOT / "docs/plots.md").read_text(encoding="utf-8"), {}
    monkeypatch.chdir(ROOT)
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], names)
    assert len(names["figure"].axes) == 8
    assert lines(names["ax"], BLUE)[0][0, 0] == 1899
