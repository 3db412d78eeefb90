"""The installed library and tool."""

import json
import re

from installation import EXAMPLES, Installation, run

NILE = EXAMPLES / "data/nile.csv"
RUN_TIME = r"(libc|libm|libdl|libpthread|libgcc_s|libstdc\+\+|libc\+\+(abi)?|ld-linux[-\w]*)\.so"


class Installed(Installation):
    package = "markov"
    consumer = "consumer"
    example = "nile"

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

    def test_pkg_config(self):
        self.assert_finds_the_change(self.program, LD_LIBRARY_PATH=self.libraries)

    def test_find_package(self):
        self.assert_finds_the_change(self.build_with_cmake())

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
        headers = self.prefix.rglob("markov/*.h")
        self.assert_exports_just(part for part in headers if part.name != "mpi.h")
