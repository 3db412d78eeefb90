"""Where results go, and that users' text in them stays text."""

import csv
import io
import os
import resource
import signal
import subprocess
from pathlib import Path

import models
from harness import NILE, ToolTest

FORMULAS = ["=1+2", "+A1", "-2+3", "@SUM(A1)", "\t=1", "\r=1", " =1", "-", "'=1", "-1e", "-inf"]
HARMLESS = ["-1.5", "-1,5", "+2", "-1.234,5", "-3e-7", "-4%", "2024-01-31", "a=b", "'tis", "a;=1"]


def as_csv(rows):
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(rows)
    return text.getvalue()


class Files(ToolTest):
    def setUp(self):
        super().setUp()
        self.write(models.gaussian(), "m.json")

    def test_a_file_gets_what_would_be_printed(self):
        self.write("x\n1\n5\n")
        self.write("old", "kept.csv")
        (self.folder / "kept.csv").chmod(0o640)
        (self.folder / "link.csv").symlink_to("kept.csv")
        for command in ["decode", "filter", "smooth", "residuals", "forecast", "sample"]:
            arguments = [command, "m.json", "data.csv"]
            self.assertEqual(self.succeeds(*arguments, "-o", "link.csv").stdout, "")
            written = (self.folder / "kept.csv").read_text()
            self.assertEqual(written, self.succeeds(*arguments).stdout)
        self.assertEqual((self.folder / "kept.csv").stat().st_mode & 0o777, 0o640)
        self.assertEqual(len(self.files()), 4)

    def test_the_longest_name_and_a_link_to_a_new_file(self):
        name = "x" * os.pathconf(self.folder, "PC_NAME_MAX")
        (self.folder / "link.csv").symlink_to(name)
        for target in ["link.csv", name]:
            self.succeeds("sample", "m.json", "-o", target)
            self.assertEqual(
                (self.folder / name).read_text(), self.succeeds("sample", "m.json").stdout
            )
        self.assertTrue((self.folder / "link.csv").is_symlink())

    def test_bad_input_leaves_the_old_file(self):
        self.write("old", "out.csv")
        self.fails(["decode", "m.json", self.write("x\n1\n2\nfog\n"), "-o", "out.csv"], "fog")
        for name in ["m.json", "data.csv"]:
            self.fails(["decode", "m.json", "data.csv", "-o", name], "would replace", code=2)

    def test_a_write_that_fails_midway_leaves_the_old_file(self):
        def limit_file_size():
            resource.setrlimit(resource.RLIMIT_FSIZE, (20, 20))

        self.write("x\n1\n5\n2\n6\n")
        self.write("sky\nsun\nrain\nsun\nsun\n", "days.csv")
        self.write("old", "out")
        (self.folder / "outward").symlink_to("absent")
        before = self.files()
        on_data = ["decode", "filter", "smooth", "residuals", "forecast", "report"]
        for command in [
            *([name, "m.json", "data.csv"] for name in on_data),
            ["sample", "m.json", "--rows", 50000],
            ["fit", NILE, "--states", 2],
            ["estimate", "days.csv", "--columns", "sky"],
        ]:
            for target in ["out", "outward"]:
                with self.subTest(command[0], target=target):
                    options = {"stderr": subprocess.PIPE, "preexec_fn": limit_file_size}
                    process = self.start(*command, "-o", target, **options)
                    self.assertRegex(process.communicate()[1], 'cannot write "?out')
                    self.assertEqual(process.returncode, 1)
                    self.assertEqual(self.files(), before)

    def test_a_kill_while_writing_leaves_the_old_file(self):
        self.write("old", "out.csv")
        before = self.files()
        for number in [signal.SIGTERM, signal.SIGKILL]:
            process = self.start("sample", "m.json", "--rows", 3_000_000, "-o", "out.csv")
            while not any(draft.stat().st_size for draft in self.folder.glob("*.tmp")):
                self.assertIsNone(process.poll())
            process.send_signal(number)
            self.assertEqual(process.wait(), -number)
            self.assertEqual((self.folder / "out.csv").read_text(), "old")
            if number == signal.SIGTERM:
                self.assertEqual(self.files(), before)

    def test_a_closed_pipe_ends_quietly(self):
        # Python ignores SIGPIPE, and here passes that on.
        command = ["sample", "m.json", "--rows", 200000]
        process = self.start(*command, stderr=subprocess.PIPE, restore_signals=False)
        self.assertEqual(process.stdout.readline(), "step,state,x\n")
        process.stdout.close()
        self.assertEqual(process.stderr.read(), "")
        self.assertEqual(process.wait(), -signal.SIGPIPE)

    def test_output_is_not_held_in_memory(self):
        def peak_kib(rows, *options):
            process = self.start("sample", "m.json", "--rows", rows, "--threads", 1, *options)
            process.stdout.read(1)  # The rest fills the pipe, and keeps the tool alive.
            status = Path(f"/proc/{process.pid}/status").read_text()
            return int(status.split("VmHWM:")[1].split()[0])

        # The draws take 12 bytes a row, and their text 24 or more.
        for options in [[], ["--json"]]:
            growth = peak_kib(2_100_000, *options) - peak_kib(100_000, *options)
            self.assertLess(growth * 1024 / 2_000_000, 20)


