"""Mixtures, multinomials and regressions."""

import json
import math
import os
import unittest
from pathlib import Path

from harness import ToolTest

FIT = ["fit", "data.csv", "--states", 1, "--family"]


class Families(ToolTest):
    def test_a_mixture_of_far_clusters(self):
        self.write("x\n" + "9\n11\n" * 30 + "-1\n1\n" * 10)
        result = self.json(*FIT, "gaussian_mixture", "--components", 2, "--covariance", "tied")
        self.assertEqual(result["components"], 2)
        self.assert_close(result["parameters"]["weights"], [[0.25, 0.75]])
        self.assert_close(result["parameters"]["means"], [[[0], [10]]])
        self.assert_close(result["parameters"]["covariances"], [[[1]]])
        for kind in ("full", "diag", "spherical", "tied"):
            summary = self.succeeds(*FIT, "gaussian_mixture", "--covariance", kind).stdout
            self.assertRegex(summary, r"state 0 +component 1 +10\n")

    def test_a_multinomial_pools_its_counts(self):
        self.write("yes,no\n1,1\n0,2\n")
        result = self.json(*FIT, "multinomial")
        self.assert_close(result["parameters"]["probabilities"], [[0.25, 0.75]])
        self.assert_close(result["log_likelihood"], math.log(2 * 0.25 * 0.75**3))

    def test_lags_stop_at_each_sequence(self):
        # The pairs are (0, 2), (0, 0), (2, 3) and (2, 1).
        self.write("run,y\na,0\na,2\nb,0\nb,0\nc,2\nc,3\nd,2\nd,1\n")
        arguments = [*FIT, "regression", "--lags", 1, "--sequence", "run"]
        result = self.json(*arguments, "-o", "model.json")
        found = result["parameters"]
        self.assert_close([found["intercepts"], found["lag_coefficients"]], [[1], [[0.5]]])
        score = self.json("score", "model.json", "data.csv", "--sequence", "run")
        self.assert_close(score["log_likelihood"], -2 * (math.log(2 * math.pi) + 1))
        self.assertRegex(self.succeeds(*arguments).stdout, r"lag 1\n +state 0 +0.5\n")

    def test_coefficients_are_named_after_the_regressors(self):
        self.write("x,y\n0,2\n0,0\n2,3\n2,1\n")
        arguments = [*FIT, "regression", "--columns", "y,x", "--covariance", "tied"]
        self.assertRegex(self.succeeds(*arguments).stdout, r"coefficients\n +x\n +state 0 +0.5\n")

    def test_options_go_with_their_family(self):
        self.write("x\n1\n2\n6\n")
        self.fails([*FIT, "gaussian", "--lags", 1], "--lags", "regression", code=2)
        self.fails([*FIT, "regression", "--components", 2], "--components", code=2)
        self.fails([*FIT, "regression", "--lags", 3], "no rows to fit")


@unittest.skipUnless(os.environ.get("MARKOV_CASES"), "MARKOV_CASES is not set")
class HamiltonsGnp(ToolTest):
    """statsmodels 0.15.0 gives these: MarkovRegression(y[4:], 2, exog=the four lags of y).fit()."""

    LOG_LIKELIHOOD = -174.39112351710122
    STAY, ENTER = 0.3904473902364899, 0.3715893200853272
    PARAMETERS = {
        "initial": [ENTER / (1 - STAY + ENTER), (1 - STAY) / (1 - STAY + ENTER)],
        "transitions": [[STAY, 1 - STAY], [ENTER, 1 - ENTER]],
        "intercepts": [-0.6753758132491701, 1.129499100694651],
        "lag_coefficients": [
            [0.3212836861350622, 0.5082198232237914, -0.07901342299156384, -0.0248866678998921],
            [0.3200295139420429, -0.0882082194422566, -0.07065359482662878, -0.007345862058262301],
        ],
        "variances": [0.44067213532561245],
    }

    def data(self):
        return [Path(os.environ["MARKOV_CASES"]) / "hamilton_gnp/data.csv", "--columns", "growth"]

    def test_the_score_at_statsmodels_parameters(self):
        header = {"format": "libmarkov", "version": 1, "kind": "hmm"}
        model = {"family": "regression", "covariance": "tied", "parameters": self.PARAMETERS}
        result = self.json("score", self.write(json.dumps(header | model), "m.json"), *self.data())
        self.assert_close(result["log_likelihood"], self.LOG_LIKELIHOOD)

    def test_the_search_finds_statsmodels_optimum(self):
        options = ["--family", "regression", "--lags", 4, "--covariance", "tied", "--states", 2]
        for seed in range(3):
            result = self.json(
                "fit", *self.data(), *options, "--initial", "stationary", "--seed", seed
            )
            self.assert_close(result["log_likelihood"], self.LOG_LIKELIHOOD, 1e-5)
            for name, values in self.PARAMETERS.items():
                self.assert_close(result["parameters"][name], values, 2e-3)
