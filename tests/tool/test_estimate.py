"""markov estimate."""

import math

from harness import ToolTest

DAYS = "sky\ndry\ndry\nwet\ndry\nwet\nwet\ndry\nsnow\n"
MATRIX = [[1 / 4, 1 / 4, 1 / 2], [0, 1, 0], [2 / 3, 0, 1 / 3]]
Z = 1.959963984540054


class Estimate(ToolTest):
    def test_counts_and_intervals(self):
        result = self.json("estimate", self.write(DAYS))
        self.assertEqual(result["states"], ["dry", "snow", "wet"])
        self.assertEqual(result["counts"], [[1, 1, 2], [0, 0, 0], [2, 0, 1]])
        self.assertEqual((result["departures"], result["never_left"]), ([4, 0, 3], ["snow"]))
        self.assert_close(result["transitions"], MATRIX)
        self.assert_close(result["log_likelihood"], math.log(1 / 64 * 4 / 27))
        self.assert_close([result["lower"][1], result["upper"][1]], [[0] * 3, [1] * 3])
        rows = self.csv("estimate", "data.csv", "--intervals")
        self.assertEqual(rows[0], ["from", "to", "count", "probability", "lower", "upper"])
        self.assertEqual(rows[8][:5], ["wet", "snow", "0", "0", "0"])
        self.assert_close(rows[8][5], Z**2 / (3 + Z**2))
        one_sigma = self.json("estimate", "data.csv", "--confidence", math.erf(0.5**0.5))
        self.assert_close(one_sigma["upper"][2][1], 1 / 4)

    def test_a_state_never_left_is_a_notice(self):
        self.assertIn("absorbing: 'snow'", self.succeeds("estimate", self.write(DAYS)).stderr)
        command = ["estimate", "data.csv", "--pseudo-count", 1]
        self.assertIn("equal probabilities: 'snow'", self.succeeds(*command).stderr)
        self.assert_close(self.json(*command)["transitions"][0], [2 / 7, 2 / 7, 3 / 7])

    def test_the_other_commands_read_it_back(self):
        self.write(DAYS.replace("wet", '"wet, ""very"""'))
        for form in [[], ["--edges"]]:
            printed = self.succeeds("estimate", "data.csv", *form).stdout
            saving = self.succeeds("estimate", "data.csv", *form, "-o", "chain.csv")
            self.assertIn("lower,upper", saving.stdout)
            self.assertEqual((self.folder / "chain.csv").read_text(), printed)
            result = self.json("step", "chain.csv", *form, "--start", 'wet, "very"')
            self.assert_close(result["distribution"], MATRIX[2], 1e-15)
        self.assertEqual({path.name for path in self.files()}, {"data.csv", "chain.csv"})

    def test_edges_are_those_seen(self):
        result = self.json("estimate", self.write("x\n1\n10\n1\n10\n2\n"), "--edges")
        self.assertEqual(
            list(zip(result["from"], result["to"], result["counts"])),
            [("1", "10", 2), ("2", "2", 0), ("10", "1", 1), ("10", "2", 1)],
        )

    def test_sequences_gaps_and_lags(self):
        self.write("who,mood\nx,a\nx,b\nx,NA\nx,a\ny,b\ny,b\ny,a\n")
        command = ["estimate", "data.csv", "--sequence", "who"]
        self.assertEqual(self.json(*command)["counts"], [[0, 1], [1, 1]])
        self.assertEqual(self.json(*command, "--lag", 2)["counts"], [[0, 0], [2, 0]])
        self.fails([*command, "--lag", 4], "no transition")

    def test_bad_input_leaves_the_output_alone(self):
        self.write("kept", "chain.csv")
        for content, phrase in [
            ("who,mood\nx,a\ny,b\n", "--columns"),
            ("mood\nNA\nNA\n", "missing"),
            ("mood\na\n", "no transition"),
            ("price\n" + "\n".join(map(str, range(6000))), "--edges"),
        ]:
            self.fails(["estimate", self.write(content), "-o", "chain.csv"], "data.csv", phrase)
        self.fails(["estimate", self.write(DAYS), "-o", "data.csv"], "replace", code=2)
        self.fails(["estimate", "data.csv", "-o", "absent/chain.csv"], "cannot write")
        self.fails(["estimate", "data.csv", "-o", "."], "cannot write")
