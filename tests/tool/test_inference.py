"""markov score, decode, filter and smooth, against the enumeration of every path."""

import itertools
import json
import math

from harness import ToolTest

TRAINING = [0.1, 1.2, -0.7, 0.5, -1.1, 4.2, 5.1, 3.3, 6.0, 4.4, 0.3, -0.2, 0.9, 5.5, 3.9] * 4
SERIES = [0.4, 2.2, None, 2.9, 4.5, 1.8]
COMMANDS = ["score", "decode", "filter", "smooth"]


def path_weights(parameters, series):
    """The joint density of the series with each path through a two-state Gaussian model."""
    weights = {}
    for path in itertools.product(range(2), repeat=len(series)):
        weight = parameters["initial"][path[0]]
        weight *= math.prod(parameters["transitions"][i][j] for i, j in zip(path, path[1:]))
        for state, x in zip(path, series):
            mean, variance = parameters["means"][state][0], parameters["covariances"][state][0][0]
            if x is not None:
                weight *= math.exp(-((x - mean) ** 2) / (2 * variance))
                weight /= math.sqrt(2 * math.pi * variance)
        weights[path] = weight
    return weights


def log_total(weights):
    return math.log(sum(weights.values()))


def marginal(weights, step):
    total = sum(weights.values())
    return [sum(w for path, w in weights.items() if path[step] == s) / total for s in range(2)]


class Gaussian(ToolTest):
    def setUp(self):
        super().setUp()
        self.write("\n".join(map(str, ["x", *TRAINING])), "training.csv")
        fit = self.json(
            "fit", "training.csv", "--states", 2, "--initial", "uniform", "-o", "model.json"
        )
        self.parameters = fit["parameters"]
        self.weights = path_weights(self.parameters, SERIES)
        cells = ["" if x is None else str(x) for x in SERIES]
        self.rows = [["id", "x"], *map(list, zip("aaaabb", cells))]
        self.write("".join(",".join(row) + "\n" for row in self.rows))
        self.inputs = ["model.json", "data.csv"]

    def test_score(self):
        expected = log_total(self.weights)
        self.assert_close(self.succeeds("score", *self.inputs).stdout, expected)
        for device in ["cpu", "reference"]:
            result = self.json("score", *self.inputs, "--device", device)
            self.assert_close(result["log_likelihood"], expected)
            self.assertEqual((result["backend"], result["precision"]), (device, "float64"))
        result = self.json("score", *self.inputs, "--device", "cpu", "--precision", "float32")
        self.assertEqual(result["precision"], "float32")
        self.assert_close(result["log_likelihood"], expected, 1e-5 * abs(expected))

    def test_sequences(self):
        result = self.json("score", *self.inputs, "--sequence", "id")
        scores = [log_total(path_weights(self.parameters, s)) for s in (SERIES[:4], SERIES[4:])]
        self.assertEqual(result["sequence_lengths"], [4, 2])
        self.assert_close(result["sequence_scores"], scores)
        self.assert_close(result["log_likelihood"], sum(scores))

    def test_sparse_transitions(self):
        weights = path_weights(self.parameters | {"transitions": [[0.75, 0.25], [0, 1]]}, SERIES)
        model = json.loads((self.folder / "model.json").read_text())
        model["parameters"] |= {
            "transitions": [0.75, 0.25, 1],
            "transition_starts": [0, 2, 3],
            "transition_targets": [0, 1, 1],
        }
        self.write(json.dumps(model), "model.json")
        self.assert_close(self.json("score", *self.inputs)["log_likelihood"], log_total(weights))
        best = max(weights, key=weights.get)
        self.assertEqual(self.json("decode", *self.inputs)["path"], list(best))
        model["parameters"]["transition_targets"] = [0, 1, 2]
        self.write(json.dumps(model), "model.json")
        self.fails(["score", *self.inputs], "model.json", "transition_targets[2] is 2")

    def test_decode(self):
        best = max(self.weights, key=self.weights.get)
        result = self.json("decode", *self.inputs)
        self.assertEqual(result["path"], list(best))
        self.assert_close(result["log_probability"], math.log(self.weights[best]))
        expected = [[*row, str(state)] for row, state in zip(self.rows, ["state", *best])]
        self.assertEqual(self.csv("decode", *self.inputs), expected)

    def test_filter_and_smooth(self):
        steps = range(len(SERIES))
        for command, expected in [
            (
                "filter",
                [marginal(path_weights(self.parameters, SERIES[: t + 1]), t) for t in steps],
            ),
            ("smooth", [marginal(self.weights, t) for t in steps]),
        ]:
            result = self.json(command, *self.inputs)
            self.assert_close(result["probabilities"], expected)
            self.assert_close(result["log_likelihood"], log_total(self.weights))
            rows = self.csv(command, *self.inputs)
            self.assertEqual([row[:2] for row in rows], self.rows)
            self.assertEqual(rows[0][2:], ["state_0", "state_1"])
            self.assert_close([row[2:] for row in rows[1:]], expected)

    def test_other_columns_pass_through(self):
        self.write('state,x\n"a,""b""\nc",0\n é ,5.00\n')
        self.assertEqual(
            self.csv("decode", *self.inputs),
            [["state", "x", "markov_state"], ['a,"b"\nc', "0", "0"], [" é ", "5.00", "1"]],
        )

    def test_columns_can_be_renamed(self):
        self.write("y,z\n0,1\n5,2\n")
        self.fails(["decode", *self.inputs], "no column is named 'x'")
        self.fails(["decode", *self.inputs, "--columns", "y,z"], "takes 1 column")
        self.assertEqual(self.json("decode", *self.inputs, "--columns", "y")["path"], [0, 1])

    def test_broken_models(self):
        self.write((self.folder / "model.json").read_text()[:100], "cut.json")
        for command, model in itertools.product(COMMANDS, ["cut.json", "absent.json", "data.csv"]):
            self.fails([command, model, "data.csv"], model)


class Discrete(ToolTest):
    def fit(self, content, family):
        self.succeeds("fit", self.write(content), "--states", 1, "--family", family, "-o", "m.json")

    def test_symbols_come_from_the_model(self):
        self.fit("sky\nwet\ndry\nwet\nwet\n", "categorical")
        result = self.json("score", "m.json", self.write("sky\nwet\nwet\n"))
        self.assert_close(result["log_likelihood"], 2 * math.log(0.75))
        self.write("sky\nwet\nfog\n")
        self.fails(["score", "m.json", "data.csv"], "line 3, column 1", "'fog'", "'dry', 'wet'")

    def test_an_impossible_row(self):
        self.fit("n\n0\n0\n0\n", "poisson")
        inputs = ["m.json", self.write("id,n\na,0\na,0\nb,0\nb,3\n"), "--sequence", "id"]
        result = self.json("score", *inputs)
        self.assertEqual(result["log_likelihood"], "-Infinity")
        self.assertEqual(result["sequence_scores"], [0, "-Infinity"])
        plain = self.succeeds("score", *inputs)
        self.assertEqual(plain.stdout, "-inf\n")
        self.assertIn("data.csv, line 5", plain.stderr)
        for command in COMMANDS[1:]:
            self.fails([command, *inputs], "data.csv, line 5", "sequence 1, step 1")
