"""FASTA and NumPy files as DATA."""

import math
import struct
import subprocess

from harness import LAMBDA, TOOL, ToolTest, strict_json

FIT = ["fit", "data", "--states", 1]


def npy(values, shape, descr="<f8", code="d", fortran=False, version=1):
    header = f"{{'descr': {descr!r}, 'fortran_order': {fortran}, 'shape': {shape}, }}  \n".encode()
    length = struct.pack("<H" if version == 1 else "<I", len(header))
    body = struct.pack(f"{'>' if descr[0] == '>' else '<'}{len(values)}{code}", *values)
    return b"\x93NUMPY" + bytes([version, 0]) + length + header + body


class FormatTest(ToolTest):
    def fit(self, content, *options):
        self.write(content, "data")
        return self.json(*FIT, *options)

    def refuses(self, content, *phrases, options=()):
        self.write(content, "data")
        self.fails([*FIT, *options], *phrases)

    def piped(self, content):
        command = [TOOL, "fit", "-", "--states", "1", "--json"]
        result = subprocess.run(command, input=content, capture_output=True, check=True)
        return strict_json(result.stdout)


class Fasta(FormatTest):
    def test_spellings_of_the_same_records(self):
        clean = ">one first, of two\nAACG\nTA\n>two\nNACR\n"
        for content in [
            clean,
            clean.lower(),
            clean.rstrip(),
            clean.replace("\n", "\r\n"),
            clean.replace("\n", "\r"),
            "\n" + clean.replace("\n", " \n\n"),
            "; a comment\n" + clean.replace("AACG", "AA CG"),
            "\ufeff" + clean,
            clean.encode("utf-16"),
            clean + ">nothing\n",
        ]:
            with self.subTest(content):
                fit = self.fit(content)
                self.assertEqual((fit["rows"], fit["sequences"]), (10, 2))
                self.assertEqual(fit["symbols"], list("ACGT"))
                self.assert_close(
                    fit["parameters"]["probabilities"], [[4 / 8, 2 / 8, 1 / 8, 1 / 8]]
                )
        self.assertEqual(self.piped(clean.encode()), self.fit(clean))

    def test_a_genome_scores_as_its_column_does(self):
        bases = "".join(LAMBDA.read_text().split()[1:])
        fit = self.json("fit", LAMBDA, "--states", 2, "--starts", 1, "-o", "model.json")
        self.write(f">lambda\n{bases}\n" * 7, "data")
        scores = self.json("score", "model.json", "data")["sequence_scores"]
        self.assert_close(scores, [fit["log_likelihood"]] * 7, 1e-5)

    def test_rna_suits_a_model_of_dna(self):
        self.assertEqual(self.fit(">r\nACGUU\n")["symbols"], list("ACGU"))
        self.fit(">d\nACGTT\n", "-o", "model.json")
        score = self.json("score", "model.json", self.write(">r\nuUn\n"))
        self.assert_close(score["log_likelihood"], 2 * math.log(0.4))

    def test_n_is_an_amino_acid(self):
        fit = self.fit(">p\nMNnLX*\n")
        self.assertEqual(fit["symbols"], list("LMN"))
        self.assert_close(fit["parameters"]["probabilities"], [[0.25, 0.25, 0.5]])

    def test_rows_have_their_record_and_position(self):
        self.fit(">a x\nAc\n>\nNG\n", "-o", "model.json")
        self.assertEqual(
            self.succeeds("decode", "model.json", "data").stdout.split(),
            [
                "record,position,base,state",
                "a,1,A,0",
                "a,2,C,0",
                "record_2,1,N,0",
                "record_2,2,G,0",
            ],
        )

    def test_a_repeated_name_is_pointed_out(self):
        result = self.succeeds("estimate", self.write(">a 1\nACGT\n>b\nAC\n>a 2\nTGCA\n"))
        self.assertIn("several records are named 'a'", result.stderr)

    def test_estimate_counts_within_records(self):
        counts = self.json("estimate", self.write(">a\nAACNG\n>b\nTA\n"))["counts"]
        self.assertEqual(counts, [[1, 1, 0, 0], [0] * 4, [0] * 4, [1, 0, 0, 0]])

    def test_refusals(self):
        self.refuses(">a\r\nACGT\r\nAC7T\r\n", "line 3", "'7'")
        self.refuses(">a\nACGT\n>b\nACGTACGTE\n", "record 'b', position 9", "'E'")
        self.refuses(">a\n>b\n", "no FASTA record has any letters")
        self.refuses(">a\nACGT\n", "FASTA", options=["--family", "poisson"])
        self.refuses(">a\nACGT\n", "FASTA", options=["--transform", "diff"])

    def test_a_table_may_begin_with_the_same_sign(self):
        self.assertEqual(self.fit(">5mm,x\n1,5\n2,9\n6,1\n")["columns"], [">5mm", "x"])


