"""Reads a real data set's known answers, and asks the tool for its own."""

import json
import sys

from harness import run


def markov(*arguments):
    result = run(*arguments, "--json")
    if result.returncode != 0:
        sys.exit(f"markov {' '.join(map(str, arguments))}: {result.stderr}")
    return json.loads(result.stdout)


def read_case(folder):
    return json.loads((folder / "expected.json").read_text(encoding="utf-8"))
