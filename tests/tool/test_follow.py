"""markov filter --follow."""

import json
import math
import subprocess

import models
from harness import ToolTest


class Follow(ToolTest):
    def begin(self, model, *options):
        command = ["filter", self.write(model, "m.json"), "--follow", *options]
        self.process = self.start(*command, stdin=subprocess.PIPE, stderr=subprocess.PIPE)

    def ask(self, line):
        """The answer, while the input is still open."""
        self.process.stdin.write(line + "\n")
        self.process.stdin.flush()
        return self.process.stdout.readline().rstrip("\n")

    def probabilities(self, lines):
        return [self.ask(line).split(",")[-2:] for line in lines]

    def test_each_line_is_answered_as_the_batch_filter_does(self):
        lines = ["2024-01-01,0.4", "2024-01-02,NA", "2024-01-03,5", "2024-01-04,-1.5"]
        self.begin(models.gaussian())
        self.assertEqual(self.ask("day,x"), "day,x,state_0,state_1")
        rows = [self.ask(line).split(",") for line in lines]
        self.assertEqual(self.process.communicate()[0], "")
        self.assertEqual(self.process.returncode, 0)
        self.assert_close([row[2:] for row in rows], models.filtered([0.4, None, 5, -1.5]))
        batch = self.csv("filter", "m.json", self.write("\n".join(["day,x", *lines])))[1:]
        self.assertEqual([row[:2] for row in rows], [row[:2] for row in batch])
        self.assert_close([row[2:] for row in rows], [[float(p) for p in r[2:]] for r in batch])

    def test_the_transform_is_applied(self):
        self.begin(models.gaussian("log-return(price)"))
        self.ask("price")
        expected = models.filtered([None, math.log(2), math.log(50), None, None, 0.0])
        prices = ["1", "2", "100", "NA", "7", "7"]
        self.assert_close(self.probabilities(prices), expected)
        batch = self.json("filter", "m.json", self.write("\n".join(["price", *prices])))
        self.assert_close(batch["probabilities"], expected)
        self.assertEqual(self.ask("0"), "")
        self.assertIn("line 8", self.process.communicate()[1])
        self.assertEqual(self.process.returncode, 1)

    def test_bare_numbers_and_json(self):
        self.begin(models.gaussian(), "--json")
        answers = [json.loads(self.ask(line)) for line in ["0.5", "3"]]
        self.assert_close([each["probabilities"] for each in answers], models.filtered([0.5, 3]))
        score = math.log(sum(models.weights([0.5, 3]).values()))
        self.assert_close(answers[1]["log_likelihood"], score)

    def test_sequences_may_take_turns(self):
        self.begin(models.gaussian("diff(x)"), "--sequence", "id")
        self.ask("id,x")
        rows = self.probabilities(["a,1", "b,10", "a,6", "b,10.5"])
        self.assert_close(rows[0::2], models.filtered([None, 5]))
        self.assert_close(rows[1::2], models.filtered([None, 0.5]))

    def test_symbols(self):
        self.begin(models.categorical())
        self.ask("base")
        self.assert_close(self.probabilities("GAT"), models.filtered("GAT"))
        self.assertEqual(self.ask("Z"), "")
        self.assertRegex(self.process.communicate()[1], "line 5.*'Z' is not among")

    def follows(self, content, values, model=None, says=""):
        with self.subTest(content):
            command = ["filter", self.write(model or models.gaussian(), "m.json"), "--follow"]
            result = self.succeeds(*command, "--json", stdin=self.piped(content))
            answers = [json.loads(line)["probabilities"] for line in result.stdout.splitlines()]
            self.assert_close(answers, models.filtered(values))
            self.assertIn(says, result.stderr)

    def test_the_forms_of_a_table(self):
        for content, says in [
            ("\ufeffday; X \r\nMon;0,5\r\nTue;3\r\n", ""),
            ('sep=|\n"day"|"x"\r"a|b"|"0.5"\r\r# note\rc|3', "blank lines are skipped"),
            ("day\tx\nM\xe4r\t50%\nApr\t3\n".encode("cp1252"), "Windows-1252"),
            ("Readings, by day\n\nday;x\nMon;0.5\nTue;3\n", "line 3, column 2 ('x'): the lines"),
            ("t,x\ns,m/s\nTime,\n1,0.5\n2,3\n", "line 2: skipped as more of the header"),
            ("2020,x\n1,0.5\n2,3\n", ""),
            ("2024-01-01 09:00,0.5\n2024-01-01 09:01,3\n", "using 'column_2'"),
        ]:
            self.follows(content, [0.5, 3], says=says)
        self.follows("x\n0.5\n\n-nan\n3\n", [0.5, None, None, 3], says="read as missing")
        self.follows("G\nA\n", "GA", models.categorical())
        self.follows("Mon,G\nTue,A\n", "GA", models.categorical())

    def test_a_header_without_the_column(self):
        command = ["filter", self.write(models.gaussian(), "m.json"), "--follow"]
        for content in ["day,y\nMon,1\n", "day,y\n"]:
            self.fails([*command, self.write(content)], "line 1: no column is named 'x'", "'y'")

    def test_without_it_data_is_required(self):
        self.fails(["filter", self.write(models.gaussian(), "m.json")], "DATA", code=2)
