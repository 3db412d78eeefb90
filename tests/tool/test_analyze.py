"""markov analyze."""

from harness import WEATHER, ToolTest

FLIP = "on,off\n0.9,0.1\n0.1,0.9\n"
# A fair game, which ends at 0 or 3.
RUIN = "broke,one,two,rich\n1,0,0,0\n0.5,0,0.5,0\n0,0.5,0,0.5\n0,0,0,1\n"


class Analyze(ToolTest):
    def test_a_regular_chain(self):
        result = self.json("analyze", self.write(FLIP))
        self.assertEqual(self.json("analyse", "data.csv", "--normalize"), result)
        self.assertEqual(result["kinds"], ["recurrent"] * 2)
        for key in ["irreducible", "reversible", "converged"]:
            self.assertIs(result[key], True)
        self.assert_close(result["stationary"], [0.5, 0.5])
        self.assert_close(result["eigenvalues"], [[1, 0], [0.8, 0]])
        self.assert_close([result["spectral_gap"], result["relaxation_time"]], [0.2, 5])
        self.assertEqual(result["left_out"], {})
        # The distance is 0.8 ** steps / 2.
        self.assertEqual(result["mixing_time"], 4)
        closer = self.json("analyze", "data.csv", "--mixing-threshold", 0.01, "--eigenvalues", 1)
        self.assertEqual((closer["mixing_time"], len(closer["eigenvalues"])), (18, 1))

    def test_a_reducible_periodic_chain(self):
        self.write("a,b,c,d\n0,.25,0,.75\n0,0,1,0\n0,1,0,0\n0,0,0,1\n")
        result = self.json("analyze", "data.csv")
        self.assertEqual(result["classes"], [2, 0, 0, 1])
        self.assertEqual(result["kinds"], ["transient", "recurrent", "recurrent", "absorbing"])
        self.assertEqual(result["periods"], [0, 2, 2, 1])
        self.assert_close(result["stationary"], [0, 0.5, 0.5, 1])
        self.assert_close(result["absorption_probabilities"][0], [0.25, 0.75])
        self.assertEqual((result["spectral_gap"], result["mixing_time"]), (0, "Infinity"))
        text = self.succeeds("analyze", "data.csv").stdout
        for line in [
            r"classes +3 \(2 closed\)",
            r"0 +recurrent +2 +b, c",
            r"2 +transient +none +a",
            r"from +mean steps +in class 0 +in d\n +a +1 +0.25 +0.75",
            r"reversible +within each closed class",
            r"mixing time +infinite",
        ]:
            self.assertRegex(text, line)

    def test_absorption_and_the_fundamental_matrix(self):
        result = self.json("analyze", self.write(RUIN), "--fundamental")
        self.assert_close(result["absorption_times"], [0, 2, 2, 0])
        self.assertEqual(result["transient"], ["one", "two"])
        self.assert_close(result["fundamental"], [[4 / 3, 2 / 3], [2 / 3, 4 / 3]])
        text = self.succeeds("analyze", "data.csv", "--fundamental").stdout
        self.assertRegex(text, r"two +0.6666667 +1.333333")
        self.assertIn("transient", self.succeeds("analyze", WEATHER, "--fundamental").stderr)

    def test_hitting(self):
        result = self.json("analyze", self.write(RUIN), "--hit", "rich")
        self.assert_close(result["hitting_probabilities"], [0, 1 / 3, 2 / 3, 1])
        self.assertEqual(result["hitting_times"], ["Infinity"] * 3 + [0])
        result = self.json("analyze", "data.csv", "--hit", "broke,rich")
        self.assert_close(result["hitting_times"], [0, 2, 2, 0])
        text = self.succeeds("analyze", "data.csv", "--hit", "rich", "--avoid", "one").stdout
        self.assertRegex(text, r"(?s)Hitting 'rich' before 'one'.*two +0.5 +infinite")
        self.fails(["analyze", "data.csv", "--hit", "poor"], "'poor'")

    def test_passage_times_round_a_ring(self):
        command = ["analyze", "--edges", self.write("from,to\na,b\nb,c\nc,a\n"), "--passage-times"]
        result = self.json(*command)
        self.assert_close(result["passage_times"], [[0, 1, 2], [2, 0, 1], [1, 2, 0]])
        self.assertIs(result["reversible"], False)
        self.assertRegex(self.succeeds(*command).stdout, r"reversible +no: more flows from '")

    def test_a_large_chain_says_what_is_left_out(self):
        # The hub holds half of the weight.
        spokes = "".join(f"hub,{page}\n{page},hub\n" for page in range(20000))
        command = ["analyze", "--edges", self.write("from,to\n" + spokes)]
        self.assertEqual(set(self.json(*command)["left_out"]), {"eigenvalues", "mixing_time"})
        text = self.succeeds(*command, "--top", 3).stdout
        self.assertRegex(text, r"probability\n +0 +hub +0.5\n.*\n.*\n +and 19998 more")
        self.assertRegex(text, r"Left out\n +eigenvalues .*--all")
