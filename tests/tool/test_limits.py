"""Past each limit of docs/limits.md, the refusal is clear in an address space of 1 GB."""

import resource
import struct
import subprocess

import models
from harness import WEATHER, ToolTest

MIB = 1 << 20
HUGE = 2**62


def npy_header(shape, kind="<f8"):
    text = f"{{'descr': '{kind}', 'fortran_order': False, 'shape': {shape}}}\n".encode()
    return b"\x93NUMPY\x01\x00" + struct.pack("<H", len(text)) + text


class Limits(ToolTest):
    def setUp(self):
        super().setUp()
        self.model = self.write(models.gaussian(), "model.json")
        self.data = self.write("x\n0.5\n4.5\n3.5\n")

    def capped(self, *arguments, memory=10**9, **options):
        """The exit code and the messages. Each thread reserves address space, so there is one."""
        process = self.start(
            *arguments,
            *(() if "--threads" in arguments else ("--threads", 1)),
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (memory, memory)),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            **options,
        )
        messages = process.communicate()[1]
        return process.returncode, messages

    def refuses(self, arguments, *phrases, code=1, **options):
        status, messages = self.capped(*arguments, **options)
        self.assertEqual(status, code, messages)
        for phrase in phrases:
            self.assertIn(phrase, messages)

    def accepts(self, *arguments):
        status, messages = self.capped(*arguments)
        self.assertEqual(status, 0, messages)

    def larger_than_memory(self, head, name):
        """A sparse file of 2 GB."""
        with open(self.folder / name, "wb") as file:
            file.write(head)
            file.truncate(2 * 10**9)
        return name

    def endless(self, head, body):
        """A pipe for `stdin` that gives `head`, and then `body` for ever."""
        script = 'printf %s "$0"; while printf %s "$1"; do :; done'
        writer = subprocess.Popen(["sh", "-c", script, head, body], stdout=subprocess.PIPE)
        self.addCleanup(writer.__exit__, None, None, None)
        return writer.stdout

    def test_line_length(self):
        longest = "1,%s\n" % ("a" * (16 * MIB - 3))
        self.accepts("score", self.model, self.write(f"x,note\n{longest}2,b\n"))
        table = self.write(f"x,note\n1{longest}2,b\n")
        for command in [("score", self.model), ("converge",), ("converge", "--edges")]:
            self.refuses([*command, table], "line 2", "limit of 16 MiB")
        market = "%%MatrixMarket matrix array real general\n1 1\n" + "1" * 40 * MIB
        self.refuses(["converge", self.write(market)], "line 3", "limit of 16 MiB")

    def test_a_skipped_line_of_any_length_takes_no_memory(self):
        # The short ones end around the edge of a block.
        for length in [*range(65532, 65538), 70 * MIB]:
            table = self.write(b"a" * length + b"\r\nx\r\n1\r\n2\r\n3\r\n4,5\r\n")
            arguments = ["score", self.model, table, "--skip-lines", 1, "--delimiter", "comma"]
            self.refuses(arguments, "line 6", "the header on line 2", memory=150 * MIB)

    def test_cells_in_a_row(self):
        self.accepts("score", self.model, self.write("x,y\n1,2\n3,4" + "," * (MIB - 2) + "\n"))
        for cells in (MIB + 1, 15 * MIB):
            table = self.write("x,y\n1,2\n3,4" + "," * (cells - 2) + "\n")
            self.refuses(["score", self.model, table], "line 3", "limit of 1048576 cells")

    def test_streams_without_end(self):
        for head, body, phrase in [
            ("x\n1\n", "1" * 4096, "limit of 16 MiB"),
            ('x,y\n1,2\n3,"4\n', "5,6.000000000000\n" * 256, "quot"),
        ]:
            stream = self.endless(head, body)
            self.refuses(["filter", "--follow", self.model, "-"], "line 3", phrase, stdin=stream)

    def test_sizes_that_npy_claims(self):
        for head, phrase in [
            (npy_header((10**9, 10**9)), "promises 1000000000 x 1000000000"),
            (b"\x93NUMPY\x02\x00" + struct.pack("<I", 10**9), "limit is 1048576"),
        ]:
            array = self.larger_than_memory(head, "data.npy")
            self.refuses(["score", self.model, array], "data.npy", phrase)
            self.refuses(["converge", array], "data.npy", phrase)
        wide = self.write(npy_header((1, MIB + 1), "|u1") + bytes(MIB + 1), "wide.npy")
        self.refuses(["fit", wide], "1048577 columns", "limit is 1048576")

    def test_sizes_that_matrix_market_claims(self):
        for form, sizes, phrase in [
            ("array", "100000 100000", "too short for 10000000000 entries"),
            ("coordinate", "9 9 1000000000000", "too short for 1000000000000 entries"),
            ("coordinate", "10000003 10000003 1", "limit is 10000000"),
            ("coordinate", "2147483648 2147483648 1", "from 1 to 2147483647"),
        ]:
            matrix = self.write(f"%%MatrixMarket matrix {form} real general\n{sizes}\n1 1 1\n")
            self.refuses(["converge", matrix], "line 2", phrase)

    def test_labels_claim_no_size(self):
        self.accepts("converge", "--edges", self.write(f"from,to\n0,{HUGE}\n{HUGE},0\n"))

    def test_fasta_lines_have_no_limit(self):
        model = self.write(models.categorical(), "bases.json")
        self.accepts("score", model, self.write(">one\n" + "ACGT" * 5 * MIB, "long.fa"))

    def test_model_files(self):
        for text in ("[" * MIB, '{"a":' * MIB):
            self.refuses(["score", self.write(text, "deep.json"), self.data], "more than 32 deep")
        table = self.endless("x\n", "0.5\n" * 1024)
        self.refuses(["score", "/dev/stdin", self.data], "line 1, column 1", stdin=table)
        empty = self.larger_than_memory(b"{", "empty.json")
        self.refuses(["score", empty, self.data], "line 1, column 2", "NUL")

    def test_sizes_of_a_fit(self):
        for options, phrase in [
            ("--states 8193", "1 to 8192"),
            (f"--states {HUGE}", "1 to 8192"),
            ("--states 2..8193", "8192"),
            ("--states 2 --family gaussian_mixture --components 4097", "limit is 4096"),
            (f"--states 2 --family regression --lags {HUGE}", "limit is 4095"),
            (f"--states 2 --starts {HUGE}", "1000000"),
        ]:
            with self.subTest(options):
                self.refuses(["fit", self.data, *options.split()], phrase)
        self.refuses(["fit", self.data, "--threads", 4097], "to 4096", code=2)

    def test_columns_of_a_fit(self):
        values = struct.pack("<3f", 0.5, 1.5, 4.5) * 2731 + struct.pack("<f", 2.5) * 8193
        wide = self.write(npy_header((2, 8193), "<f4") + values, "wide.npy")
        columns = [f"--columns=column_{column + 1}" for column in range(8193)]
        self.refuses(["fit", wide, "--states", 1, *columns], "8193 columns", "8192")

    def test_transitions_that_vary(self):
        names = [f"c{column}" for column in range(33)]
        table = self.write(",".join(["x", *names]) + "\n" + f"0.5{',0' * 33}\n1.5{',1' * 33}\n")
        fit = ["fit", table, "--columns", "x", "--covariates"]
        self.refuses([*fit, ",".join(names), "--states", 2], "33", "32")
        self.refuses([*fit, "c0", "--states", 129], "129", "128")
        self.refuses([*fit, "c0", "--states", 2, "--matrices", HUGE], "to 16777216")

    def test_states_of_a_printed_matrix(self):
        states = self.write("state\n" + "".join(f"s{state}\n" for state in range(5001)))
        self.refuses(["estimate", states], "5001 states", "--edges")

    def test_counts_of_steps(self):
        for arguments in [
            ["simulate", WEATHER, "--steps", 2**63 - 1],
            ["simulate", WEATHER, "--paths", HUGE],
            ["sample", self.model, "--rows", 2**40 + 1],
            ["sample", self.model, "--sequences", HUGE],
            ["forecast", self.model, self.data, "--steps", HUGE],
            ["decode", self.model, self.data, "--best", HUGE],
            ["decode", self.model, self.data, "--samples", HUGE],
        ]:
            with self.subTest(arguments):
                self.refuses(arguments, arguments[-2], f"limit of {2**40} values", code=2)
        self.accepts("step", WEATHER, "--steps", 2**63 - 1)
        self.refuses(["step", WEATHER, "--steps", 2**63], "--steps", f"to {2**63 - 1}", code=2)

    def test_within_the_limits_but_not_the_memory(self):
        self.refuses(["sample", self.model, "--rows", 2**39], "out of memory")
        self.refuses(["decode", self.model, self.data, "--samples", 2**37], "out of memory")
