"""markov report: the page's numbers and shapes, against enumeration and closed forms."""

import itertools
import math
import random
import re
from statistics import NormalDist, mean, stdev

from harness import NILE
from report_page import (
    STICKY,
    ReportTest,
    cells,
    column,
    figures,
    number,
    numbers,
    of_class,
    points,
    section,
    text,
)

BASE = 148  # Of a small chart.


class Figures(ReportTest):
    def test_against_every_path(self):
        values = [0.1, -0.4, 1.2, None, 2.5, 1.9, 2.2, 0.2]
        states = [NormalDist(0, 1), NormalDist(2, 0.5)]
        joint = {}
        for path in itertools.product((0, 1), repeat=len(values)):
            moves = math.prod(STICKY[a][b] for a, b in zip(path, path[1:]))
            seen = math.prod(states[s].pdf(x) for s, x in zip(path, values) if x is not None)
            joint[path] = moves * seen / 2
        total = sum(joint.values())
        page = self.report(
            self.model(means=[0, 2], covariances=[1, 0.25]),
            self.write(column("NA" if x is None else x for x in values)),
        )
        shown = figures(page)
        self.assert_close(shown["Log-likelihood"], math.log(total), 0.005)
        self.assert_close(shown["AIC"], 14 - 2 * math.log(total), 0.005)
        self.assert_close(shown["BIC"], 7 * math.log(7) - 2 * math.log(total), 0.005)
        self.assertEqual((shown["Free parameters"], shown["Missing values"]), (7, 1))
        runs = [(s, len(list(run))) for s, run in itertools.groupby(max(joint, key=joint.get))]
        for state, row in enumerate(cells(page.find(".//table[@id='occupancy']"))):
            share = sum(p * path.count(state) for path, p in joint.items()) / total / len(values)
            stays = [length for s, length in runs if s == state]
            expected = [sum(stays), len(stays), max(stays), mean(stays), (10, 5)[state]]
            self.assert_close(number(row[0]), 100 * share, 0.05)
            self.assert_close([number(cell) for cell in row[1:]], expected, 0.001)
        matrix = cells(of_class(page, "matrix")[0])
        self.assertEqual([[number(cell) for cell in row] for row in matrix], STICKY)

        steps = numbers(of_class(of_class(page, "lane")[1], "probability")[0])[2:]
        for row in range(len(values)):
            edges = itertools.accumulate(steps[::2])
            height = -sum(rise for x, rise in zip(edges, steps[1::2]) if x < (row + 0.5) * 916 / 8)
            expected = sum(p for path, p in joint.items() if path[row] == 1) / total
            self.assert_close(height, 36 * expected, 0.5)

    def test_residuals_of_one_state_are_standard_scores(self):
        scores = [math.sin(row / 3) * 2 + row / 50 for row in range(60)]
        page = self.report(
            self.model(transitions=[[1]], means=[5], covariances=[4]),
            self.write(column(5 + 2 * score for score in scores)),
        )
        centred = [score - mean(scores) for score in scores]
        lag_one = sum(a * b for a, b in zip(centred, centred[1:])) / sum(a * a for a in centred)
        words = text(section(page, "diagnostics"))
        self.assertIn(f"Mean {mean(scores):.2f}, sd {stdev(scores):.2f}.", words)
        self.assertIn(f"Lag 1: {lag_one:.3f}.", words)
        dots = numbers(of_class(page, "dots", "neutral")[0])
        across, up = dots[::3], dots[1::3]
        self.assert_linear(up, sorted(scores))
        self.assert_linear(across, [NormalDist().inv_cdf((i + 0.5) / 60) for i in range(60)])

    def assert_linear(self, pixels, values):
        slope = (pixels[-1] - pixels[0]) / (values[-1] - values[0])
        self.assert_close(pixels, [pixels[0] + slope * (x - values[0]) for x in values], 0.15)

    def assert_curve(self, figure, density):
        """The curve is the density, read against the chart's own axis."""
        ticks = [(float(t.get("x")), number(t.text)) for t in of_class(figure, "middle")]
        (left, low), (right, high) = ticks[0], ticks[-1]
        curve = points(of_class(figure, "fitted")[0])
        expected = [density(low + (high - low) * (x - left) / (right - left)) for x, _ in curve]
        heights = [BASE - y for _, y in curve]
        scale = sum(heights) / sum(expected)
        self.assertGreater(max(heights), 50)
        self.assert_close(heights, [scale * value for value in expected], 1)

    def test_curves_are_the_densities(self):
        draw = random.Random(1)
        rows = [f"{draw.gauss(3, 1):.3f},{draw.gammavariate(3, 2):.3f}" for _ in range(400)]
        data = self.write(column(rows, "a,b"))
        one, wide, near = NormalDist(3, 1).pdf, NormalDist(6, 3).pdf, NormalDist(4, 2).pdf
        gaussian = {"means": [[3, 6]], "covariances": [[[1, 0.5], [0.5, 9]]]}
        mixture = {
            "weights": [[0.25, 0.75]],
            "means": [[[3, 4], [3, 6]]],
            "covariances": [[[[1, 0], [0, 4]], [[1, 0], [0, 9]]]],
        }
        listed = {"means_0": [3], "variances_0": [1], "shapes_1": [3], "scales_1": [2]}
        for family, parameters, second in [
            ("gaussian", gaussian, wide),
            ("gaussian_mixture", mixture, lambda x: near(x) + 3 * wide(x)),
            ("gaussian,gamma", listed, lambda x: x * x * math.exp(-x / 2)),
        ]:
            with self.subTest(family):
                page = self.report(self.model(family, transitions=[[1]], **parameters), data)
                left, right = section(page, "distributions").iter("figure")
                self.assert_curve(left, one)
                self.assert_curve(right, second)

    def test_counts_share_a_scale_with_their_probabilities(self):
        counts = [0, 1, 1, 2, 2, 2, 3, 4]
        model = self.model("poisson", transitions=[[1]], rates=[2])
        figure = section(self.report(model, self.write(column(counts))), "distributions")
        bars = [BASE - y for y in numbers(of_class(figure, "bars")[0])[2::5]]
        dots = [BASE - y for y in numbers(of_class(figure, "fitted")[0])[1::3]]
        scale = bars[2] / (3 / 8)
        self.assert_close(bars, [scale * counts.count(k) / 8 for k in range(5)], 0.15)
        fitted = [scale * math.exp(-2) * 2**k / math.factorial(k) for k in range(6)]
        self.assert_close(dots[:6], fitted, 0.15)

    def test_a_regression_shows_its_errors(self):
        draw = random.Random(2)
        rows, last = [], 0
        for _ in range(500):
            x = draw.uniform(0, 9)
            last = 50 + 3 * x + last / 2 + draw.gauss(0, 2)
            rows.append(f"{last},{x}")
        terms = {"intercepts": [50], "coefficients": [[3]], "lag_coefficients": [[0.5]]}
        model = self.model("regression", transitions=[[1]], variances=[4], **terms)
        page = self.report(model, self.write(column(rows, "y,x")))
        self.assert_curve(section(page, "distributions"), NormalDist(0, 2).pdf)
        self.assertEqual(figures(page)["Rows observed"], 499)

    def test_sparse_and_varying_transitions(self):
        data = self.write("x,z\n0,0\n0,1\n0,1\n10,0\n10,1\n")

        def shown(*options, **parameters):
            page = self.report(self.two_levels(**parameters), data, "--columns", "x", *options)
            stays = [row[-1] for row in cells(page.find(".//table[@id='occupancy']"))]
            return [cells(table) for table in of_class(page, "matrix")], stays

        sparse = {"transition_starts": [0, 2, 3], "transition_targets": [0, 1, 1]}
        self.assertEqual(
            shown(transitions=[0.75, 0.25, 1], **sparse),
            ([[["0.750", "0.250"], ["0", "1"]]], ["4", "∞"]),
        )
        # State 0 is left with 0.5, 0.5 and 0.1; state 1 with 0.5.
        tables, stays = shown("--covariates", "z", transitions=[STICKY, [[0.5] * 2] * 2])
        self.assertEqual((len(tables), stays), (2, ["2.727", "2"]))
        slopes = [[[0, math.log(9)], [math.log(4), 0]]]
        tables, stays = shown("--covariates", "z", transition_slopes=slopes)
        self.assertEqual((tables[1], stays), ([["", "2.2"], ["1.39", ""]], ["2.727", "2"]))


