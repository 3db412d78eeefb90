"""markov report, as headless Chromium lays it out and paints it."""

import html
import json
import os
import re
import shutil
import struct
import subprocess
import sys
import unittest
import zlib

from harness import NILE
from report_page import ReportTest, column

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
BLUE, ORANGE = (0x00, 0x72, 0xB2), (0xE6, 0x9F, 0x00)

# Added to a copy of the page, which has no script of its own.
MEASURE = """<script>
const box = element => element.getBoundingClientRect();
const all = (query, root = document) => [...root.querySelectorAll(query)];
const meet = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1
                    && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 2;
const overlapping = [], outside = [];
for (const svg of all("svg")) {
  const texts = all("text", svg), boxes = texts.map(box), frame = box(svg);
  boxes.forEach((own, i) => {
    if (boxes.slice(0, i).some(other => meet(own, other))) overlapping.push(texts[i].textContent);
    const reach = Math.max(frame.left - own.left, own.right - frame.right);
    if (reach > 4) outside.push(texts[i].textContent);
  });
}
document.body.textContent = JSON.stringify({
  overlapping, outside,
  overflow: document.documentElement.scrollWidth - document.documentElement.clientWidth,
  requests: performance.getEntriesByType("resource").length,
  headings: all("h2").map(heading => heading.innerText),
  narrowest: Math.min(...all("svg").map(svg => box(svg).width)),
  colours: all(".decoded").map(bar => getComputedStyle(bar).fill),
  bars: all(".decoded").map(bar => {
    const {y, height} = bar.getBBox();
    const holds = x => bar.isPointInFill(new DOMPoint(72.5 + x, y + height / 2));
    return [...Array(916).keys()].filter(holds).length / 916;
  }),
});
</script>"""


def pixel_rows(png):
    """Decodes an 8-bit RGB or RGBA image."""
    width, height, _, kind = struct.unpack(">IIBB", png[16:26])
    size = {2: 3, 6: 4}[kind]
    packed, start = b"", 8
    while start < len(png):
        length, name = struct.unpack(">I4s", png[start : start + 8])
        packed += png[start + 8 : start + 8 + length] if name == b"IDAT" else b""
        start += length + 12
    data, stride = zlib.decompress(packed), width * size + 1
    above = bytearray(size + width * size)
    for offset in range(0, height * stride, stride):
        method, row = data[offset], bytearray(size) + data[offset + 1 : offset + stride]
        for i in range(size, len(row)):
            a, b, c = row[i - size], above[i], above[i - size]
            if method == 4:
                guess = a if b == c else min((a, b, c), key=lambda v, p=a + b - c: abs(p - v))
            else:
                guess = (0, a, b, (a + b) // 2)[method]
            row[i] = (row[i] + guess) & 255
        yield [tuple(row[i : i + 3]) for i in range(size, len(row), size)]
        above = row


class Rendered(ReportTest):
    def chromium(self, name, size, action):
        command = [
            CHROMIUM,
            "--headless",
            "--no-sandbox",  # Containers lack what the sandbox needs, and the page is our own.
            "--disable-gpu",
            "--disable-dev-shm-usage",
            "--disable-background-networking",
            "--disable-component-update",
            "--no-proxy-server",
            "--host-resolver-rules=MAP * ~NOTFOUND",
            "--hide-scrollbars",
            f"--user-data-dir={self.folder / 'profile'}",
            f"--window-size={size}",
            action,
            (self.folder / name).as_uri(),
        ]
        result = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout

    def measure(self, size="1100,800"):
        """The layout of the last report, whose labels must all be readable."""
        copy = self.write(self.html.replace("</body>", MEASURE + "</body>"), "measured.html")
        body = re.search(r"<body>(.*)</body>", self.chromium(copy, size, "--dump-dom"), re.S)
        layout = json.loads(html.unescape(body[1]))
        self.assertEqual((layout["overlapping"], layout["outside"]), ([], []))
        self.assertEqual((layout["overflow"], layout["requests"]), (0, 0))
        self.assertGreater(layout["narrowest"], 250)
        return layout

    def test_the_nile_changes_in_1899_on_a_narrow_screen(self):
        self.succeeds("fit", NILE, "--states", 2, "--columns", "volume", "-o", "m.json")
        self.report("m.json", NILE)
        layout = self.measure("500,800")
        self.assertEqual(
            layout["headings"],
            ["Regimes", "States", "Distributions", "Transitions", "Dwell times", "Diagnostics"],
        )
        self.assertEqual(layout["colours"], [f"rgb{BLUE}", f"rgb{ORANGE}"])
        self.assert_close(layout["bars"], [0.72, 0.28], 0.002)

    def test_fifty_states_and_columns(self):
        self.report(*self.crowd(states=50, columns=50, rows=3000))
        layout = self.measure()
        self.assertEqual((len(layout["colours"]), len(set(layout["colours"]))), (50, 8))

    def test_one_row_in_100_000_is_painted(self):
        values = [row % 5 - 2 for row in range(100_000)]
        values[75_000] = 10
        self.report(self.two_levels(), self.write(column(values)))
        picture = self.folder / "page.png"
        self.chromium("page.html", "1088,760", f"--screenshot={picture}")
        places = {BLUE: [], ORANGE: []}
        for row in pixel_rows(picture.read_bytes()):
            for x, pixel in enumerate(row):
                places.get(pixel, []).append(x)
        left, right = min(places[BLUE]), max(places[BLUE])
        self.assertGreater(right - left, 900)
        # From 10 halfway down to the next value, -1, where -2 to 10 takes 200 pixels; and the bar.
        self.assert_close(len(places[ORANGE]), 5.5 / 12 * 200 + 4, 2)
        for x in set(places[ORANGE]):
            self.assert_close(x, left + 0.75 * (right - left), 2)


if __name__ == "__main__":
    if CHROMIUM is None:
        print("There is no chromium on the path")
        sys.exit(1 if os.environ.get("CI") == "true" else 77)
    unittest.main()
