"""What `fit` chooses when it is not told: the columns, the family and the states."""

import datetime
import itertools
import math
import random

from harness import LAMBDA, NILE, ToolTest

FIT = ["fit", "data.csv", "--states", 1]
DRAWS = random.Random(1)
NOISE = [round(DRAWS.gauss(0, 1), 4) for _ in range(60)]
DAYS = [datetime.datetime(2024, 1, 20) + datetime.timedelta(step) for step in range(84)]
WEEKDAYS = [day for day in DAYS if day.weekday() < 5]
SECONDS = [int(day.replace(tzinfo=datetime.timezone.utc).timestamp()) for day in WEEKDAYS]
DATE_FORMATS = [
    *("%Y-%m-%d", "%Y-%m-%dT09:30:00Z", "%Y-%m-%d 09:30:00.250+01:00", "%Y/%m/%d", "%Y%m%d"),
    *("%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%m/%d/%y 4:00 PM", "%Y%m%d0930"),
    *("%d %b %Y", "%d-%b-%y", "%B %d %Y", "%a %d %b %Y"),
]
DATES = [
    *(("when", [day.strftime(form) for day in WEEKDAYS]) for form in DATE_FORMATS),
    ("when", [f"{2000 + step // 4}Q{step % 4 + 1}" for step in range(60)]),
    ("when", [f"Q{step % 4 + 1} {2000 + step // 4}" for step in range(60)]),
    ("when", [f"{2000 + step // 12}-{step % 12 + 1:02}" for step in range(60)]),
    ("when", [f"{2000 + step // 12}{step % 12 + 1:02}" for step in range(60)]),
    ("when", [f"9:{step:02}" for step in range(60)]),
    ("when", list(range(1950, 2010))),
    ("when", SECONDS),
    ("when", [1000 * second for second in SECONDS]),
    ("when", [1_700_000_000 + step * step for step in range(60)]),
    ("Trade Date", [45000 + step * step for step in range(60)]),
]


def poisson(rate):
    arrivals = itertools.accumulate(DRAWS.expovariate(1) for _ in itertools.count())
    return next(count for count, time in enumerate(arrivals) if time > rate)


class SeriesTest(ToolTest):
    def table(self, *columns):
        """Writes columns that are each a name and its cells."""
        rows = zip(*([name, *cells] for name, cells in columns))
        return self.write("".join(",".join(map(str, row)) + "\n" for row in rows))

    def said(self, *options):
        return self.succeeds(*FIT, *options).stderr


class Columns(SeriesTest):
    def test_the_nile_needs_no_options(self):
        """Cobb (1978) finds one change, after 1898."""
        result = self.succeeds("fit", NILE, "-o", "nile.json")
        self.assertIn("gaussian model with 2 states", result.stdout)
        self.assertRegex(result.stderr, "column 'volume'; leaving out 'year' .dates")
        self.assertNotIn("--transform", result.stderr)
        states = [row[2] for row in self.csv("decode", "nile.json", NILE)[1:]]
        self.assertEqual(states, ["1"] * 28 + ["0"] * 72)

    def test_dates_are_left_out_and_their_order_is_checked(self):
        for name, cells in DATES:
            with self.subTest(cells[0]):
                self.table((name, cells), ("x", NOISE))
                messages = self.said()
                self.assertIn(f"column 'x'; leaving out '{name}' (dates", messages)
                self.assertNotIn("--reverse", messages)
                self.table((name, cells[::-1]), ("x", NOISE))
                self.assertRegex(self.said(), "descending.*--reverse")

    def test_other_columns_that_are_no_observations(self):
        for name, cells, reason in [
            ("", range(60), "an index"),
            ("", DRAWS.sample(range(900), 60), "an index"),
            ("k", [step % 20 for step in range(60)], "an index"),
            ("k", [step / 100 for step in range(60)], "an index"),
            ("user_id", DRAWS.sample(range(900), 60), "labels"),
            ("k", [7] * 60, "constant"),
            ("k", [""] * 60, "empty"),
            ("k", ["up", "down"] * 30, "text"),
        ]:
            with self.subTest(name=name, reason=reason):
                self.table((name, cells), ("x", NOISE))
                self.assertRegex(self.said(), f"column 'x'; leaving out .* .{reason}")

    def test_measurements_that_resemble_them_are_kept(self):
        growth = itertools.accumulate(DRAWS.randrange(10**6, 10**7) for _ in range(60))
        for name, cells in [
            ("time", [round(5 + value, 2) for value in NOISE]),
            ("population", [10**9 + total for total in growth]),
            ("height", [round(2000 + 9 * value) for value in NOISE]),
        ]:
            self.table((name, cells), ("x", NOISE))
            self.assertEqual(self.json(*FIT)["columns"], [name, "x"])

    def test_one_event_in_a_long_column_is_found(self):
        for usual in [0, ""]:
            events = [usual] * 20_000
            events[200:202] = [5, 3]
            self.table(("x", NOISE * 400), ("event", events))
            self.assertEqual(self.json(*FIT)["columns"], ["x", "event"])

    def test_a_stray_word_is_named(self):
        for cells in [[1, 5, 3] * 20, [7] * 60, NOISE]:
            for others in [[], [("y", NOISE)]]:
                self.table(("x", [*cells[:30], "oops", *cells[31:]]), *others)
                self.fails(FIT, "line 32, column 1", "'oops'")

    def test_numbers_with_units_are_not_symbols(self):
        self.table(("x", ["1 kg", "2 kg"] * 30))
        self.fails(FIT, "line 2", "'1 kg'")

    def test_the_close_stands_for_a_day_s_prices(self):
        names = ["Open", "High", "Low", "Close", "Adj Close", "Volume"]
        self.table(*((name, DRAWS.sample(NOISE, 60)) for name in names))
        self.assertEqual(self.json(*FIT)["columns"], ["Adj Close"])

    def test_a_series_along_one_line_is_refused(self):
        self.fails(["fit", self.write("1.5 2.5 3.5 2.25\n")], "line 1", "line of its own")

    def test_nothing_to_observe(self):
        self.table(DATES[0], ("note", [""] * 60))
        self.fails(FIT, "'when' (dates", "'note' (empty)", "--columns")

    def test_dates_and_labels_pass_through(self):
        self.write("date,code,x\n01/02/2024,A 07,1.50\n1 Mar 2024,b,2\n")
        self.succeeds(*FIT, "-o", "model.json")
        self.assertEqual(
            self.csv("decode", "model.json", "data.csv")[1:],
            [["01/02/2024", "A 07", "1.50", "0"], ["1 Mar 2024", "b", "2", "0"]],
        )


