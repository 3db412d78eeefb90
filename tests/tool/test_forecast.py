"""markov forecast and markov sample."""

import statistics

import models
from harness import ToolTest


def ahead(series, steps):
    return models.filtered([*series, *[None] * steps])[len(series) :]


class Forecast(ToolTest):
    def test_states_means_and_intervals_of_each_sequence(self):
        self.write(models.gaussian(), "m.json")
        self.write("id,x\na,0.3\na,4.5\nb,-1\n")
        command = ["forecast", "m.json", "data.csv", "--sequence", "id", "--steps", 3]
        header, *rows = self.csv(*command, "--confidence", 0.9)
        self.assertEqual(
            header, ["sequence", "step", "state_0", "state_1", "mean_x", "lower_x", "upper_x"]
        )
        self.assertEqual([row[:2] for row in rows], [[id, step] for id in "ab" for step in "123"])
        expected = [ahead([0.3, 4.5], 3), ahead([-1], 3)]
        for row, states in zip(rows, expected[0] + expected[1]):
            self.assert_close(row[2:5], [*states, 4 * states[1]])
            for end, level in zip(row[5:], [0.05, 0.95]):
                below = sum(p * normal.cdf(float(end)) for p, normal in zip(states, models.NORMALS))
                self.assert_close(below, level)
        result = self.json(*command, "--confidence", 0.9)
        self.assert_close(result["probabilities"], expected)
        for key, cell in zip(["means", "lower", "upper"], rows[5][4:]):
            self.assertEqual(result[key][1][2], [float(cell)])

    def test_symbols_have_probabilities(self):
        self.write(models.categorical(), "m.json")
        header, row = self.csv("forecast", "m.json", self.write("base\nG\nC\n"))
        self.assertEqual(header[3:], [f"probability_{base}" for base in "ACGT"])
        [states] = ahead("GC", 1)
        bases = [sum(p * row[base] for p, row in zip(states, models.BASES)) for base in "ACGT"]
        self.assert_close(row, [1, *states, *bases])

    def test_what_is_not_exact_is_left_out(self):
        lines = {"intercepts": [1, 1], "lag_coefficients": [[0.5], [0.5]], "variances": [1, 1]}
        self.write(models.model("regression", lines, column_names=["y"]), "m.json")
        command = ["forecast", "m.json", self.write("y\n3.5\n8\n"), "--steps", 2]
        self.assertIn("intervals are left out", self.succeeds(*command).stderr)
        result = self.json(*command)
        self.assert_close(result["means"], [[[5], [3.5]]])
        self.assertNotIn("lower", result)


class Sample(ToolTest):
    def test_draws_follow_the_model(self):
        command = ["sample", self.write(models.gaussian(), "m.json"), "--rows", 20000]
        header, *rows = self.csv(*command)
        self.assertEqual(header, ["step", "state", "x"])
        for state, normal in enumerate(models.NORMALS):
            values = [float(row[2]) for row in rows if row[1] == str(state)]
            self.assert_close(len(values) / len(rows), [0.6, 0.4][state], 0.03)
            self.assert_close(statistics.fmean(values), normal.mean, 0.1)
            self.assert_close(statistics.pstdev(values), normal.stdev, 0.1)
        result = self.json(*command)
        self.assertEqual(result["path"], [int(row[1]) for row in rows])
        self.assertEqual(result["values"], [[float(row[2])] for row in rows])
        self.assertNotEqual(self.json(*command, "--seed", 1)["path"], result["path"])

    def test_symbols_in_sequences_can_be_scored(self):
        self.write(models.categorical(), "m.json")
        self.succeeds("sample", "m.json", "--rows", 50, "--sequences", 3, "-o", "drawn.csv")
        result = self.json("score", "m.json", "drawn.csv", "--sequence", "sequence")
        self.assertEqual(result["sequence_lengths"], [50] * 3)

    def test_regressors_come_from_data(self):
        lines = {"intercepts": [1, 1], "coefficients": [[2], [2]], "variances": [1e-12, 1e-12]}
        self.write(models.model("regression", lines, column_names=["y", "x"]), "m.json")
        self.fails(["sample", "m.json"], "DATA", "regressors")
        result = self.json("sample", "m.json", self.write("y,x\n0,3\n0,-7\n0,0.5\n"))
        self.assert_close(result["values"], [[7, 3], [-13, -7], [2, 0.5]], 1e-4)

    def test_trials(self):
        shares = {"probabilities": [[0.5, 0.5], [0.1, 0.9]]}
        self.write(models.model("multinomial", shares, column_names=["a", "b"]), "m.json")
        self.fails(["sample", "m.json"], "--trials")
        rows = self.csv("sample", "m.json", "--rows", 3, "--trials", 9)[1:]
        self.assertEqual([int(row[2]) + int(row[3]) for row in rows], [9] * 3)
        values = self.json("sample", "m.json", self.write("a,b\n1,4\n30,2\n"))["values"]
        self.assertEqual([sum(row) for row in values], [5, 32])
