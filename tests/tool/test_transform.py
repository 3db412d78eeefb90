"""--transform. A one-state fit shows what was observed: its mean is the mean of the series."""

import math

from harness import ToolTest

FIT = ["fit", "data.csv", "--states", 1, "-o", "model.json"]
PRICES = "date,close\n2024-01-01,2\n2024-01-02,4\n2024-01-03,5\n2024-01-04,16\n"


class Transforms(ToolTest):
    def mean(self, *options):
        return self.json(*FIT, *options)["parameters"]["means"][0][0]

    def score(self, *arguments):
        return self.json("score", "model.json", *arguments)["log_likelihood"]

    def test_each_is_applied_and_remembered(self):
        self.write(PRICES)
        for name, mean in [
            ("diff", 14 / 3),
            ("log", math.log(640) / 4),
            ("log-return", math.log(2)),
        ]:
            fit = self.json(*FIT, "--transform", name)
            self.assertEqual((fit["columns"], fit["rows"]), ([f"{name}(close)"], 4))
            self.assert_close(fit["parameters"]["means"], [[mean]])
            self.assert_close(self.score("data.csv"), fit["log_likelihood"])
            self.assert_close(self.score("data.csv", "--transform", name), fit["log_likelihood"])
            rows = self.csv("decode", "model.json", "data.csv")
            self.assertEqual([",".join(row[:2]) for row in rows], PRICES.split())

    def test_a_change_spans_neither_a_gap_nor_two_sequences(self):
        self.write("who,x\na,1\na,2\na,\na,50\na,53\nb,900\nb,908\n")
        self.assert_close(self.mean("--transform", "diff", "--sequence", "who"), 4)
        rows = self.csv("residuals", "model.json", "data.csv", "--sequence", "who")[1:]
        self.assertEqual([index for index, row in enumerate(rows) if row[2]], [1, 4, 6])

    def test_a_small_return_keeps_its_digits(self):
        self.write(f"x\n{2**50}\n{2**50 + 1}\n{2**50 + 4}\n")
        self.assert_close(self.mean("--transform", "log-return") * 2**50, 2)

    def test_one_column_by_its_name(self):
        self.write("x,y\n1,5\n3,9\n9,1\n")
        fit = self.json(*FIT, "--columns", "diff(x),y", "--covariance", "diag")
        self.assert_close(fit["parameters"]["means"], [[4, 5]])
        self.assert_close(self.score("data.csv"), fit["log_likelihood"])

    def test_other_columns_stand_in_for_the_model_s(self):
        self.write(PRICES)
        expected = self.json(*FIT, "--transform", "diff")["log_likelihood"]
        for content, options in [
            ("p\n2\n4\n5\n16\n", ["--columns", "p"]),
            ("p\n2\n1\n11\n", ["--columns", "p", "--transform", "none"]),
            ("diff(close)\n2\n1\n11\n", []),
            ("2\n4\n5\n16\n", []),
        ]:
            with self.subTest(content):
                self.assert_close(self.score(self.write(content), *options), expected)

    def test_a_column_that_only_has_such_a_name(self):
        self.write("x,log(x)\n10,1\n1000,3\n")
        self.assert_close(self.mean("--columns", "log(x)"), 2)
        self.assert_close(self.score("data.csv"), -math.log(2 * math.pi) - 1)
        self.fails([*FIT, "--columns", "x", "--transform", "log"], "'log(x)' already")

    def test_refusals(self):
        self.write(PRICES.replace(",5", ",0"))
        for options in [["log"], ["log-return"], ["log", "--reverse"]]:
            self.fails([*FIT, "--transform", *options], "line 4, column 2", "'0' is not positive")
        self.succeeds(*FIT, "--transform", "diff")
        self.fails(["score", "model.json", "data.csv", "--transform", "log"], "'diff(close)'")
        self.fails([*FIT, "--transform", "diff", "--family", "categorical"], "symbols")
        self.fails([*FIT, "--transform", "sqrt"], "sqrt", code=2)
        self.write("x\n-1e308\n1e308\n")
        self.fails([*FIT, "--transform", "diff"], "line 3", "too far")
