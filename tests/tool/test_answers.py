"""A range of states, standard errors, and several paths."""

import math
import statistics

from harness import NILE, ToolTest

FIT = ["fit", NILE, "--columns", "volume", "--starts", 10]
VOLUMES = [float(line.split(",")[1]) for line in NILE.read_text(encoding="utf-8").split()[1:]]
VARIANCE = statistics.pvariance(VOLUMES)


class ChoiceAndErrors(ToolTest):
    def test_a_range_keeps_the_lowest_bic(self):
        fit = self.json(*FIT, "--states", "1..3", "-o", "model.json")
        self.assertEqual([candidate["states"] for candidate in fit["candidates"]], [1, 2, 3])
        one_state = 2 * math.log(100) + 100 * (math.log(2 * math.pi * VARIANCE) + 1)
        self.assert_close(fit["candidates"][0]["bic"], one_state, 1e-6)
        self.assertEqual((fit["states"], fit["bic"]), (2, fit["candidates"][1]["bic"]))
        saved = self.json("score", "model.json", NILE)
        self.assert_close(saved["log_likelihood"], fit["log_likelihood"])
        summary = self.succeeds(*FIT, "--states", "1..2").stdout
        self.assertRegex(summary, r"(?m)^2 .* chosen$")
        self.assertIn("more may be better", summary)

    def test_bad_ranges(self):
        for states in ("3..2", "0..2", "2..", "..3", "2...4", "2-4"):
            self.fails([*FIT, "--states", states], "--states", code=2)

    def test_errors_of_one_gaussian(self):
        errors = self.json(*FIT, "--states", 1, "--standard-errors")["standard_errors"]
        self.assert_close(errors["means"], [[math.sqrt(VARIANCE) / 10]], 0.01)
        self.assert_close(errors["covariances"], [[[VARIANCE * math.sqrt(2) / 10]]], 2)

    def test_a_boundary_is_named(self):
        summary = self.succeeds(*FIT, "--states", 2, "--standard-errors").stdout
        self.assertRegex(summary, r"standard errors of initial\n.*\n +boundary +boundary\n")
        self.assertIn("on a boundary", summary)

    def test_a_model_too_large_for_errors_keeps_its_fit(self):
        data = self.write("word\n" + "".join(f"w{number}\n" for number in range(250)))
        options = ["--family", "categorical", "--columns", "word", "--standard-errors"]
        fit = self.json("fit", data, "--states", 1, *options)
        self.assertIsNone(fit["standard_errors"])
        self.assertIn("249 free parameters", " ".join(fit["notices"]))


class SeveralPaths(ToolTest):
    def setUp(self):
        super().setUp()
        model = """{"format": "libmarkov", "version": 1, "kind": "hmm", "family": "likelihood",
            "parameters": {"initial": [0.5, 0.5], "transitions": [[1, 0], [0, 1]]}}"""
        data = self.write("run,a,b\nx,1,3\nx,1,1\ny,1,0\n")
        self.decode = ["decode", self.write(model, "model.json"), data, "--sequence", "run"]

    def test_best_paths_stop_where_they_run_out(self):
        best = self.json(*self.decode, "--best", 5)
        self.assertEqual(best["paths"], [[1, 1, 0], [0, 0, -1]])
        self.assert_close(best["log_probabilities"][0], [math.log(1.5), math.log(0.5)])
        self.assertEqual(best["log_probabilities"][1][1], "-Infinity")
        added = [row[3:] for row in self.csv(*self.decode, "--best", 5)]
        self.assertEqual(added, [["path_0", "path_1"], ["1", "0"], ["1", "0"], ["0", ""]])

    def test_samples_follow_the_posterior(self):
        paths = self.json(*self.decode, "--samples", 4000, "--seed", 1)["paths"]
        self.assertEqual(paths.count([1, 1, 0]) + paths.count([0, 0, 0]), 4000)
        self.assert_close(paths.count([1, 1, 0]) / 4000, 0.75, 0.035)
        self.assertNotEqual(self.json(*self.decode, "--samples", 4000)["paths"], paths)

    def test_options_that_do_not_combine(self):
        self.fails([*self.decode, "--best", 2, "--samples", 2], "--best", "--samples", code=2)
        self.fails([*self.decode, "--seed", 2], "--samples", code=2)
