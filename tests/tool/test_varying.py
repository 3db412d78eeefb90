"""Transitions that vary in time."""

import math

from harness import ToolTest

# Six sequences of two steps whose states are plain to see. From the low state, one move in four is
# made where phase is 0, and one in two where it is 1.
MOVES = [(0, 0), (0, 0), (0, 0), (0, 1), (1, 0), (1, 1)]
TABLE = "id,count,phase\n" + "".join(
    f"{number},100,\n{number},{100 + 900 * moves},{phase}\n"
    for number, (phase, moves) in enumerate(MOVES)
)
DATA = ["data.csv", "--sequence", "id"]
FIT = ["fit", *DATA, "--states", 2, "--family", "poisson", "--covariates", "phase"]


class Varying(ToolTest):
    def setUp(self):
        super().setUp()
        self.write(TABLE)

    def test_a_logit_of_visible_states_is_a_logistic_regression(self):
        fit = self.json(*FIT, "-o", "model.json")
        self.assertEqual((fit["columns"], fit["covariates"]), (["count"], ["phase"]))
        self.assert_close(fit["parameters"]["transition_slopes"][0][0], [0, math.log(3)], 1e-3)
        score = self.json("score", "model.json", *DATA)
        self.assert_close(score["log_likelihood"], fit["log_likelihood"])
        self.assertRegex(self.succeeds(*FIT).stdout, r"phase +from 0 +0 +1\.09")

    def test_a_column_chooses_the_matrix(self):
        matrices = self.json(*FIT, "--matrices", 2)["parameters"]["transitions"]
        self.assert_close([matrix[0] for matrix in matrices], [[0.75, 0.25], [0.5, 0.5]])
        summary = self.succeeds(*FIT, "--matrices", 2).stdout
        self.assertRegex(summary, r"matrix 1 +from 0 +0\.500000")

    def test_bad_covariates_are_placed_in_the_file(self):
        self.fails([*FIT, "--matrices", 1], "line 11", "'phase'", "from 0 to 0")
        self.succeeds(*FIT, "-o", "model.json")
        self.write(TABLE + "5,100,\n")
        self.fails(["decode", "model.json", *DATA], "line 14", "'phase'", "NaN")
        both = ["--covariates", "phase,count"]
        self.fails(["score", "model.json", *DATA, *both], "takes 1 covariate", "names 2")

    def test_options_that_do_not_go_together(self):
        self.fails([*FIT[:-2], "--matrices", 2], "--matrices needs --covariates", code=2)
        self.fails([*FIT, "--initial", "stationary"], "stationary", "time-varying")
