"""Installs the build, moves the installed tree, and uses it as another project would."""

import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
EXAMPLES = HERE.parents[1] / "examples"
NILE = EXAMPLES / "data/nile.csv"
CMAKE = os.environ["CMAKE"]
RUN_TIME = r"(libc|libm|libdl|libpthread|libgcc_s|libstdc\+\+|libc\+\+(abi)?|ld-linux[-\w]*)\.so"
UNSET = {"LD_LIBRARY_PATH", "MARKOV_DEVICE", "OCL_ICD_FILENAMES", "DESTDIR"}


def run(*command, code=0, **environment):
    inherited = {name: value for name, value in os.environ.items() if name not in UNSET}
    result = subprocess.run(command, env=inherited | environment, capture_output=True, text=True)
    output = result.stdout + result.stderr
    assert result.returncode == code, f"{command} exited with {result.returncode}:\n{output}"
    return result.stdout if code == 0 else result.stderr


class Installed(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.folder = Path(scratch.name)
        run(CMAKE, "--install", os.environ["BUILD"], "--prefix", cls.folder / "first")
        cls.prefix = (cls.folder / "first").rename(cls.folder / "moved")
        cls.libraries = cls.prefix / os.environ["LIBDIR"]
        cls.library = cls.libraries / "libmarkov.so"
        cls.tool = cls.prefix / os.environ["BINDIR"] / "markov"

        cls.project = shutil.copytree(HERE / "consumer", cls.folder / "consumer")
        source = shutil.copy(EXAMPLES / "nile.c", cls.project)
        cls.program = cls.folder / "nile"
        flags = shlex.split(cls.pkg_config("--cflags", "--libs"))
        strict = ["-std=c99", "-pedantic-errors", "-Wall", "-Wextra", "-Werror"]
        run(os.environ["CC"], *strict, source, *flags, "-o", cls.program)

    @classmethod
    def pkg_config(cls, *options):
        folder = cls.libraries / "pkgconfig"
        return run(os.environ["PKG_CONFIG"], *options, "markov", PKG_CONFIG_PATH=folder)

    def assert_finds_the_change(self, program, **environment):
        """Cobb (1978) puts the last year of high flow at 1898."""
        output = run(program, NILE, **environment)
        self.assertEqual(re.findall(r"^(\d+):", output, re.MULTILINE), ["1899"])

    def assert_works_without_opencl(self, **environment):
        self.assert_finds_the_change(self.program, **environment)
        devices = json.loads(run(self.tool, "devices", "--json", **environment))["devices"]
        self.assertEqual([device["id"] for device in devices], ["cpu"])
        message = run(self.program, NILE, code=1, MARKOV_DEVICE="opencl", **environment)
        self.assertIn("opencl", message.lower())

    def dynamic_entries(self, tag):
        section = run(os.environ["READELF"], "--dynamic", self.library, LC_ALL="C")
        return re.findall(rf"\({tag}\).*\[(.*)\]", section)

    def test_pkg_config(self):
        self.assert_finds_the_change(self.program, LD_LIBRARY_PATH=self.libraries)

    def test_find_package(self):
        build = self.folder / "build"
        run(CMAKE, "-S", self.project, "-B", build, f"-DCMAKE_PREFIX_PATH={self.prefix}")
        self.assertIn(f"markov_DIR:PATH={self.prefix}", (build / "CMakeCache.txt").read_text())
        run(CMAKE, "--build", build)
        self.assert_finds_the_change(build / "nile")

    def test_the_tool_finds_the_installed_library(self):
        self.assertEqual(run(self.tool, "--version"), "markov " + self.pkg_config("--modversion"))
        self.assertRegex(run("ldd", self.tool), f"libmarkov.so.0 => {re.escape(str(self.prefix))}")

    def test_without_a_driver(self):
        vendors = self.folder / "no-vendors"
        vendors.mkdir()
        self.assert_works_without_opencl(LD_LIBRARY_PATH=self.libraries, OCL_ICD_VENDORS=vendors)

    def test_without_a_loader(self):
        shadow = self.folder / "no-loader"
        shadow.mkdir()
        for name in ["libOpenCL.so.1", "libOpenCL.so"]:
            (shadow / name).write_text("not a library")
        self.assert_works_without_opencl(LD_LIBRARY_PATH=f"{shadow}:{self.libraries}")

    def test_soname(self):
        self.assertEqual(self.dynamic_entries("SONAME"), ["libmarkov.so.0"])

    def test_it_needs_only_the_run_times(self):
        needed = self.dynamic_entries("NEEDED")
        self.assertIn("libc.so.6", needed)
        self.assertEqual([name for name in needed if not re.match(RUN_TIME, name)], [])

    def test_it_exports_just_what_the_header_declares(self):
        header = "".join(part.read_text() for part in self.prefix.rglob("markov/*.h"))
        declared = set(re.findall(r"^MARKOV_API [^(]*\b(markov_\w+)\(", header, re.MULTILINE))
        listing = run(os.environ["NM"], "--dynamic", "--defined-only", self.library)
        # Kind A marks the names of symbol versions.
        symbols = [line.split() for line in listing.splitlines()]
        exported = {name.split("@")[0] for _, kind, name in symbols if kind != "A"}
        self.assertIn("markov_fit", declared)
        self.assertEqual(exported, declared)
