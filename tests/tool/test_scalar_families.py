"""Scalar families, and a family for each column."""

import json
import math
import os
import unittest
from pathlib import Path

from harness import ToolTest

FIT = ["fit", "data.csv", "--states", 1, "--family"]
CASES = Path(os.environ.get("MARKOV_CASES", ""))


class Families(ToolTest):
    def test_every_family_is_taken(self):
        self.write("x\n1\n1\n1\n1\n")
        for family in ("bernoulli", "negative_binomial", "exponential", "gamma", "log_normal"):
            self.assertEqual(self.json(*FIT, family)["family"], family)
        for family in ("zero_inflated_gamma", "student_t", "von_mises"):
            self.assertIn(f"Fitted a {family} model", self.succeeds(*FIT, family).stdout)

    def test_a_list_may_have_one_column_of_text(self):
        self.write("wait,answer\n1,no\n5,yes\n,yes\n6,yes\n2,\n6,no\n4,yes\n")
        family = "exponential,categorical"
        fit = self.json(*FIT, family, "-o", "model.json")
        self.assertEqual(fit["symbols"], ["no", "yes"])
        self.assert_close(fit["parameters"]["rates_0"], [1 / 4])
        right = 6 * (math.log(1 / 4) - 1) + 2 * math.log(1 / 3) + 4 * math.log(2 / 3)
        self.assert_close(self.json("score", "model.json", "data.csv")["log_likelihood"], right)
        summary = self.succeeds(*FIT, family).stdout
        self.assertRegex(summary, r"probabilities_1 \(answer\)\n +no +yes\n +state 0 +0\.3333")

    def test_several_categorical_columns_hold_numbers(self):
        self.write("a,b\n0,2\n1,0\n1,0\n1,1\n")
        summary = self.succeeds(*FIT, "categorical,categorical").stdout
        self.assertRegex(summary, r"state 0 +0\.50* +0\.250* +0\.250*\n")

    def test_mistakes_are_named(self):
        self.write("step,angle\n2,1\n0,2\n")
        self.fails([*FIT, "gamma,von_mises"], "line 3, column 1 ('step')", "zero_inflated_gamma")
        self.fails([*FIT, "gamma,cauchy"], "cauchy", code=2)
        self.fails([*FIT, "gamma,gamma,categorical"], "3 columns")


@unittest.skipUnless("MARKOV_CASES" in os.environ, "MARKOV_CASES is not set")
class PublishedModels(ToolTest):
    def score(self, data, family, parameters, **names):
        model = {"format": "libmarkov", "version": 1, "kind": "hmm", "family": family}
        self.write(json.dumps(model | names | {"parameters": parameters}), "model.json")
        return self.json("score", "model.json", data, "--sequence", "sequence")["log_likelihood"]

    def test_speed_has_the_score_of_depmixs4(self):
        case = json.loads((CASES / "speed/expected.json").read_text(encoding="utf-8"))
        given = case["reproduced"]["mixed_gaussian_plus_categorical_at_fixed_parameters"]
        parameters = {
            "initial": given["initial"],
            "transitions": given["transition"],
            "means_0": given["rt_mean"],
            "variances_0": [deviation**2 for deviation in given["rt_sd"]],
            "probabilities_1": [[share, 1 - share] for share in given["p_cor"]],
        }
        names = {"column_names": ["rt", "corr"], "symbol_names": ["cor", "inc"]}
        score = self.score(CASES / "speed/data.csv", "gaussian,categorical", parameters, **names)
        self.assert_close(score, -296.115107102, 1e-9)
