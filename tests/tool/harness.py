"""Runs the tool that MARKOV_TOOL names, in a scratch folder."""

import csv
import io
import json
import os
import signal
import subprocess
import tempfile
import threading
import unittest
from pathlib import Path

TOOL = os.environ["MARKOV_TOOL"]
ROOT = Path(__file__).resolve().parents[2]
NILE = ROOT / "examples/data/nile.csv"
LAMBDA = ROOT / "examples/data/lambda.csv"
WEATHER = ROOT / "examples/data/weather.csv"


def run(*arguments, environment=None, folder=None, stdin=None, stdout=subprocess.PIPE):
    inherited = {name: value for name, value in os.environ.items() if name != "MARKOV_DEVICE"}
    return subprocess.run(
        [TOOL, *map(str, arguments)],
        cwd=folder,
        env=inherited | (environment or {}),
        stdin=stdin,
        stdout=stdout,
        stderr=subprocess.PIPE,
        encoding="utf-8",
    )


def strict_json(text):
    def refuse(constant):
        raise ValueError(f"{constant} is not JSON")

    return json.loads(text, parse_constant=refuse)


class ToolTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def write(self, content, name="data.csv"):
        (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def succeeds(self, *arguments, **options):
        result = run(*arguments, folder=self.folder, **options)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result

    def start(self, *arguments, **options):
        """The running tool. It is killed when the test ends, or if it hangs."""
        defaults = {
            "stdout": subprocess.PIPE,
            # The tests may be a background job, which ignores Ctrl-C.
            "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        }
        process = subprocess.Popen(
            [TOOL, *map(str, arguments)], cwd=self.folder, encoding="utf-8", **defaults | options
        )
        watchdog = threading.Timer(120, process.kill)
        watchdog.start()
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        self.addCleanup(watchdog.cancel)
        return process

    def json(self, *arguments, **options):
        return strict_json(self.succeeds(*arguments, "--json", **options).stdout)

    def csv(self, *arguments):
        return list(csv.reader(io.StringIO(self.succeeds(*arguments).stdout)))

    def fails(self, arguments, *phrases, code=1, **options):
        """The tool exits with `code`, says every phrase, and writes nothing anywhere."""
        before = self.files()
        result = run(*arguments, folder=self.folder, **options)
        self.assertEqual(result.returncode, code, result.stderr)
        self.assertEqual(result.stdout, "")
        self.assertEqual(self.files(), before)
        for phrase in phrases:
            self.assertIn(phrase, result.stderr)

    def piped(self, content):
        """A pipe that gives the content, for `stdin`."""
        path = self.folder / self.write(content, "piped")
        writer = subprocess.Popen(["cat", path], stdout=subprocess.PIPE)
        self.addCleanup(writer.__exit__, None, None, None)
        return writer.stdout

    def files(self):
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}

    def assert_close(self, actual, expected, tolerance=1e-9):
        """Compares numbers, or nested lists of them."""
        if not isinstance(expected, list):
            return self.assertAlmostEqual(float(actual), expected, delta=tolerance)
        self.assertEqual(len(actual), len(expected))
        for left, right in zip(actual, expected):
            self.assert_close(left, right, tolerance)
