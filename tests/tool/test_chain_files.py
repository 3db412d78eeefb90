"""The ways to load a chain, which all its commands share."""

from harness import ToolTest

COMMANDS = ["step", "converge", "analyze", "simulate"]


class Matrices(ToolTest):
    def test_names_may_be_absent_or_label_the_rows_too(self):
        for content, names in [
            ("0.4,0.6\n1,0\n", ["0", "1"]),
            ("0,1\n0.4,0.6\n1,0\n", ["0", "1"]),
            (",a,b\na,0.4,0.6\nb,1,0\n", ["a", "b"]),
            ("from,2,1\n2,0.4,0.6\n1,1,0\n", ["2", "1"]),
        ]:
            with self.subTest(content):
                result = self.json("step", self.write(content), "--start", names[0])
                self.assertEqual(result["states"], names)
                self.assert_close(result["distribution"], [0.4, 0.6])
        self.assertIn("first line", self.succeeds("step", self.write("0,1\n1,0\n")).stderr)

    def test_rounded_rows_are_renormalised_with_a_notice(self):
        self.write("a,b,c\n0.33,0.33,0.33\n0,1,0\n0.5,0.501,0\n")
        for command in COMMANDS:
            self.assertRegex(self.succeeds(command, "data.csv").stderr, r"2 rows .* 0\.01\n")
        result = self.json("step", "data.csv", "--start", "a")
        self.assert_close(result["distribution"], [1 / 3] * 3, 1e-15)
        self.assertEqual(self.succeeds("step", "data.csv", "--normalise").stderr, "")

    def test_other_rows_need_normalise(self):
        self.fails(["step", self.write("a,b\n1,0\n0.5,0.489\n")], "line 3", "0.989", "--normalise")
        self.write("a,b\n0.5,0.5\n1,3\n")
        result = self.json("step", "data.csv", "--start", "b", "--normalise")
        self.assert_close(result["distribution"], [0.25, 0.75])

    def test_bad_matrices(self):
        for content, *phrases in [
            ("a,b\n0.5,0.5\n1.5,-0.5\n", "line 3, column 2", "-0.5"),
            ("a,b\n0.5,0.5\n1,\n", "line 3, column 2", "missing"),
            ("a,b\n0.5,half\n1,0\n", "line 2, column 2", "'half'"),
            ("a,a\n0.5,0.5\n1,0\n", "line 1, column 2", "name"),
            ("a,b\n1,0\n", "2 columns but 1 row"),
            ("1,2\n1,0\n", "line 1", "sums to 3"),
            (",a,b\na,1,0\nb,2,-1\n", "line 3, column 3"),
            ("a,b\n1,0\n0,0\n", '"b"', "--dangling"),
            ("from,to\n1,2\n2,3\n3,1\n", "--edges"),
        ]:
            for command in COMMANDS:
                with self.subTest(content):
                    self.fails([command, self.write(content)], "data.csv", *phrases)


class Edges(ToolTest):
    def moves(self, start, *options):
        result = self.json("step", "--edges", "data.csv", "--start", start, *options)
        return result["distribution"]

    def test_states_are_labels(self):
        for content, names in [
            ("from,to\n10,1\n1,2\n2,10\n", ["1", "2", "10"]),
            ("from,to\nto,be\nbe,or\nor,to\n", ["be", "or", "to"]),
            ("to,from\nb,a\nc,b\na,c\n", ["a", "b", "c"]),
        ]:
            result = self.json("step", self.write(content), "--edges", "--start", names[0])
            self.assertEqual((result["states"], result["distribution"]), (names, [0, 1, 0]))

    def test_weights_and_repeats(self):
        self.write("from,to,year\na,a,1\na,b,2\na,b,5\nb,a,1\n")
        self.assert_close(self.moves("a"), [1 / 8, 7 / 8])
        self.assertIn("weights", self.succeeds("step", "--edges", "data.csv").stderr)
        self.assert_close(self.moves("a", "--columns", "from,to"), [1 / 3, 2 / 3])
        self.assert_close(self.moves("a", "--columns", "to,from,year"), [1 / 2, 1 / 2])

    def test_pagerank(self):
        # With damping d, the first page has rank 1 / (2 + d).
        command = ["converge", "--edges", self.write("from,to\n1,2\n"), "--damping", 0.85]
        self.assert_close(self.json(*command)["distribution"], [1 / 2.85, 1.85 / 2.85])
        self.assertIn("1 state with no way out", self.succeeds(*command).stderr)

    def test_restarts_and_dangling_states(self):
        self.write("from,to\na,b\nb,c\n")
        self.fails(["step", "--edges", "data.csv"], '"c"', "--dangling", "--damping")
        damped = ["--damping", 0.6, "--restart", "a=3,b"]
        self.assert_close(self.moves("b", *damped), [0.3, 0.1, 0.6])
        for rule, expected in [
            ("restart", [0.75, 0.25, 0]),
            ("uniform", [0.5, 0.3, 0.2]),
            ("stay", [0.3, 0.1, 0.6]),
        ]:
            self.assert_close(self.moves("c", *damped, "--dangling", rule), expected)
        self.fails(["step", "--edges", "data.csv", "--restart", "z"], "'z'", "'a', 'b', 'c'")

    def test_bad_edges(self):
        for content, *phrases in [
            ("from,to\na,b\nb,\n", "line 3, column 2", "missing"),
            ("from,to,weight\na,a,1\na,a,-1\n", "line 3, column 3", "negative"),
            ("from,to,weight\na,a,\n", "line 2, column 3", "missing"),
            ("w,x,y,z\n1,1,1,1\n", "--columns"),
        ]:
            with self.subTest(content):
                self.fails(["step", "--edges", self.write(content)], "data.csv", *phrases)
