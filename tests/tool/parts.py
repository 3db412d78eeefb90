"""Data in several files, for the tests of jobs."""

import json
import random

from harness import ToolTest


def states(rng, rows):
    state = rng.randrange(2)
    for _ in range(rows):
        state = state if rng.random() < 0.9 else 1 - state
        yield state


def measurements(rng, rows, gap=4):
    return [repr(rng.gauss(gap * state, 1)) for state in states(rng, rows)]


def symbols(rng, rows, alphabet):
    return [rng.choice(alphabet[state:]) for state in states(rng, rows)]


class PartsTest(ToolTest):
    def setUp(self):
        super().setUp()
        self.rng = random.Random(1)

    def parts(self, columns, header="x"):
        """Writes a file for each list of rows, and whole.csv with all of them, labelled."""
        rows = [f"p{part},{row}" for part, column in enumerate(columns) for row in column]
        self.write("\n".join([f"part,{header}", *rows, ""]), "whole.csv")
        return [
            self.write("\n".join([header, *column, ""]), f"part-{part}.csv")
            for part, column in enumerate(columns)
        ]

    def uneven_parts(self):
        return self.parts([measurements(self.rng, rows) for rows in (400, 3, 90)])

    def symbol_parts(self):
        alphabets = (["rain", "sun"], ["fog", "sun", "hail"], ["wind", "cloud"])
        return self.parts([symbols(self.rng, 150, each) for each in alphabets], "sky")

    def model_without_wind(self):
        """A start that finds line 3 of the second file impossible."""
        files = self.parts([["rain", "sun"] * 20, ["sun", "wind", "rain"] * 5], "sky")
        self.succeeds("fit", *files, "--states", 1, "-o", "start.json")
        model = json.loads((self.folder / "start.json").read_text())
        model["parameters"]["probabilities"] = [[0.5, 0.5, 0]]
        self.write(json.dumps(model), "start.json")
        return files

    def assert_same_fit(self, actual, expected):
        for key in ("family", "columns", "symbols", "states", "rows", "sequences"):
            self.assertEqual(actual.get(key), expected.get(key), key)
        self.assert_close(actual["log_likelihood"], expected["log_likelihood"])
        self.assertEqual(list(actual["parameters"]), list(expected["parameters"]))
        self.assert_close([*actual["parameters"].values()], [*expected["parameters"].values()])
