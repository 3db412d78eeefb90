"""markov simulate."""

from harness import WEATHER, ToolTest


class Simulate(ToolTest):
    def test_paths_begin_at_the_start(self):
        self.write("from,to\na,b\nb,c\nc,a\n")
        command = ["simulate", "--edges", "data.csv", "--start", "b", "--paths", 2, "--steps"]
        self.assertEqual(self.json(*command, 3)["paths"], [["b", "c", "a", "b"]] * 2)
        self.assertEqual(
            self.csv(*command, 0), [["path", "step", "state"], ["0", "0", "b"], ["1", "0", "b"]]
        )

    def test_the_seed_decides(self):
        def paths(*options):
            return self.json("simulate", WEATHER, "--paths", 20, *options)["paths"]

        self.assertEqual(paths("--seed", 1, "--threads", 1), paths("--seed", 1, "--threads", 3))
        self.assertNotEqual(paths("--seed", 1), paths("--seed", 2))
        self.assertEqual(len(paths()[0]), 101)

    def test_estimating_recovers_the_chain(self):
        self.write("a,b\n0.9,0.1\n0.4,0.6\n")
        drawn = self.succeeds("simulate", "data.csv", "--paths", 10, "--steps", 5000).stdout
        self.write(drawn, "paths.csv")
        result = self.json("estimate", "paths.csv", "--columns", "state", "--sequence", "path")
        self.assertEqual(sum(result["departures"]), 50000)
        # Four standard errors of the rarer state's row.
        self.assert_close(result["transitions"], [[0.9, 0.1], [0.4, 0.6]], 0.02)