class Npy(FormatTest):
    def means(self, content, *options):
        return self.fit(content, *options)["parameters"]["means"][0]

    def test_each_type_in_either_byte_order(self):
        types = ["f8", "f4", "f2", "i8", "i4", "i2", "i1", "u8", "u4", "u2", "u1", "b1"]
        for name, code in zip(types, "dfeqihbQIHB?"):
            values = {"f": [-1.5, 2**-20, 6], "i": [-100, 2, 8], "u": [200, 1, 9], "b": [1, 0, 1]}
            for order in "<>":
                with self.subTest(order + name):
                    content = npy(values[name[0]], (3,), order + name, code)
                    self.assert_close(self.means(content), [sum(values[name[0]]) / 3])

    def test_versions_and_orders(self):
        for version in (1, 2, 3):
            self.assert_close(self.means(npy([1, 5, 2, 9, 6, 1], (3, 2), version=version)), [3, 5])
        content = npy([1, 2, 6, 5, 9, 1], (3, 2), fortran=True)
        self.assert_close(self.means(content), [3, 5])
        self.assert_close(self.means(content, "--columns", "column_2"), [5])
        self.assertEqual(self.piped(content), self.fit(content))

    def test_nan_is_missing_and_rows_pass_through(self):
        self.assert_close(
            self.means(npy([1.5, math.nan, 1e6], (3,)), "-o", "model.json"), [500000.75]
        )
        rows = self.csv("decode", "model.json", "data")
        self.assertEqual([row[0] for row in rows], ["column_1", "1.5", "", "1000000"])

    def test_a_missing_code_matches_in_the_array_s_own_type(self):
        for descr, code, gap in [("<f8", "d", -999.9), ("<f4", "f", -999.9), ("<i2", "h", -999)]:
            content = npy([1, gap, 5], (3,), descr, code)
            self.assert_close(self.means(content, "--missing", ".", "--missing", gap), [3])

    def test_lines_cannot_be_skipped(self):
        for option in ["--skip-lines", "--skip-footer"]:
            self.refuses(npy([1, 2, 5], (3,)), option, ".npy", options=[option, 1])
            self.refuses(">one\nACGT\n", option, "FASTA", options=[option, 1])

    def test_symbols(self):
        fit = self.fit(npy([10, 9, 10, 10], (4,), "|u1", "B"), "--family", "categorical")
        self.assertEqual(fit["symbols"], ["9", "10"])
        self.assert_close(fit["parameters"]["probabilities"], [[0.25, 0.75]])

    def test_refusals(self):
        good = npy([1, 2, 6], (3,))
        for content, cause in [
            (good[:-1], "holds 23 bytes"),
            (good + good, "promises 3 x 1"),
            (npy([1], (2**61 + 1, 8)), "promises"),
            (good[:20], "ends within"),
            (good.replace(b"shape", b"shope"), "'shape'"),
            (npy([1], (-1,)), "'shape'"),
            (npy([1], (1,), version=4), "version 4"),
            (npy([1], ()), "0 dimensions"),
            (npy([1], (1, 1, 1)), "3 dimensions"),
            (npy([], (0,)), "empty"),
            (npy([1, 2], (1,), "<c16"), "'<c16'"),
            (npy([1], (1,), "|O"), "'|O'"),
            (npy([1], (1,), [("a", "<f8")]), "named fields"),
            (npy([1, math.inf], (2,)), "row 2, column 1"),
        ]:
            with self.subTest(cause):
                self.refuses(content, "data", cause)
