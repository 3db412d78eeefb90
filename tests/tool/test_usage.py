"""The command line, exit codes and the choice of device."""

from harness import NILE, WEATHER, ToolTest, run

COMMANDS = [
    "fit",
    "score",
    "decode",
    "filter",
    "smooth",
    "residuals",
    "forecast",
    "sample",
    "step",
    "converge",
    "analyze",
    "estimate",
    "simulate",
    "devices",
]
FIT = ["fit", NILE, "--columns", "volume"]


class Usage(ToolTest):
    def test_every_command_has_help_and_the_common_options(self):
        overview = self.succeeds("--help").stdout
        for command in COMMANDS:
            self.assertIn(command, overview)
            text = self.succeeds(command, "--help").stdout
            for option in ["--device", "--precision", "--threads", "--json"]:
                self.assertIn(option, text)
            self.assertRegex(text, rf"(?s)Example.*markov {command} ")

    def test_version(self):
        self.assertRegex(self.succeeds("--version").stdout, r"^markov \d+\.\d+\.\d+\n$")

    def test_bad_usage_exits_with_2(self):
        for arguments, phrase in [
            ([], "command"),
            (["fly"], "fly"),
            ([*FIT, "--states", "0"], "--states"),
            ([*FIT, "--states", "2.5"], "2.5"),
            ([*FIT, "--states", "2", "--seed", "-1"], "--seed"),
            ([*FIT, "--states", "2", "--family", "cauchy"], "cauchy"),
            ([*FIT, "--states", "2", "--initial", "first"], "first"),
            ([*FIT, "--states", "2", "--family", "poisson", "--covariance", "diag"], "gaussian"),
            ([*FIT, "--states", "2", "--sequence", "volume"], "both"),
            (["fit", NILE, "--states", "2", "--columns", "year,year"], "twice"),
            (["score", "model.json"], "DATA"),
            (["step", WEATHER, "--steps", "-1"], "--steps"),
            (["step", WEATHER, "--steps", "9" * 30], "--steps"),
            (["step", WEATHER, "--device", "abacus"], "abacus"),
            (["step", WEATHER, "--precision", "float16"], "float16"),
            (["step", WEATHER, "--threads", "0"], "--threads"),
            (["step", WEATHER, "--colour"], "--colour"),
            (["converge", WEATHER, "--tolerance", "nan"], "--tolerance"),
            (["converge", WEATHER, "--damping", "0"], "--damping"),
            (["converge", WEATHER, "--damping", "85"], "--damping"),
            (["converge", WEATHER, "--dangling", "fall"], "fall"),
            (["converge", WEATHER, "--columns", "a,b"], "--edges"),
            (["analyze", WEATHER, "--avoid", "rainy"], "--hit"),
            (["estimate", WEATHER, "--confidence", "95"], "--confidence"),
            (["estimate", WEATHER, "--pseudo-count", "-1"], "--pseudo-count"),
            (["simulate", WEATHER, "--paths", "0"], "--paths"),
            (["simulate", WEATHER, "--paths", 2**40, "--steps", 2**40], "--paths"),
        ]:
            with self.subTest(arguments):
                self.fails(arguments, phrase, code=2)

    def test_options_may_come_before_the_file(self):
        result = self.json("fit", "--states", 1, "--columns", "volume", NILE)
        self.assertEqual(result["columns"], ["volume"])

    def test_a_leading_zero_is_not_octal(self):
        self.assertEqual(self.json("step", WEATHER, "--steps", "010")["steps"], 10)

    def test_a_full_disk_is_a_failure(self):
        with open("/dev/full", "w") as full:
            result = run("step", WEATHER, stdout=full)
        self.assertEqual(result.returncode, 1)
        self.assertIn("standard output", result.stderr)


class Devices(ToolTest):
    def test_the_cpu_is_listed_first(self):
        cpu = self.json("devices")["devices"][0]
        self.assertEqual((cpu["id"], cpu["kind"], cpu["has_float64"]), ("cpu", "cpu", True))
        self.assertGreater(cpu["compute_units"], 0)
        self.assertGreater(cpu["memory_bytes"], 0)
        self.assertIn(cpu["name"], self.succeeds("devices").stdout.splitlines()[1])

    def test_the_option_overrides_the_environment(self):
        environment = {"MARKOV_DEVICE": "reference"}
        for options, backend in [([], "reference"), (["--device", "cpu"], "cpu")]:
            result = self.json("step", WEATHER, *options, environment=environment)
            self.assertEqual(result["backend"], backend)

    def test_an_absent_device_does_not_fall_back(self):
        self.fails(["step", WEATHER, "--device", "opencl:99"], "markov: ")
        self.fails(["devices", "--device", "opencl:99"], "markov: ")
