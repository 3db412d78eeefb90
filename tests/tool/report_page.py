"""Makes reports, and reads them back as trees."""

import json
import re
from html.parser import HTMLParser
from xml.etree.ElementTree import TreeBuilder

from harness import ToolTest

STICKY = [[0.9, 0.1], [0.2, 0.8]]


class Parser(HTMLParser):
    def __init__(self):
        super().__init__()
        self.tree = TreeBuilder()
        self.open = []

    def handle_starttag(self, tag, attrs):
        self.tree.start(tag, dict(attrs))
        if tag in ("meta", "link"):
            self.tree.end(tag)
        else:
            self.open.append(tag)

    def handle_endtag(self, tag):
        assert self.open.pop() == tag
        self.tree.end(tag)

    def handle_data(self, data):
        if self.open:
            self.tree.data(data)


def text(element):
    return "".join(element.itertext())


def number(words):
    return float(words.replace(",", "").replace("−", "-").rstrip("%"))


def of_class(element, *names):
    return [each for each in element.iter() if set(names) <= set(each.get("class", "").split())]


def section(page, name):
    return page.find(f".//section[@id='{name}']")


def cells(table):
    return [[text(cell) for cell in row[1:]] for row in table[1:]]


def figures(page):
    return {text(pair[0]): number(text(pair[1])) for pair in page.find(".//dl")}


def numbers(path):
    return [float(word) for word in re.findall(r"-?[\d.]+", path.get("d"))]


def points(path):
    values = numbers(path)
    return list(zip(values[::2], values[1::2]))


def column(values, name="x"):
    return "\n".join([name, *map(str, values)]) + "\n"


class ReportTest(ToolTest):
    def model(self, family="gaussian", header=None, **parameters):
        keys = {"format": "libmarkov", "version": 1, "kind": "hmm", "family": family}
        parameters = {"transitions": STICKY} | parameters
        return self.write(json.dumps(keys | (header or {}) | {"parameters": parameters}), "m.json")

    def two_levels(self, **parameters):
        return self.model(means=[0, 10], covariances=[1, 1], **parameters)

    def report(self, model, data, *options):
        """The page, which must be well formed, with finite drawings and nothing from outside."""
        self.succeeds("report", model, data, *options, "-o", "page.html")
        self.html = (self.folder / "page.html").read_text(encoding="utf-8")
        parser = Parser()
        parser.feed(self.html)
        page = parser.tree.close()
        self.assertEqual(len(page.findall(".//section")), 6)
        self.assertNotRegex(page.find(".//style").text, r"url\(|@import")
        for element in page.iter():
            self.assertNotIn(element.tag, ("script", "img", "iframe", "a"))
            self.assertEqual(element.get("href", "data:,"), "data:,")
            for name in ("d", "x", "y"):
                self.assertRegex(element.get(name, ""), r"^[-\d. MLHVmlhvz]*$")
        return page

    def crowd(self, states, columns, rows):
        """Every state and colour in every pixel, as far as the rows allow."""
        model = self.model(
            header={"covariance": "spherical"},
            transitions=[[1 / states] * states] * states,
            means=[[state] * columns for state in range(states)],
            covariances=[0.1] * states,
        )
        lines = [",".join(f"c{index}" for index in range(columns))]
        for row in range(rows):
            level = (row * row // 7 + row) % 1009 % states + row * 37 % 11 / 50
            lines.append(",".join([f"{level:.2f}"] * columns))
        return model, self.write("\n".join(lines) + "\n")
