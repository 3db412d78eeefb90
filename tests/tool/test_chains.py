"""markov step and markov converge."""

from harness import WEATHER, ToolTest


class Chains(ToolTest):
    def test_steps(self):
        self.write("on,off\n0.9,0.1\n0.1,0.9\n")
        for steps in [0, 1, 10]:
            result = self.json("step", "data.csv", "--start", "off", "--steps", steps)
            self.assertEqual(result["states"], ["on", "off"])
            self.assert_close(result["distribution"], [(1 - 0.8**steps) / 2, (1 + 0.8**steps) / 2])

    def test_the_default_is_one_step_from_all_states_equally(self):
        header, *rows = self.csv("step", WEATHER)
        self.assertEqual(header, ["state", "probability"])
        self.assertEqual([row[0] for row in rows], ["sunny", "cloudy", "rainy"])
        self.assert_close([row[1] for row in rows], [1.2 / 3, 1 / 3, 0.8 / 3])

    def test_converge(self):
        result = self.json("converge", WEATHER, "--tolerance", "1e-12")
        self.assert_close(result["distribution"], [6 / 13, 4 / 13, 3 / 13], 1e-12)
        self.assertIs(result["converged"], True)
        self.assertIs(result["periodic"], False)
        self.assertEqual(result["method"], "elimination")
        self.assertLess(result["residual"], 1e-12)
        self.assertIn("backend", result)

    def test_a_reducible_periodic_chain(self):
        self.write("1,2,3,4\n0,.25,0,.75\n0,0,1,0\n0,1,0,0\n0,0,0,1\n")
        result = self.json("converge", "data.csv", "--start", 1)
        self.assert_close(result["distribution"], [0, 0.125, 0.125, 0.75])
        self.assertIs(result["periodic"], True)
        self.assertIn("periodic", self.succeeds("converge", "data.csv").stderr)

    def test_normalise(self):
        self.write("a,b\n0.5,0.5\n1,3\n")
        self.fails(["step", "data.csv"], "data.csv, line 3", "--normalise")
        result = self.json("step", "data.csv", "--start", "b", "--normalise")
        self.assert_close(result["distribution"], [0.25, 0.75])

    def test_bad_matrices(self):
        for content, *phrases in [
            ("a,b\n0.5,0.5\n1.5,-0.5\n", "line 3, column 2", "-0.5"),
            ("a,b\n0.5,0.5\n1,\n", "line 3, column 2", "missing"),
            ("a,b\n0.5,half\n1,0\n", "line 2, column 2", "'half'"),
            ("a,a\n0.5,0.5\n1,0\n", "line 1, column 2", "name"),
            ("0.4,0.6\n1,0\n", "2 columns but 1 row"),
            (",a,b\na,0.5,0.5\nb,1,0\n", "3 columns but 2 rows"),
        ]:
            for command in ["step", "converge"]:
                with self.subTest(content):
                    self.fails([command, self.write(content)], "data.csv", *phrases)

    def test_an_unknown_start(self):
        self.fails(["step", WEATHER, "--start", "foggy"], "'foggy'", "'sunny', 'cloudy', 'rainy'")
