"""The installed libmarkov_mpi."""

import os
import sys

from installation import Installation, run

# Opens the library with local symbols, as a binding does, and never destroys the executor.
OPENER = """
import ctypes, sys
library = ctypes.CDLL(sys.argv[1])
world = ctypes.c_void_p()
assert library.markov_mpi_executor_world(ctypes.byref(world)) == 0
library.markov_last_error.restype = ctypes.c_char_p
assert library.markov_executor_agree(world, 6, b"no file") == 6
sys.stdout.write(library.markov_last_error().decode() + "\\n")
"""


def on_ranks(ranks, *command, **environment):
    output = run(os.environ["MPIEXEC"], "-n", str(ranks), *command, **environment)
    return sorted(output.splitlines())


class InstalledMpi(Installation):
    package = "markov-mpi"
    consumer = "mpi_consumer"
    example = "resample"

    def assert_shares_out(self, program, **environment):
        """The copies are 1 2 2 3 3, 3 4 4 4 4 and 5 5 5 5 5."""
        expected = [
            f"rank {rank} has 5 of 15 copies, of items {items}"
            for rank, items in enumerate(["1 to 3", "3 to 4", "5 to 5"])
        ]
        self.assertEqual(on_ranks(3, program, **environment), expected)

    def test_pkg_config(self):
        self.assert_shares_out(self.program, LD_LIBRARY_PATH=self.libraries)

    def test_find_package(self):
        self.assert_shares_out(self.build_with_cmake())

    def test_dlopen(self):
        command = [sys.executable, "-c", OPENER, self.library]
        self.assertEqual(on_ranks(2, *command), ["rank 0: no file"] * 2)
        self.assertEqual(run(*command), "no file\n")

    def test_soname(self):
        self.assertEqual(self.dynamic_entries("SONAME"), ["libmarkov_mpi.so.0"])

    def test_it_links_mpi_and_the_core_does_not(self):
        self.assertIn("libmarkov.so.0", self.dynamic_entries("NEEDED"))
        self.assertRegex(run("ldd", self.library), r"\blibmpi")
        self.assertNotRegex(run("ldd", self.libraries / "libmarkov.so"), r"\blibmpi")

    def test_it_exports_just_what_the_header_declares(self):
        self.assert_exports_just(self.prefix.rglob("markov/mpi.h"))
