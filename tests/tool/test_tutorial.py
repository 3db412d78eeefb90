"""Runs the commands of docs/tutorial.md, and checks what it shows and says."""

import json
import math
import os
import re
import subprocess
from pathlib import Path
from statistics import NormalDist

from harness import ROOT, TOOL, ToolTest

TEXT = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")
STEPS = re.findall(r"```sh\n(.*?)\n```(?:\n\n```text\n(.*?)\n```)?", TEXT, re.DOTALL)


def agrees(shown, printed):
    """Whether two lines have the same words, with decimals rounded as they are shown."""
    expected, actual = (re.split(r"[ ,]+", line.strip()) for line in (shown, printed))
    for position, word in enumerate(expected[: len(actual)]):
        decimals = re.fullmatch(r"-?\d+\.(\d+)", word)
        if decimals and re.fullmatch(r"-?\d[\d.]*(e[-+]\d+)?", actual[position]):
            actual[position] = f"{float(actual[position]):.{len(decimals[1])}f}"
    return expected == actual


class Tutorial(ToolTest):
    def test_the_tutorial(self):
        (self.folder / "examples").symlink_to(ROOT / "examples")
        path = {"PATH": f"{Path(TOOL).parent}{os.pathsep}{os.environ['PATH']}"}
        self.assertEqual(len(STEPS), TEXT.count("```sh"))
        for command, shown in STEPS:
            result = subprocess.run(
                ["bash", "-e", "-o", "pipefail", "-c", command],
                cwd=self.folder,
                env=os.environ | path,
                capture_output=True,
                encoding="utf-8",
            )
            self.assertEqual(result.returncode, 0, result.stderr)
            printed = iter(result.stdout.splitlines())
            for line in filter(None, shown.splitlines()):
                found = any(agrees(line, other) for other in printed)
                self.assertTrue(found, f"{line!r} is not in\n{result.stdout}")
        self.assertIn("<svg", (self.folder / "gdp.html").read_text(encoding="utf-8"))
        self.check_claims(json.loads((self.folder / "gdp.json").read_text())["parameters"])

    def check_claims(self, parameters):
        """Works out the prose's figures from the file and the saved parameters alone."""
        lines = (ROOT / "examples/data/gdp.csv").read_text().splitlines()[1:]
        levels = [float(line.split(",")[1]) for line in lines]
        moves = parameters["transitions"]
        normals = [
            NormalDist(mean, math.sqrt(variance))
            for [mean], [[variance]] in zip(parameters["means"], parameters["covariances"])
        ]

        def stepped(states):
            return [sum(states[i] * moves[i][j] for i in range(2)) for j in range(2)]

        states, score = stepped(parameters["initial"]), 0
        for before, after in zip(levels, levels[1:]):
            joint = [p * normal.pdf(math.log(after / before)) for p, normal in zip(states, normals)]
            score += math.log(sum(joint))
            states = stepped([p / sum(joint) for p in joint])
        turbulent, calm = normals
        prose = " ".join(TEXT.split())
        for claim in [
            f"for {len(levels)} quarters",
            f"2 {score:.1f} 7",
            f"about {(turbulent.mean + calm.mean) / 2:.1%} a quarter",
            f"is {turbulent.stdev:.1%} in state 0 and {calm.stdev:.1%} in state 1",
            f"last {1 / moves[0][1]:.0f} and {1 / moves[1][0]:.0f} quarters",
            f"turbulent with probability {states[0]:.2f}",
        ]:
            self.assertIn(claim, prose)
        ends = re.search(r"between −([\d.]+)% and ([\d.]+)%", prose)
        for end, level in [(-float(ends[1]), 0.025), (float(ends[2]), 0.975)]:
            below = sum(p * normal.cdf(end / 100) for p, normal in zip(states, normals))
            self.assert_close(below, level, 0.003)
