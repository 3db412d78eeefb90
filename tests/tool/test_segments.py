"""markov decode --segments."""

import itertools
from statistics import mean

import models
from harness import ToolTest

SERIES = [0.1, -0.4, 1.2, 5.0, None, 3.1, 0.2, 0.0]


def segments(series):
    """The first and last row from 1, the state and its mean smoothed probability."""
    paths = models.weights(series)
    best = max(paths, key=paths.get)
    runs = [
        (state, list(run)) for state, run in itertools.groupby(range(len(best)), best.__getitem__)
    ]
    return [
        [run[0] + 1, run[-1] + 1, state, mean(models.smoothed(series, row)[state] for row in run)]
        for state, run in runs
    ]


class Segments(ToolTest):
    def decode(self, content):
        return [
            "decode",
            self.write(models.gaussian(), "m.json"),
            self.write(content),
            "--segments",
        ]

    def test_runs_with_their_confidence_and_dates(self):
        cells = ["" if x is None else x for x in SERIES]
        command = self.decode(
            "day,x\n" + "".join(f"2024-03-{day},{x}\n" for day, x in enumerate(cells, 21))
        )
        expected = segments(SERIES)
        self.assertEqual(len(expected), 3)
        dates = [[f"2024-03-{20 + row}" for row in run[:2]] for run in expected]
        header, *rows = self.csv(*command)
        self.assertEqual(header, ["start", "end", "state", "confidence", "start_day", "end_day"])
        self.assert_close([row[:4] for row in rows], expected)
        self.assertEqual([row[4:] for row in rows], dates)
        result = self.json(*command)
        self.assert_close(
            [[run[key] for key in header[:4]] for run in result["segments"]], expected
        )
        self.assertEqual([[r["start_label"], r["end_label"]] for r in result["segments"]], dates)
        self.assertEqual(result["log_probability"], self.json(*command[:-1])["log_probability"])

    def test_a_run_ends_with_its_sequence(self):
        command = self.decode("id,x\na,0\na,5\na,6\nb,5\nb,4.5\n")
        header, *rows = self.csv(*command, "--sequence", "id")
        self.assertEqual(header, ["sequence", "start", "end", "state", "confidence"])
        self.assertEqual([row[0] for row in rows], ["a", "a", "b"])
        self.assert_close([row[1:] for row in rows], segments([0, 5, 6]) + segments([5, 4.5]))

    def test_fasta_gives_bed(self):
        self.write(">chr1 the first, of two\nATTAgc\nGNCA\n>chr2\tmore\nTTAGCG\n", "genome.fa")
        self.write(models.categorical(), "m.json")
        expected = "".join(
            f"{name}\t{start - 1}\t{end}\tstate_{state}\t{round(1000 * confidence)}\n"
            for name, bases in [("chr1", [*"ATTAGCG", None, *"CA"]), ("chr2", list("TTAGCG"))]
            for start, end, state, confidence in segments(bases)
        )
        result = self.succeeds("decode", "m.json", "genome.fa", "--segments")
        self.assertEqual(result.stdout, expected)

    def test_it_excludes_several_paths(self):
        self.fails([*self.decode("x\n1\n"), "--best", 2], "--segments", code=2)
