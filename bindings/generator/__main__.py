"""Usage: python3 -m generator SWIG_XML FOLDER, where FOLDER stands for bindings/."""

from __future__ import annotations

import sys
from pathlib import Path

from . import api, probe, python, ruby

WRITERS = {
    "python/libmarkov/_generated.py": python.lines,
    "ruby/lib/markov/generated.rb": ruby.lines,
    "layout_probe.c": probe.lines,
}


def main(xml: Path, folder: Path) -> None:
    declarations = api.read(xml)
    for name, lines in WRITERS.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(f"{line}\n" for line in lines(declarations)), encoding="utf-8")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    try:
        main(Path(sys.argv[1]), Path(sys.argv[2]))
    except api.UnsupportedError as error:
        sys.exit(f"The generator has no rule for {error}.")