class Families(SeriesTest):
    def test_the_values_decide(self):
        for family, cells in [
            ("gaussian", NOISE),
            ("gaussian", [round(3 * value) for value in NOISE]),
            ("gaussian", [round(40 + value) for value in NOISE]),
            ("gaussian", [round(900 + 150 * value) for value in NOISE]),
            ("poisson", [poisson(rate) for rate in (13, 27) for _ in range(50)]),
            ("poisson", [poisson(1) for _ in range(200)]),
            ("negative_binomial", [int(DRAWS.expovariate(1 / 20)) for _ in range(200)]),
            ("categorical", [DRAWS.randint(1, 6) for _ in range(200)]),
            ("categorical", [DRAWS.randint(0, 1) for _ in range(200)]),
            ("categorical", DRAWS.choices(["wet", "dry"], k=60)),
        ]:
            with self.subTest(family=family, cells=cells[:5]):
                self.table(("step", range(len(cells))), ("x", cells))
                self.assertIn(f"the family is {family};", self.said())
                self.assertEqual(self.json(*FIT)["family"], family)

    def test_several_columns_of_zeros_and_ones(self):
        self.table(*((name, DRAWS.choices([0, 1], k=60)) for name in "xy"))
        self.assertEqual(self.json(*FIT)["family"], "bernoulli")

    def test_a_covariance_means_gaussian(self):
        self.table(("x", [poisson(9) for _ in range(60)]))
        self.assertEqual(self.json(*FIT, "--covariance", "diag")["family"], "gaussian")

    def test_a_genome_in_a_column(self):
        self.assertEqual(self.json("fit", LAMBDA, "--states", 1)["symbols"], list("ACGT"))


class States(SeriesTest):
    def tried(self, *options):
        return [one["states"] for one in self.json("fit", "data.csv", *options)["candidates"]]

    def test_the_range_suits_the_data(self):
        self.table(("x", NOISE))
        self.assertEqual(self.tried(), [1, 2, 3, 4])
        self.table(("x", NOISE[:5]))
        self.assertEqual(self.tried(), [1])
        self.table(("x", NOISE), ("known", [0, 1, 2] + [""] * 57))
        self.assertEqual(self.tried("--labels", "known"), [3, 4])


class Advice(SeriesTest):
    def test_prices(self):
        walk = list(itertools.accumulate(DRAWS.gauss(0, 0.01) for _ in range(500)))
        self.table(("x", [100 * math.exp(level) for level in walk]))
        self.assertIn("--transform log-return", self.said())
        self.assertNotIn("--transform", self.said("--transform", "log-return"))
        self.table(("x", [level - walk[9] for level in walk]))
        self.assertIn("--transform diff", self.said())
        self.table(("x", [level + value for level in (10, 90) for value in NOISE]))
        self.assertNotIn("--transform", self.said())

    def test_sequences(self):
        for labels in [["ann"] * 30 + ["bo"] * 30, [1] * 20 + [2] * 20 + [3] * 20]:
            self.table(("who", labels), ("x", NOISE))
            self.assertIn("--sequence 'who'", self.said())
            self.assertNotIn("--sequence", self.said("--sequence", "who"))

    def test_dates_that_may_be_ascending_get_no_warning(self):
        for dates in [["12/01/2024", "11/02/2024", "10/03/2024"], ["01/12/24", "02/11/24"]]:
            self.table(("date", dates), ("x", NOISE))
            self.assertNotIn("--reverse", self.said())

    def test_sequences_may_come_newest_first(self):
        self.table(("who", "aabbcc"), ("year", [2020, 2020, 2010, 2011, 2000, 2000]), ("x", NOISE))
        self.assertNotIn("--reverse", self.said("--sequence", "who"))

    def test_estimate_can_reverse_too(self):
        self.table(("year", [2003, 2002, 2001]), ("sky", ["wet", "wet", "dry"]))
        self.assertIn("--reverse", self.succeeds("estimate", "data.csv").stderr)
        self.assertEqual(self.json("estimate", "data.csv", "--reverse")["counts"], [[0, 1], [0, 1]])

    def test_reverse_gives_what_the_sorted_file_does(self):
        rows = 2500
        columns = [
            ("year", range(rows)),
            ("who", ["a"] * 900 + ["b"] * (rows - 900)),
            *((name, [round(DRAWS.gauss(0, 1), 3) for _ in range(rows)]) for name in "xy"),
        ]
        self.table(*columns)
        options = ["--sequence", "who"]
        self.succeeds(*FIT, *options, "--transform", "diff", "-o", "model.json")
        residuals = ["residuals", "model.json", "data.csv", *options]
        expected = self.csv(*residuals)
        self.assertIn("ascending", self.succeeds(*residuals, "--reverse").stderr)
        self.table(*((name, cells[::-1]) for name, cells in columns))
        self.assertEqual(self.csv(*residuals, "--reverse"), expected)
