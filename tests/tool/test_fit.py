"""markov fit."""

import math

from harness import LAMBDA, NILE, ToolTest

FIT_NILE = ["fit", NILE, "--states", 2, "--columns", "volume"]


class Fit(ToolTest):
    def test_labels_name_the_states(self):
        self.write("x,kind\n9,0\n11,\n10,\n1,1\n3,\n2,\n")
        fit = ["fit", "data.csv", "--states", 2, "--labels", "kind"]
        result = self.json(*fit, "-o", "model.json")
        self.assert_close(result["parameters"]["means"], [[10], [2]], 1e-6)
        self.write("x,kind\n10,\n10,1\n")
        decoded = self.json("decode", "model.json", "data.csv", "--labels", "kind")
        self.assertEqual(decoded["path"], [0, 1])
        self.write("x,kind\n10,\n10,0.5\n")
        self.fails(fit, "line 3", "kind", "a state's number")

    def test_one_state_has_a_closed_form(self):
        self.write("x\n1\n2\n6\n")
        result = self.json("fit", "data.csv", "--states", 1)
        variance = 14 / 3
        log_likelihood = -1.5 * (math.log(2 * math.pi * variance) + 1)
        self.assert_close(result["parameters"]["covariances"], [[[variance]]])
        self.assert_close(result["log_likelihood"], log_likelihood)
        self.assert_close(result["aic"], 4 - 2 * log_likelihood)
        self.assert_close(result["bic"], 2 * math.log(3) - 2 * log_likelihood)
        self.assertIs(result["converged"], True)
        self.assertEqual((result["rows"], result["sequences"], result["notices"]), (3, 1, []))

        result = self.json("fit", "data.csv", "--states", 1, "--family", "poisson")
        self.assert_close(result["parameters"]["rates"], [[3]])
        self.assert_close(result["log_likelihood"], 9 * math.log(3) - 9 - math.log(2 * 720))

    def test_each_covariance(self):
        self.write("x,y\n0,0\n2,4\n0,4\n2,0\n0,0\n2,4\n")
        full = [[1, 2 / 3], [2 / 3, 4]]
        for kind, expected, line in [
            ("full", [full], r"state 0 +y +0.6666667 +4\n"),
            ("diag", [[1, 4]], r"state 0 +1 +4\n"),
            ("spherical", [2.5], r"state 0\n +2.5\n"),
            ("tied", full, r"\n +y +0.6666667 +4\n"),
        ]:
            arguments = ["fit", "data.csv", "--states", 1, "--covariance", kind]
            result = self.json(*arguments)
            self.assertEqual(result["covariance"], kind)
            self.assert_close(result["parameters"]["covariances"], expected)
            self.assertRegex(self.succeeds(*arguments).stdout, line)

    def test_the_nile_changes_once_in_1899(self):
        """Cobb (1978) puts the last year of high flow at 1898."""
        fit = self.json(*FIT_NILE, "-o", "nile.json")
        rows = self.csv("decode", "nile.json", NILE)
        self.assertEqual(rows[0], ["year", "volume", "state"])
        self.assertEqual([row[2] for row in rows[1:]], ["1"] * 28 + ["0"] * 72)
        score = self.json("score", "nile.json", NILE)
        self.assert_close(score["log_likelihood"], fit["log_likelihood"], 1e-7)

    def test_the_summary_agrees_with_the_json(self):
        result = self.json(*FIT_NILE, "--device", "reference")
        summary = self.succeeds(*FIT_NILE, "--device", "reference").stdout
        for line in [
            f"log-likelihood +{result['log_likelihood']:.4f}",
            f"AIC +{result['aic']:.4f}",
            f"BIC +{result['bic']:.4f}",
            f"rounds +{result['rounds']}",
            "converged +yes",
            f"agreeing starts +{result['agreeing_starts']} of {result['starts']}",
            "ran on +reference",
            f"state 1 +{result['parameters']['means'][1][0]:.7g}",
            f"from 1 +{result['parameters']['transitions'][1][0]:.6f}",
        ]:
            self.assertRegex(summary, line)

    def test_the_example_genome(self):
        result = self.json("fit", LAMBDA, "--states", 1, "--family", "categorical")
        bases = LAMBDA.read_text().split()[1:]
        self.assertEqual((result["rows"], result["symbols"]), (48502, list("ACGT")))
        frequencies = [bases.count(base) / len(bases) for base in "ACGT"]
        self.assert_close(result["parameters"]["probabilities"], [frequencies])

    def test_initial_distributions(self):
        uniform = self.json(*FIT_NILE, "--initial", "uniform")["parameters"]
        self.assert_close(uniform["initial"], [0.5, 0.5])
        tied = self.json(*FIT_NILE, "--initial", "stationary")["parameters"]
        up, down = tied["transitions"][0][1], tied["transitions"][1][0]
        self.assert_close(tied["initial"], [down / (up + down), up / (up + down)])

    def test_sequences_each_begin_afresh(self):
        rows = [("a", 0), ("a", 1), ("b", 100), ("b", 101), ("c", 101), ("c", 100)]
        self.write("id,x\n" + "".join(f"{label},{x}\n" for label, x in rows for _ in range(5)))
        result = self.json("fit", "data.csv", "--states", 2, "--sequence", "id")
        self.assertEqual(result["sequences"], 3)
        self.assert_close(result["parameters"]["initial"], [1 / 3, 2 / 3])

    def test_a_seed_gives_the_same_bits_on_any_number_of_threads(self):
        arguments = [*FIT_NILE, "--device", "cpu", "--seed", 7]
        self.assertEqual(*(self.json(*arguments, "--threads", threads) for threads in (1, 3)))

    def test_not_converging_is_a_notice(self):
        arguments = [*FIT_NILE, "--starts", 1, "--max-rounds", 1]
        result = self.json(*arguments)
        self.assertEqual((result["converged"], result["rounds"], result["starts"]), (False, 1, 1))
        self.assertRegex(self.succeeds(*arguments).stdout, "converged +no(.|\n)*--max-rounds")

    def test_floors_and_ridges_are_notices(self):
        for content, key, word in [
            ("x\n0\n0\n0\n0\n", "floored_states", "floor"),
            ("x,y\n0,0\n1e6,1e6\n2e6,2e6\n3e6,3e6\n", "ridged_states", "ridge"),
        ]:
            arguments = ["fit", self.write(content), "--states", 1]
            self.assertEqual(self.json(*arguments)[key], 1)
            self.assertRegex(self.succeeds(*arguments).stdout, f"Notice: .*{word}")

    def test_a_failure_leaves_files_whole(self):
        self.write("an older model", "model.json")
        self.write("x\n1\n-2\n6\n")
        fit = ["fit", "data.csv", "--states", 1]
        self.fails([*fit, "--family", "poisson", "-o", "model.json"], "line 3")
        self.fails([*fit, "-o", "absent/model.json"], "absent/model.json")
        self.fails([*fit, "-o", "./data.csv"], "replace the data", code=2)
        (self.folder / "taken").mkdir()
        self.fails([*fit, "-o", "taken"], "taken")
