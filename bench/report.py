#!/usr/bin/env python3
"""Prints the JSON of bench/compare and bench/check as Markdown tables, and draws the chart."""

from __future__ import annotations

import argparse
import json
import math
import sys
from html import escape
from pathlib import Path
from typing import Any

from comparison.output import figure

Record = dict[str, Any]

JOB_NAMES = {"em": "EM", "round": "EM, 1 round of 10", "viterbi": "Viterbi", "step": ""}
JOB_NAMES["step_from_host"] = "from host memory"
JOB_NAMES |= {"pagerank": "PageRank", "pagerank_from_adjacency": "PageRank from the adjacency"}
JOB_NAMES["sparse_step"] = "sparse step"
# Of a check with more findings than this, only the worst are listed.
MOST_FINDINGS, WORST_FINDINGS = 24, 3

# Okabe and Ito's blue and orange. The chart has its own background, so it suits any page.
MET, MISSED, INK, GRID = "#0072b2", "#e69f00", "#222222", "#dddddd"
PANEL, LABELS, PLOT, TOP, LINE = 500, 190, 240, 90, 20


def _job(name: str) -> str:
    workload, job, _ = name.split("/")
    return f"{workload} {JOB_NAMES.get(job, job)}".strip()


def _rows(record: Record) -> dict[str, dict[str, Record]]:
    """By precision, the narrower first, and then by job."""
    groups: dict[str, dict[str, Record]] = {}
    for name, row in record["rows"].items():
        groups.setdefault(name.split("/")[-1], {})[_job(name)] = row
    return dict(sorted(groups.items()))


def _table(title: str, rows: list[dict[str, str]]) -> None:
    """Leaves out the columns that are empty."""
    columns = [key for key in rows[0] if any(row[key].strip("-") for row in rows)]
    lines = [columns, *([row[key] for key in columns] for row in rows)]
    text = [f"| {' | '.join(line)} |" for line in lines]
    print(f"### {title}\n", text[0], "|---" * len(columns) + "|", *text[1:], "", sep="\n")


def _print_comparison(record: Record) -> None:
    for precision, rows in _rows(record).items():
        lines = [
            {
                "Job": job,
                "libmarkov, ms": figure(row["ms"]),
                "From host memory": figure(row["from_host_ms"]),
                "Fastest peer": f"{figure(row['peer_ms'])} {row['peer'] or ''}".strip(),
                "Ratio": figure(row["ratio"], "×"),
                "Target": f"{row['target_ratio']:g}× {row['verdict']}" if row["verdict"] else "",
                "Share of the limit": figure(row["share"] and 100 * row["share"], "%"),
            }
            for job, row in rows.items()
        ]
        _table(f"{record['device']}, {record['host_cores']} host cores, {precision}", lines)


def _print_checks(record: Record) -> None:
    for name, check in record["checks"].items():
        title, findings = f"{name}: {'; '.join(record['devices'].values())}", check["findings"]
        if check["problem"]:
            title += f" (not finished: {check['problem']})"
        if len(findings) > MOST_FINDINGS:
            missed = sum(one["met"] is False for one in findings)
            title += f" (the worst; {missed} of {len(findings)} miss)"
            findings = sorted(findings, key=lambda one: -one["value"])[:WORST_FINDINGS]
        lines = [
            {
                "Case": one["name"],
                "Measured": figure(one["value"], one["unit"].replace("x", "×")),
                "Rounds": str(one["details"].get("rounds", "")),
                "At most": figure(one["most"]),
                "At least": figure(one["least"]),
                "Verdict": {True: "met", False: "missed", None: ""}[one["met"]],
            }
            for one in findings
        ]
        if lines:
            _table(title, lines)


def _text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(words)}</text>'


def _dot(x: float, y: float, met: bool) -> str:
    paint = f'fill="{MET}"' if met else f'fill="white" stroke="{MISSED}" stroke-width="3"'
    return f'<circle cx="{x:.0f}" cy="{y:.0f}" r="{5.5 if met else 4.5}" {paint}/>'


