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

    def test_the_steps_of_an_iteration_can_be_limited(self):
        size = 20_000
        pairs = [(i, j % size) for i in range(size) for j in (i + 1, i * i, 7 * i + 3)]
        edges = self.write("from,to\n" + "".join(f"{i},{j}\n" for i, j in pairs))
        command = ["converge", "--edges", edges, "--damping", 0.85, "--top", 1]
        self.assertIs(self.json(*command)["converged"], True)
        result = self.json(*command, "--max-steps", 3)
        self.assertIs(result["converged"], False)
        self.assertLessEqual(result["steps"], 3)
        self.assertIn("--max-steps", self.succeeds(*command, "--max-steps", 3).stderr)

    def test_a_reducible_periodic_chain(self):
        self.write("1,2,3,4\n0,.25,0,.75\n0,0,1,0\n0,1,0,0\n0,0,0,1\n")
        result = self.json("converge", "data.csv", "--start", 1)
        self.assert_close(result["distribution"], [0, 0.125, 0.125, 0.75])
        self.assertIs(result["periodic"], True)
        self.assertIn("periodic", self.succeeds("converge", "data.csv").stderr)

    def test_an_unknown_start(self):
        self.fails(["step", WEATHER, "--start", "foggy"], "'foggy'", "'sunny', 'cloudy', 'rainy'")

    def test_a_start_of_several_states(self):
        self.write('"a,b",c=1,d\n1,0,0\n0,1,0\n0,0,1\n')
        for starts, expected in [
            (["a,b"], [1, 0, 0]),
            (["c=1,d"], [0, 0.5, 0.5]),
            (["a,b", "c=1=2,d=5"], [1 / 8, 2 / 8, 5 / 8]),
        ]:
            options = [word for start in starts for word in ("--start", start)]
            self.assert_close(self.json("step", "data.csv", *options)["distribution"], expected)
        self.fails(["step", "data.csv", "--start", "d=-1"], "'d=-1'", code=2)
        self.fails(["step", "data.csv", "--start", "d=0"], "sum", code=2)

    def test_the_most_probable_states(self):
        self.write("a,b,c,d\n" + "0.1,0.3,0.3,0.3\n" * 3 + "0.1,0.2,0.2,0.5\n")
        rows = self.csv("step", "data.csv", "--start", "d", "--top", 2)
        self.assertEqual(rows[1:], [["d", "0.5"], ["b", "0.2"]])
        result = self.json("converge", "data.csv", "--top", 9)
        self.assertEqual((result["states"][0], result["states"][-1]), ("d", "a"))
        self.assert_close(result["distribution"], [0.375, 0.2625, 0.2625, 0.1])
