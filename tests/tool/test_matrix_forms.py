"""Matrices and edges as people save them. One step from each state shows what was read."""

import struct

from harness import ToolTest

ROWS = [[0.25, 0.75], [1, 0]]
BANNER = "%%MatrixMarket matrix "


class ChainFormTest(ToolTest):
    def reads(self, content, *options, names="ab", rows=ROWS, says=None):
        """`says` is part of a notice; None means that there is no notice."""
        with self.subTest(content):
            command = ["step", self.write(content), *options]
            for name, row in zip(names, rows):
                result = self.json(*command, "--start", name)
                self.assertEqual(result["states"], list(names))
                self.assert_close(result["distribution"], row, 1e-15)
            messages = self.succeeds(*command).stderr
            if says is None:
                self.assertEqual(messages, "")
            else:
                self.assertIn(says, messages)

    def refuses(self, content, *phrases, options=()):
        with self.subTest(content):
            self.fails(["step", self.write(content), *options], "data.csv", *phrases)


class Matrices(ChainFormTest):
    def test_names(self):
        self.reads("a,0.25,0.75\nb,1,0\n")
        self.reads("from/to,b,a\na,0.75,0.25\nb,0,1\n")
        self.reads(", A ,B\na,0.25,0.75\nb,1,0\n")
        self.reads("b,a,from\n0.75,0.25,a\n0,1,b\n")
        self.reads("     a    b\na 0.25 0.75\nb 1.00 0.00\n")
        self.reads(",a,b\n0,0.25,0.75\n1,1,0\n", says="order of the columns")
        self.reads(",2,1\n1,0.75,0.25\n2,0,1\n", names="12")
        self.reads("0.5,1.5\n0.25,0.75\n1,0\n", names=["0.5", "1.5"])
        self.reads("a,1\n0.25,0.75\n1,0\n", names="a1")
        self.refuses(",a,b\na,0.25,0.75\nc,1,0\n", "line 3", "'c'")
        self.refuses("0.25,0.75\n0.25,0.75\n1,0\n", "2 columns but 3 rows")

    def test_dialects(self):
        self.reads("a;b\n0,25;0,75\n1;0\n".encode("utf-16"))
        self.reads("0,25 0,75\n1 0\n", names="01", says="count from 0")
        self.reads("Weather;;\n;;\n;a;b\na;0,25;0,75\nb;1;0\n", says="title")
        self.assertEqual(
            self.json("step", "-", stdin=self.piped("a,b\n0,1\n1,0\n"))["states"], ["a", "b"]
        )

    def test_one_state(self):
        self.reads("1\n", names="0", rows=[[1]], says="count from 0")
        self.assert_close(self.json("analyze", "data.csv")["stationary"], [1])

    def test_edges_are_not_taken_for_a_matrix(self):
        self.refuses("from,to,p\n1,2,1\n2,1,0.5\n2,2,0.5\n", "--edges", options=["--normalise"])
        self.refuses("from,to,weight\na,b,1\nb,a,2\n", "line 1", "--edges")
        self.reads("source,target\n0.25,0.75\n1,0\n", names=["source", "target"])

    def test_other_notations_are_named(self):
        self.refuses("1/2,1/2\n1/3,2/3\n", "line 2", "'2/3'", "fractions")
        self.refuses("[[0.9, 0.1],\n [0.5, 0.5]]\n", "line 2", "brackets")

    def test_percentages(self):
        self.reads("a,b\n25%,75%\n100%,0%\n")
        self.reads("a,b\n25,75\n100,0\n", says="percentages")
        self.reads("a,b\n33,66\n100,0\n", rows=[[1 / 3, 2 / 3], [1, 0]], says="renormalised")
        self.refuses("a,b\n25,75\n90,0\n", "line 3", "90, not 100")
        self.refuses("a,b\n25,75\n1,0\n", "--normalise")

    def test_columns_that_sum_to_one(self):
        self.refuses("a,b\n0.25,1\n0.75,0\n", "columns sum to 1", "--transpose")
        self.reads("a,b\n0.25,1\n0.75,0\n", "--transpose")
        self.assertIn("--transpose", self.succeeds("step", "data.csv", "--normalise").stderr)

    def test_margins(self):
        self.reads("a,b,note\n0.25,0.75,new\n1,0,\n", says="'note'")
        self.reads(",a,b,Total\na,1,3,4\nb,2,0,2\nTotal,3,3,6\n", "--normalise", says="totals")
        self.reads(",a,b\na,1,3\nb,2,0\nTotal,3,3\n", "--normalise", says="'Total'")
        self.reads(",a,mean\na,0.25,0.75\nmean,1,0\n", names=["a", "mean"])

    def test_numpy(self):
        def array(shape, *values):
            header = f"{{'descr': '<f8', 'fortran_order': False, 'shape': {shape}, }}\n".encode()
            return b"\x93NUMPY\1\0" + struct.pack(
                f"<H{len(header)}s4d", len(header), header, *values
            )

        self.reads(array((2, 2), 0.25, 0.75, 1, 0), names="01")
        self.refuses(array((2, 2), 0.25, 0.75, 2, -1), "[1, 1]", "negative")
        self.refuses(array((1, 4), 0.25, 0.75, 0, 0), "square")


