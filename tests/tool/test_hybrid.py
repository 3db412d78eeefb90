"""A model whose emission is a network."""

import json
import math

from harness import ToolTest

# The log-odds of state 1 are the value plus half the one before, and the chain forgets at once.
MODEL = {
    "format": "libmarkov",
    "version": 1,
    "kind": "hmm",
    "family": "network",
    "layers": "dense:2",
    "parameters": {
        "transitions": [[0.5, 0.5], [0.5, 0.5]],
        "weights_0": [[0, 0.5], [0, 1]],
        "biases_0": [0, 0],
        "state_priors": [0.25, 0.75],
        "window": [1, 0],
    },
}
POSTERIORS = [1 / (1 + math.exp(-odds)) for odds in (1.5 + 0.75, -2 + 0.75, 3 - 1)]
SCALED = [[(1 - p) / 0.25, p / 0.75] for p in POSTERIORS]
FILES = ["model.json", "data.csv"]


class Hybrid(ToolTest):
    def setUp(self):
        super().setUp()
        self.write(json.dumps(MODEL), "model.json")
        self.write("x\n1.5\n-2\n3\n")

    def test_it_scores_filters_and_decodes(self):
        score = sum(math.log(sum(row) / 2) for row in SCALED)
        filtered = [[value / sum(row) for value in row] for row in SCALED]
        self.assert_close(self.json("score", *FILES)["log_likelihood"], score)
        self.assert_close(self.json("filter", *FILES)["probabilities"], filtered)
        self.assertEqual(self.json("decode", *FILES)["path"], [1, 0, 1])
        followed = self.succeeds("filter", *FILES, "--follow", "--json")
        self.assert_close(json.loads(followed.stdout.splitlines()[-1])["log_likelihood"], score)

    def test_what_needs_a_true_density_is_left_out_or_refused(self):
        self.assertIn("scaled likelihoods", self.succeeds("forecast", *FILES).stderr)
        self.assertEqual(self.csv("sample", "model.json", "--rows", 2)[0], ["step", "state"])
        self.fails(["residuals", *FILES], "scaled likelihoods")
        self.succeeds("report", *FILES, "-o", "page.html")
        page = (self.folder / "page.html").read_text(encoding="utf-8")
        self.assertIn("Scaled log-likelihood", page)
        self.assertNotIn("<dt>AIC", page)
