"""Installs the build and moves the installed tree, for tests that use it as a project would."""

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
CMAKE = os.environ["CMAKE"]
UNSET = {"LD_LIBRARY_PATH", "MARKOV_DEVICE", "OCL_ICD_FILENAMES", "DESTDIR"}


def run(*command, code=0, **environment):
    inherited = {name: value for name, value in os.environ.items() if name not in UNSET}
    result = subprocess.run(command, env=inherited | environment, capture_output=True, text=True)
    output = result.stdout + result.stderr
    assert result.returncode == code, f"{command} exited with {result.returncode}:\n{output}"
    return result.stdout if code == 0 else result.stderr


class Installation(unittest.TestCase):
    """A subclass names its pkg-config `package`, its `consumer` project and its `example`."""

    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.folder = Path(scratch.name)
        run(CMAKE, "--install", os.environ["BUILD"], "--prefix", cls.folder / "first")
        cls.prefix = (cls.folder / "first").rename(cls.folder / "moved")
        cls.libraries = cls.prefix / os.environ["LIBDIR"]
        cls.library = cls.libraries / f"lib{cls.package.replace('-', '_')}.so"
        cls.tool = cls.prefix / os.environ["BINDIR"] / "markov"

        cls.project = shutil.copytree(HERE / cls.consumer, cls.folder / "consumer")
        source = shutil.copy(EXAMPLES / f"{cls.example}.c", cls.project)
        cls.program = cls.folder / cls.example
        flags = shlex.split(cls.pkg_config("--cflags", "--libs"))
        strict = ["-std=c99", "-pedantic-errors", "-Wall", "-Wextra", "-Werror"]
        run(os.environ["CC"], *strict, source, *flags, "-o", cls.program)

    @classmethod
    def pkg_config(cls, *options):
        folder = cls.libraries / "pkgconfig"
        return run(os.environ["PKG_CONFIG"], *options, cls.package, PKG_CONFIG_PATH=folder)

    def build_with_cmake(self):
        build = self.folder / "build"
        run(CMAKE, "-S", self.project, "-B", build, f"-DCMAKE_PREFIX_PATH={self.prefix}")
        self.assertIn(f"markov_DIR:PATH={self.prefix}", (build / "CMakeCache.txt").read_text())
        run(CMAKE, "--build", build)
        return build / self.example

    def dynamic_entries(self, tag):
        section = run(os.environ["READELF"], "--dynamic", self.library, LC_ALL="C")
        return re.findall(rf"\({tag}\).*\[(.*)\]", section)

    def assert_exports_just(self, headers):
        header = "".join(part.read_text() for part in headers)
        declared = set(re.findall(r"^MARKOV_API [^(]*\b(markov_\w+)\(", header, re.MULTILINE))
        listing = run(os.environ["NM"], "--dynamic", "--defined-only", self.library)
        # Kind A marks the names of symbol versions.
        symbols = [line.split() for line in listing.splitlines()]
        exported = {name.split("@")[0] for _, kind, name in symbols if kind != "A"}
        self.assertTrue(declared)
        self.assertEqual(exported, declared)
