"""Today's headers against those of every release, through abidiff.

Each set of headers becomes a small library that points to every function and struct, so
libmarkov itself needs no debugging information. The install test checks that it exports them all.
"""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

CC = os.environ.get("CC", "cc")
HERE = Path(__file__).resolve().parent
CURRENT = HERE.parents[1] / "include"
RELEASES = sorted(HERE.glob("[0-9]*/include"))


def declarations(include):
    """All the headers as one text, without comments."""
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "mpi.h").write_text("typedef int MPI_Comm;")
        command = [CC, "-E", "-P", "-I", include, "-I", folder, "-"]
        source = "#include <markov/markov.h>\n#include <markov/mpi.h>\n"
        return subprocess.check_output(command, input=source, text=True)


def structs(text):
    """Each struct's declarations of fields."""
    found = re.findall(r"typedef struct (markov_\w+) \{(.*?)\}", text, flags=re.DOTALL)
    return {name: re.findall(r"[^;]+;", body) for name, body in found}


def field_name(field):
    return re.search(r"(\w+)(\[\w+\]|\)\([^;]*)?;", field)[1]


def without_growth(new, old):
    """Cuts off the fields that were rightly added: to a struct that states its size, past the end
    of the old one and its padding."""
    for name, kept in structs(old).items():
        fields = structs(new).get(name, [])
        if len(fields) > len(kept) and field_name(kept[0]) == "struct_size":
            added = fields[len(kept) :]
            new = new.replace("".join(fields), "".join(fields[: len(kept)]))
            new += f"struct whole_{name} {{ {''.join(fields)} }};\n"
            offset = f"__builtin_offsetof(struct whole_{name}, {field_name(added[0])})"
            new += f'_Static_assert({offset} >= sizeof({name}), "{name} grew into padding");\n'
    return new


def probes(text):
    """Uses every function, type, field and enumerator. Alone, abidiff lets names change."""
    functions = re.findall(r"__attribute__[^;{]*?(markov_\w+)\(", text)
    lines = [f"__typeof__({name}) *probe_{name};" for name in functions]
    for name, fields in structs(text).items():
        lines.append(f"{name} *probe_{name};")
        for field in fields:
            lines.append(f'_Static_assert(sizeof((({name} *)0)->{field_name(field)}), "");')
    for name, value in re.findall(r"(MARKOV_\w+) = (-?\d+)", text):
        lines.append(f'_Static_assert({name} == {value}, "{name} has changed");')
    return "\n".join(lines)


def differences(old_include, new_include):
    """What would break a program that was built on the old headers; empty if nothing would."""
    old = declarations(old_include)
    new = without_growth(declarations(new_include), old)
    with tempfile.TemporaryDirectory() as folder:
        for name, text in ("old", old), ("new", new):
            (Path(folder) / f"{name}.c").write_text(text + probes(old))
        for command in [
            [CC, "-g", "-shared", "old.c", "-o", "old.so"],
            [CC, "-g", "-shared", "new.c", "-o", "new.so"],
            ["abidiff", "old.so", "new.so"],
        ]:
            run = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
            if run.returncode:
                return f"{command[0]} failed: {run.stdout}{run.stderr}"
    return ""


@unittest.skipUnless(shutil.which("abidiff") or os.environ.get("CI") == "true", "no abidiff")
class Abi(unittest.TestCase):
    def after_edit(self, header, before, after):
        with tempfile.TemporaryDirectory() as folder:
            edited = shutil.copytree(CURRENT, Path(folder) / "include")
            text = (edited / "markov" / header).read_text()
            self.assertIn(before, text)
            (edited / "markov" / header).write_text(text.replace(before, after, 1))
            return differences(CURRENT, edited)

    def test_every_release_is_kept(self):
        self.assertTrue(RELEASES)
        for release in RELEASES:
            self.assertEqual(differences(release, CURRENT), "", release)

    def test_additions_are_allowed(self):
        for edit in [
            ("fit.h", "} markov_fit_report;", "int64_t added; } markov_fit_report;"),
            ("base.h", "MARKOV_OK = 0,", "MARKOV_OK = 0, MARKOV_ADDED = 99,"),
        ]:
            self.assertEqual(self.after_edit(*edit), "", edit)

    def test_breaks_are_found(self):
        for edit in [
            ("fit.h", "double aic;", "double added; double aic;"),
            ("fit.h", "double aic;", "float aic;"),
            ("fit.h", "double aic;", "double renamed;"),
            ("fit.h", "int64_t states, ", "int32_t states, "),
            ("fit.h", "markov_fit(markov_engine", "markov_renamed(markov_engine"),
            ("fit.h", "MARKOV_INITIAL_UNIFORM = 1", "MARKOV_INITIAL_UNIFORM = 7"),
            ("fit.h", "} markov_fit_options;", "int32_t in_padding; } markov_fit_options;"),
            ("base.h", "} markov_array;", "int64_t added; } markov_array;"),
            (
                "base.h",
                "double log_likelihood;\n} markov_progress;",
                "float log_likelihood; double added; } markov_progress;",
            ),
        ]:
            self.assertNotEqual(self.after_edit(*edit), "", edit)
