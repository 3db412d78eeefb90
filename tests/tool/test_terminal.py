"""The progress bar, Ctrl-C, and results on a terminal."""

import json
import os
import pty
import random
import re
import signal
import subprocess
import time

import models
from harness import WEATHER, ToolTest

BAR = r"\r[a-z ]+ \[[#.]{20}\] \d+%"
# More than the tool waits before it first draws the bar.
BAR_DELAY = 0.55


class Terminal(ToolTest):
    def setUp(self):
        super().setUp()
        self.write(models.gaussian(), "m.json")

    def on_terminal(self, *arguments, stream="stderr", **streams):
        """Starts the tool with one stream on a new terminal, and returns it and the screen."""
        screen, device = pty.openpty()
        self.addCleanup(os.close, screen)
        process = self.start(*arguments, **{stream: device}, **streams)
        os.close(device)
        return process, screen

    def watch(self, screen, pattern=None):
        """What appears until the pattern does, or else until the tool ends."""
        seen = b""
        while pattern is None or not re.search(pattern.encode(), seen):
            try:
                more = os.read(screen, 4096)
            except OSError:
                more = b""
            if not more:
                self.assertIsNone(pattern, seen)
                break
            seen += more
        return seen.decode()

    def slow_input(self, name):
        """A named pipe. Opening it waits for the tool, which then waits for the content."""
        os.mkfifo(self.folder / name)
        return name

    def feed(self, contents):
        """Gives each named pipe its content, late enough that the work counts as long."""
        pipes = [(self.folder / name).open("w") for name in contents]
        time.sleep(BAR_DELAY)
        for pipe, content in zip(pipes, contents.values()):
            with pipe:
                pipe.write(content)

    def test_long_work_shows_a_bar_and_clears_it(self):
        series = "x\n0.5\n4\n3.5\n-1\n"
        jobs = [(["fit", "--states", 1], series)]
        for name in ["score", "decode", "filter", "smooth", "residuals", "forecast", "sample"]:
            jobs.append(([name, "m.json"], series))
        for name in ["step", "converge", "analyze", "simulate"]:
            jobs.append(([name], WEATHER.read_text()))
        runs = [self.on_terminal(*command, self.slow_input(command[0])) for command, _ in jobs]
        piped = self.start("score", "m.json", self.slow_input("piped"), stderr=subprocess.PIPE)
        self.feed({command[0]: content for command, content in jobs} | {"piped": series})
        for process, screen in runs:
            with self.subTest(process.args[1]):
                shown = self.watch(screen)
                self.assertRegex(shown, BAR)
                self.assertRegex(shown.rsplit("%", 1)[1], r"\r {25,}\r")
                self.assertNotIn("%", process.communicate()[0])
                self.assertEqual(process.returncode, 0)
        self.assertEqual(piped.communicate()[1], "")

    def endless_fit(self, states, *options, **streams):
        """A fit of hours, once it has been under way for a while."""
        draw = random.Random(1)
        self.write("x\n" + "".join(f"{draw.gauss(0, 1)}\n" for _ in range(5000)))
        command = ["fit", "data.csv", "--states", states, "--starts", 100000, "--threads", 2]
        process, screen = self.on_terminal(*command, "--device", "cpu", *options, **streams)
        # Each drawing follows a poll of its own, and a first pass polls only a few times.
        self.watch(screen, f"(?s)(?:{BAR}.*?){{10}}")
        return process, screen

    def interrupted_fit(self, states, *options):
        process, screen = self.endless_fit(states, "-o", "best.json", "--json", *options)
        process.send_signal(signal.SIGINT)
        self.watch(screen)
        result = json.loads(process.communicate()[0])
        self.assertEqual(process.returncode, 0)
        self.assertFalse(result["converged"])
        self.assertIn("has not converged", " ".join(result["notices"]))
        score = self.json("score", "best.json", "data.csv")["log_likelihood"]
        self.assert_close(result["log_likelihood"], score, 1e-6)
        return result

    def test_ctrl_c_keeps_the_best_model_so_far(self):
        result = self.interrupted_fit(4, "--standard-errors")
        self.assertIsNone(result["standard_errors"])

    def test_ctrl_c_while_choosing_the_states(self):
        result = self.interrupted_fit("2..4")
        self.assertEqual(result["states"], 4)
        self.assertEqual(result["candidates"][0]["bic"], "NaN")
        self.assertIn("every number of states", " ".join(result["notices"]))

    def test_a_second_ctrl_c_stops_at_once(self):
        # A full pipe holds the tool after the first, when it comes to print.
        reader, writer = os.pipe()
        self.addCleanup(os.close, reader)
        os.set_blocking(writer, False)
        with self.assertRaises(BlockingIOError):
            while True:
                os.write(writer, bytes(4096))
        os.set_blocking(writer, True)
        process, screen = self.endless_fit(4, stdout=writer)
        os.close(writer)
        process.send_signal(signal.SIGINT)
        self.watch(screen, r"\r {25,}\r")
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(), -signal.SIGINT)

    def test_ctrl_c_stops_other_commands_at_once(self):
        self.write("old", "out.csv")
        before = self.files()
        process = self.start("smooth", "m.json", self.slow_input("pipe"), "-o", "out.csv")
        with open(self.folder / "pipe", "w"):
            process.send_signal(signal.SIGINT)
            self.assertEqual(process.wait(), -signal.SIGINT)
        self.assertEqual(self.files(), before)

    def test_results_cannot_steer_a_terminal(self):
        self.write("note,x\n\x1b]title\x07,0.5\n\x9b2Jé,4\n")
        _, screen = self.on_terminal("decode", "m.json", "data.csv", stream="stdout")
        self.assertEqual(
            self.watch(screen).splitlines(),
            ["note,x,state", "\\u001b]title\\u0007,0.5,0", "\\u009b2Jé,4,1"],
        )
        self.assertIn("\x1b]title\x07", self.succeeds("decode", "m.json", "data.csv").stdout)
