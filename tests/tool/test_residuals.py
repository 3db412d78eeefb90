"""markov residuals, against its definition."""

import json
from statistics import NormalDist

from harness import ToolTest

STICKY = [[0.75, 0.25], [0.25, 0.75]]


class Residuals(ToolTest):
    def model(self, family, **parameters):
        header = {"format": "libmarkov", "version": 1, "kind": "hmm", "family": family}
        return self.write(json.dumps(header | {"parameters": parameters}), "model.json")

    def test_rows_gain_a_column_for_each_observed_one(self):
        model = self.model("poisson", transitions=[[1]], rates=[[0, 0]])
        data = self.write("day,a,b\nMon,0,NA\n")
        header, row = self.csv("residuals", model, data, "--columns", "b,a")
        self.assertEqual(header, ["day", "a", "b", "residual_b", "residual_a"])
        self.assertEqual(row[:4], ["Mon", "0", "NA", ""])
        self.assert_close(row[4], 0)
        self.fails(["residuals", model, self.write("a,b\n0,0\n0,1\n")], "probability zero")

    def test_kinds(self):
        """After a 0 the next is 0 with probability 9/16; before a 1 the last was with 7/16."""
        model = self.model("categorical", transitions=STICKY, probabilities=STICKY)
        data = self.write("x\n0\n1\n")
        for options, first in ([], 7 / 32), (["--kind", "forecast"], 1 / 4):
            result = self.json("residuals", model, data, *options)
            self.assertEqual(result["columns"], ["x"])
            expected = [[NormalDist().inv_cdf(level)] for level in (first, 25 / 32)]
            self.assert_close(result["residuals"], expected)
        self.fails(["residuals", model, data, "--kind", "raw"], "--kind", code=2)

    def test_supplied_likelihoods_have_none(self):
        model = self.model("likelihood", transitions=[[1]])
        self.fails(["residuals", model, self.write("x\n1\n")], "no pseudo-residuals")