class Text(ToolTest):
    def test_formulas_are_guarded_and_numbers_are_not(self):
        self.write(models.gaussian(), "m.json")
        guarded = ["'" + text for text in FORMULAS]
        written = [text if text != "'=1" else "''=1" for text in FORMULAS]
        self.write(as_csv([["=note", "x"], *([text, 0.5] for text in written + HARMLESS)]))
        self.succeeds("decode", "m.json", "data.csv", "-o", "out.csv")
        with open(self.folder / "out.csv", newline="", encoding="utf-8") as file:
            self.assertEqual([row[0] for row in csv.reader(file)], ["'=note", *guarded, *HARMLESS])

    def test_guarded_names_read_back(self):
        names = sorted(["=a", "-b", "@c", "+", "-1", "'quoted"])
        self.write(as_csv([["=sky"], *([name] for name in names * 3)]))
        for options in [[], ["--edges"]]:
            self.succeeds("estimate", "data.csv", "--columns", "=sky", *options, "-o", "chain.csv")
            self.assertIn("'=a", (self.folder / "chain.csv").read_text())
            self.assertEqual(self.json("converge", "chain.csv", *options)["states"], names)
        for command in ["step", "simulate"]:
            rows = self.csv(command, "chain.csv", "--edges")
            self.assertIn("'@c", [cell for row in rows for cell in row])

    def test_a_sample_of_guarded_symbols_can_be_scored(self):
        self.write(models.categorical(["=a", "+", "-", "'@b"], "@base"), "m.json")
        self.succeeds("sample", "m.json", "-o", "drawn.csv")
        drawn = self.json("sample", "m.json")["values"]
        plain = self.write("\n".join(["base", *("ACGT"[symbol] for [symbol] in drawn)]))
        expected = self.json("score", self.write(models.categorical(), "plain.json"), plain)
        result = self.json("score", "m.json", "drawn.csv")
        self.assertEqual(result["log_likelihood"], expected["log_likelihood"])

    def test_json_escapes_text(self):
        name = 'a"b\\c\x1b</script>é'
        self.write(as_csv([[name], [1.5], [2], [4]]))
        self.assertEqual(self.json("fit", "data.csv", "--states", 1)["columns"], [name])

    def test_bytes_that_are_not_utf8(self):
        self.write(models.categorical(), "m.json")
        self.write(b">caf\xe9\xff\nACGT\n", "genome.fa")
        [run, *_] = self.json("decode", "m.json", "genome.fa", "--segments")["segments"]
        self.assertTrue(run["sequence"].startswith("caf"))
        self.fails(["fit", NILE, "--states", 1, "--columns", os.fsdecode(b"a\xff")], "a\ufffd")

    def test_summaries_and_messages_have_no_control_characters(self):
        self.write(as_csv([["a\x1b[2J\x9b\x7f"], [1.5], [2], [4]]))
        summary = self.succeeds("fit", "data.csv", "--states", 1).stdout
        self.assertIn("a\\u001b[2J\\u009b\\u007f", summary)
        self.assertNotRegex(summary, "[\x1b\x9b\x7f]")
        self.fails(["step", "no\x1b[2J.csv"], "no\\u001b[2J.csv")