class Inputs(ReportTest):
    def test_every_family_that_can_be_fitted(self):
        draw = random.Random(3)
        rows = []
        for row in range(120):
            high = row // 20 % 2
            size = draw.gammavariate(9, 1 + 4 * high)
            counts = f"{round(size)},{draw.randrange(9)},{int(draw.random() < 0.1 + 0.8 * high)}"
            rest = f"{size * (row % 5 > 0)},{draw.vonmisesvariate(3 * high, 4)},{'abc'[row % 3]}"
            rows.append(f"{size if row != 7 else 'NA'},{counts},{rest}")
        data = self.write(column(rows, "size,n,m,bit,rain,angle,word"))
        for family, columns, charts, *options in [
            *[("gaussian", "size,n", 4, "--covariance", c) for c in ("diag", "spherical", "tied")],
            ("gaussian_mixture", "size,n", 4, "--covariance", "tied"),
            ("regression", "size,m", 2, "--lags", "1", "--covariance", "tied"),
            ("multinomial", "n,m", 2),
            ("categorical", "word", 2),
            ("bernoulli", "bit", 2),
            ("negative_binomial", "n,m", 4),
            *[(name, "size", 2) for name in ("exponential", "gamma", "log_normal", "student_t")],
            ("zero_inflated_gamma,von_mises,categorical,bernoulli", "rain,angle,word,bit", 8),
        ]:
            with self.subTest(family):
                fit = self.json(
                    *("fit", data, "--family", family, "--columns", columns, *options),
                    *("--states", 2, "--starts", 1, "--max-rounds", 20, "-o", "m.json"),
                )
                page = self.report("m.json", data)
                self.assert_close(figures(page)["BIC"], fit["bic"], 0.006)
                for kind in ("bars", "fitted"):
                    self.assertEqual(len(of_class(section(page, "distributions"), kind)), charts)

    def test_one_row_and_a_state_never_visited(self):
        page = self.report(self.two_levels(), self.write("x\n0\n"))
        self.assertIn("never visits 1 state", text(page))
        self.assertIn("No values belong to it", text(page))
        self.assertEqual(len(of_class(section(page, "series"), "dots", "c0")), 1)

    def test_nothing_but_missing_values(self):
        page = self.report(self.two_levels(), self.write("x\nNA\nNA\n"), "--columns", "x")
        self.assertIn("too few distinct residuals", text(page))

    def test_an_outlier_does_not_flatten_the_series(self):
        values = [row % 3 - 1 for row in range(50)] + [1e9]
        series = section(self.report(self.two_levels(), self.write(column(values))), "series")
        self.assertIn("1 value of x beyond the axis, as far as 1,000,000,000", text(series))
        heights = numbers(of_class(series, "dots", "c0")[0])[1::3]
        self.assertGreater(max(heights) - min(heights), 150)

    def test_dates_and_sequences(self):
        model = self.model(means=[850, 1100], covariances=[15000, 15000])
        page = self.report(model, NILE, "--columns", "volume")
        self.assertIn("1871 to 1970", text(page.find(".//header")))
        tick = next(t for t in of_class(page, "time") if t.text == "1900")
        self.assert_close(tick.get("x"), 72 + 916 * 29.5 / 100, 0.06)
        data = self.write("id,x\na,0\nb,0\nb,0\nb,10\n")
        page = self.report(self.two_levels(), data, "--sequence", "id")
        self.assertEqual(numbers(of_class(page, "boundary")[0])[0], 72 + 916 / 4)
        self.assertEqual([name.text for name in of_class(page, "sequence")[:2]], ["a", "b"])
        self.assertEqual(cells(page.find(".//table[@id='occupancy']"))[0][1:3], ["3", "2"])

    def test_fasta(self):
        probabilities = [[0.4, 0.1, 0.1, 0.4], [0.1, 0.4, 0.4, 0.1]]
        header = {"symbol_names": list("ACGT")}
        model = self.model("categorical", header, probabilities=probabilities)
        page = self.report(model, self.write(">one\nATatATNAT\n>two\nGCGCGC\n", "two.fa"))
        self.assertEqual([name.text for name in of_class(page, "sequence")[:2]], ["one", "two"])
        self.assertEqual(figures(page)["Missing values"], 1)
        self.assertIn("A: 0.4, C: 0.1, G: 0.1, T: 0.4", text(page))

    def test_text_stays_text(self):
        name, symbol, sequence = "<b>a&amp;</b>", "<u>", "</svg><s>"
        header = {"column_names": [name], "symbol_names": [symbol, "y"]}
        model = self.model("categorical", header, probabilities=STICKY)
        rows = f"when,id,{name}\n<q>1,{sequence},{symbol}\n<q>2,b,y\n"
        page = self.report(model, self.write(rows, '<em>".csv'), "--sequence", "id")
        for words in (name, symbol, sequence, '<em>".csv'):
            self.assertIn(words, text(page))
        self.assertFalse({"b", "u", "s", "q", "em"} & {element.tag for element in page.iter()})

    def test_a_crowd_stays_small_and_says_what_it_lacks(self):
        page = self.report(*self.crowd(states=52, columns=8, rows=20_000))
        self.assertLess(len(self.html.encode()), 2_000_000)
        self.assertEqual(len(of_class(page, "lane")), 50)
        for phrase in ("2 of the 8 columns", "2 of the 52 states", "40 of the 52 states"):
            self.assertIn("Left out: " + phrase, text(page))

    def test_a_single_row_survives_binning(self):
        values = [row % 5 - 2 for row in range(91_600)]
        values[40_050] = 10
        series = section(self.report(self.two_levels(), self.write(column(values))), "series")
        (spike,) = of_class(series, "extremes", "c1")
        x, top, length = numbers(spike)
        self.assertGreater(length, 50)
        self.assertEqual(x, 72 + 400.5)
        ten = next(t for t in of_class(series, "end") if t.text == "10")
        self.assert_close(top, float(ten.get("y")) - 4, 0.5)
        for kind in ("decoded", "peak"):
            outline = of_class(of_class(series, "lane")[1], kind)[0].get("d")
            self.assertTrue(re.search(r"h400v-\d+h1v\d+$", outline), outline)

    def test_mistakes_write_nothing(self):
        model, data = self.model("poisson", rates=[0, 0]), self.write("x\n0\n1\n")
        self.fails(["report", model, data, "-o", "page.html"], "line 3")
        self.fails(["report", model, data], "--output", code=2)
        self.fails(["report", model, data, "-o", data], "replace the data", code=2)
        self.fails(["report", model, data, "-o", model], "replace the model", code=2)

    def test_json(self):
        model = self.model("poisson", transitions=[[1]], rates=[2])
        result = self.json("report", model, self.write("x\n0\n"), "-o", "page.html")
        self.assertTrue((self.folder / "page.html").exists())
        self.assert_close(result["log_likelihood"], -2)
