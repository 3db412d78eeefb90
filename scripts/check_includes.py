"""Checks that includes under src/ point only down the layers.

Usage: check_includes.py [ROOT]
"""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from pathlib import Path

LAYERS = ["posix", "base", "model", "backend", "algorithm", "io", "engine", "capi", "mpi", "cli"]
PUBLIC_HEADER_ONLY = {"mpi", "cli"}
SHARED_BY_BACK_ENDS = {"lanes"}
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')


def back_end(path: Path) -> str | None:
    """The back end that a path relative to src/ belongs to, if any."""
    if path.parts[0] != "backend" or len(path.parts) < 3 or path.parts[1] in SHARED_BY_BACK_ENDS:
        return None
    return path.parts[1]


def broken_rule(source: Path, header: Path) -> str | None:
    """Why `source` may not include `header`, if it may not. Both are relative to src/."""
    layer, target = source.parts[0], header.parts[0]
    if layer in PUBLIC_HEADER_ONLY and target not in (layer, "posix"):
        return f"{layer}/ includes only markov/, posix/ and itself"
    if target not in LAYERS[: LAYERS.index(layer) + 1]:
        return f"{layer}/ includes only the layers below it"
    if back_end(header) not in (None, back_end(source)) and layer != "engine":
        return "only engine/ and the back end itself include a back end"
    return None


def resolve(src: Path, source: Path, name: str) -> Path | None:
    """The included file relative to src/, or None if it lies elsewhere."""
    for folder in ((src / source).parent, src):
        header = (folder / name).resolve()
        if header.is_file() and header.is_relative_to(src):
            return header.relative_to(src)
    # A generated header exists only in the build folder.
    return Path(name) if name.startswith(tuple(f"{layer}/" for layer in LAYERS)) else None


def faults(src: Path) -> Iterator[str]:
    for path in sorted(src.rglob("*")):
        if path.suffix not in {".c", ".cpp", ".h", ".hpp", ".inc"}:
            continue
        source = path.relative_to(src)
        if source.parts[0] not in LAYERS:
            yield f"src/{source}: is in none of the layers ({', '.join(LAYERS)})"
            continue
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            match = INCLUDE.match(line)
            header = resolve(src, source, match[1]) if match else None
            if header and (rule := broken_rule(source, header)):
                yield f"src/{source}:{number}: includes {header}, but {rule}"


def main() -> int:
    root = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent.parent
    found = list(faults((root / "src").resolve()))
    for fault in found:
        print(fault)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