class MatrixMarket(ChainFormTest):
    def test_kinds(self):
        for content in [
            "coordinate real general\n% A note\n\n2 2 3\n1 1 0.25\n1 2 7.5e-1\n2 1 1\n",
            "array real general\r\n2 2\r\n0.25\r\n1\r\n0.75\r\n0\r\n",
        ]:
            self.reads(BANNER + content, names="12")
        for content in [
            "coordinate integer symmetric\n2 2 2\n1 1 1\n2 1 3\n",
            "array integer symmetric\n2 2\n1\n3\n0\n",
        ]:
            self.reads(BANNER + content, "--normalise", names="12")
            self.refuses(BANNER + content, "state 1", "--normalise")
        pattern = BANNER + "coordinate pattern symmetric\n2 2 2\n1 1\n2 1\n"
        self.reads(pattern, names="12", rows=[[0.5, 0.5], [1, 0]])
        rounded = BANNER + "coordinate real general\n2 2 3\n1 1 0.33\n1 2 0.66\n2 1 1\n"
        self.reads(rounded, names="12", rows=[[1 / 3, 2 / 3], [1, 0]], says="renormalised 1 row")

    def test_bad_files(self):
        for content, *phrases in [
            ("coordinate complex general\n", "line 1", "'complex'"),
            ("coordinate real general\n2 3 1\n", "line 2", "as many rows"),
            ("coordinate real general\n2 2 2\n1 2 1\n", "line 3", "ends"),
            ("coordinate real general\n2 2 1\n1 2 1\n2 1 1\n", "line 4", "more entries"),
            ("coordinate real general\n2 2 1\n0 2 1\n", "line 3", "from 1 to 2"),
            ("coordinate real symmetric\n2 2 2\n1 2 1\n2 1 1\n", "line 4", "one side"),
            ("array real general\n99999 99999\n1\n", "line 2", "too short"),
        ]:
            self.refuses(BANNER + content, *phrases)


class Edges(ChainFormTest):
    def test_headers(self):
        self.reads("a,a,1\na,b,3\nb,a,2\n", "--edges")
        self.reads("Weight;Target;Source\n0,5;a;a\n1,5;b;a\n2;a;b\n", "--edges")
        self.reads("page,link,count\na,a,1\na,b,3\nb,a,2\n", "--edges")
        self.reads("a b\nb a\n", "--edges", rows=[[0, 1], [1, 0]])
        self.reads("1,1\n1,2\n2,1\n", "--edges", names="12", rows=[[0.5, 0.5], [1, 0]])
        self.reads("a,a,1\nb,a,3\na,b,2\n", "--edges", "--transpose")
        self.refuses("page,link\na,b\nb,a\n", "line 1", "--header", options=["--edges"])
        self.reads("page,link\na,b\nb,a\n", "--edges", "--header", "yes", rows=[[0, 1], [1, 0]])

    def test_comments(self):
        snap = "# Directed graph\n# Nodes: 2 Edges: 3\n# FromNodeId\tToNodeId\n0\t0\n0\t1\n1\t0\n"
        self.reads(snap, "--edges", names="01", rows=[[0.5, 0.5], [1, 0]], says="comments")
        self.reads("% asym weighted\n1 1 1\n1 2 3\n2 1 2\n", "--edges", names="12", says="comments")
