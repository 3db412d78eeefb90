"""The package agrees with the header, and reaches all of it."""

import ast
import ctypes
import dataclasses
import json
import os
import re
from pathlib import Path

import pytest
from support import ROOT

import libmarkov
from libmarkov import _generated

STRUCTS = {
    name: value
    for name, value in vars(_generated).items()
    if isinstance(value, type) and issubclass(value, ctypes.Structure)
}
RECORDS = {
    "markov_progress": libmarkov.Progress,
    "markov_report": libmarkov.Report,
    "markov_device_info": libmarkov.Device,
    "markov_converge_report": libmarkov.Convergence,
    "markov_spectrum_report": libmarkov.Spectrum,
    "markov_fit_report": libmarkov.Fit,
    "markov_train_batch": libmarkov.TrainBatch,
    "markov_train_report": libmarkov.Training,
    "markov_standard_error_report": libmarkov.StandardErrors,
    "markov_particle_outputs": libmarkov.Filtered,
    "markov_particle_report": libmarkov.Filtered,
}
# For C alone. A transport is how libmarkov_mpi plugs into the core, and Python uses that library.
# The type of an MPI_Comm depends on the MPI, so a communicator comes as its Fortran handle.
ONLY_FOR_C = {"markov_transport", "markov_mpi_executor_create"}


def names_used(path):
    nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
    return {node.attr for node in nodes if isinstance(node, ast.Attribute)} | {
        node.arg for node in nodes if isinstance(node, ast.keyword)
    }


MODULES = [
    names_used(path)
    for path in Path(libmarkov.__file__).parent.glob("*.py")
    if path.name != "_generated.py"
]


def test_layouts_are_those_of_c():
    layouts = {
        name: {
            "size": ctypes.sizeof(struct),
            "fields": {field: getattr(struct, field).offset for field, _ in struct._fields_},
        }
        for name, struct in STRUCTS.items()
    }
    assert layouts == json.loads(Path(os.environ["MARKOV_LAYOUT"]).read_text())


def test_every_function_and_constant_is_used():
    parts = [part for part in ROOT.glob("include/markov/*.h") if part.name != "mpi.h"]
    header = "".join(part.read_text(encoding="utf-8") for part in parts)
    functions = set(re.findall(r"^MARKOV_API [^(]*\b(markov_\w+)\(", header, re.MULTILINE))
    assert "markov_fit" in functions
    constants = {name for name in vars(_generated) if name.startswith("MARKOV_")}
    assert (functions | constants) - set().union(ONLY_FOR_C, *MODULES) == set()


@pytest.mark.parametrize("name", sorted(STRUCTS.keys() - ONLY_FOR_C))
def test_every_field_is_used(name):
    fields = {field for field, _ in STRUCTS[name]._fields_} - {"struct_size"}
    if name in RECORDS:
        used = {field.name for field in dataclasses.fields(RECORDS[name])}
    else:
        used = set().union(*(module for module in MODULES if name in module))
        if "options" in used:  # Watch.options
            used |= {"progress", "user_data"}
        if name in ("markov_fit_options", "markov_standard_error_options"):
            used |= set(libmarkov._fields.constraint_fields((), "free"))
        if name in ("markov_fit_options", "markov_model_spec"):
            used |= set(libmarkov._fields.name_fields((), ()))
        if name == "markov_chain_info":  # A Chain keeps its own names, which need not be strings.
            used |= {"state_names", "state_name_count"}
        if name == "markov_structure_report":  # A Structure lists the states that these count.
            used |= {"transient_states", "absorbing_states"}
    assert fields - used == set()