def _line(x: float, y: float, width: float, height: float, colour: str, thickness: int) -> str:
    path = f"M{x:.0f} {y:.0f}l{width:.0f} {height:.0f}"
    return f'<path d="{path}" stroke="{colour}" stroke-width="{thickness}"/>'


def _panel(left: int, title: str, rows: dict[str, Record], span: tuple[float, float]) -> list[str]:
    def place(ratio: float) -> float:
        return left + LABELS + PLOT * math.log(ratio / span[0]) / math.log(span[1] / span[0])

    parts = [_text(left + LABELS, TOP - 20, title, 'font-weight="bold"')]
    for tick in (0.1, 0.3, 1, 3, 10, 30, 100, 300):
        if span[0] <= tick <= span[1]:
            height = LINE * len(rows)
            parts.append(
                _line(place(tick), TOP - 10, 0, height, "#888888" if tick == 1 else GRID, 1)
            )
            parts.append(_text(place(tick), TOP + height + 6, f"{tick}×", 'text-anchor="middle"'))
    for index, (job, row) in enumerate(rows.items()):
        y, x, target = TOP + LINE * index, place(row["ratio"]), place(row["target_ratio"])
        met, quoted = row["verdict"] == "met", "quoted" in row["peer"]
        parts += [
            _text(left + LABELS - 8, y + 4, job, 'text-anchor="end"'),
            _line(place(1), y, x - place(1), 0, MET if met else MISSED, 2),
            _line(target, y - 7, 0, 14, INK, 2),
            _dot(x, y, met),
            _text(max(x, target, place(1)) + 10, y + 4, figure(row["ratio"], "×") + "*" * quoted),
        ]
    return parts


def chart(records: list[Record]) -> str:
    """A panel for each run, in its narrower precision, with the jobs that have a target."""
    panels = []
    for record in records:
        for precision, rows in list(_rows(record).items())[:1]:
            if judged := {job: row for job, row in rows.items() if row["verdict"]}:
                panels.append((f"{record['device']}, {precision}", judged))
    every = [row for _, rows in panels for row in rows.values()]
    if not every:
        raise ValueError("no job in these files has both a ratio and a target")
    ratios = [1, *(row[key] for row in every for key in ("ratio", "target_ratio"))]
    span = (min(ratios) / 1.2, max(ratios) * 1.1)
    width = PANEL * len(panels)
    height = TOP + LINE * max(len(rows) for _, rows in panels) + 20
    heading = "Speed of libmarkov against the fastest peer (log scale)"
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" '
        f'font-family="sans-serif" font-size="12" fill="{INK}" role="img"><title>{heading}</title>',
        f'<rect width="{width}" height="{height}" rx="8" fill="white"/>',
        _text(16, 22, heading, 'font-size="14" font-weight="bold"'),
        *(_line(18, 33, 0, 14, INK, 2), _text(26, 44, "target")),
        *(_dot(90, 40, True), _text(101, 44, "met")),
        *(_dot(150, 40, False), _text(161, 44, "missed")),
    ]
    if any("quoted" in row["peer"] for row in every):
        parts.append(_text(225, 44, "* peer's time from an earlier run"))
    for index, (title, rows) in enumerate(panels):
        parts += _panel(PANEL * index, title, rows, span)
    return "\n".join([*parts, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, metavar="JSON")
    parser.add_argument("--chart", type=Path, metavar="SVG", help="a panel for each comparison")
    options = parser.parse_args()
    records = [json.loads(path.read_text()) for path in options.files]
    for path, record in zip(options.files, records):
        if "rows" in record:
            _print_comparison(record)
        elif "checks" in record:
            _print_checks(record)
        else:
            raise ValueError(f"{path} holds no results")
    if options.chart:
        options.chart.write_text(chart([record for record in records if "rows" in record]))


if __name__ == "__main__":
    try:
        main()
    except (OSError, ValueError) as failure:
        sys.exit(f"bench/report.py: {failure}")
