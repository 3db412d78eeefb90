"""The public names, parameters and defaults are those of surface.txt."""

import dataclasses
import inspect
import subprocess

from support import ROOT

import libmarkov
import libmarkov.hmm
from libmarkov._training import TrainOptions

PROTOCOLS = ("__bool__", "__enter__", "__getitem__", "__iter__", "__len__")
# The other dataclasses are results, which only the library makes.
MADE_BY_USERS = (libmarkov.LinearGaussian, libmarkov.ParticleModel, libmarkov.StochasticVolatility)
BUILT_IN = (float, ValueError, OSError, MemoryError, RuntimeWarning)
KEYWORDS = {"Unpack[TrainOptions]": TrainOptions, "Unpack[Options]": libmarkov.plot.Options}


def call_entries(name, function):
    """A call with its required parameters, then each other one, which may come without harm."""
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    required = []
    for position, parameter in enumerate(parameters):
        bare = str(parameter.replace(annotation=parameter.empty))
        if parameter.annotation in KEYWORDS:
            yield from (
                f"{name}(*, {key}=)" for key in KEYWORDS[parameter.annotation].__annotations__
            )
        elif parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            yield f"{name}({bare})"
        elif parameter.default is parameter.empty:
            required.append("*, " * (parameter.kind is parameter.KEYWORD_ONLY) + bare)
        elif parameter.kind is parameter.KEYWORD_ONLY:
            yield f"{name}(*, {bare})"
        else:
            yield f"{name}({'_, ' * position}{bare})"
    yield f"{name}({', '.join(required)})"


def class_entries(name, kind):
    ours = [base for base in kind.__mro__ if base.__module__.startswith("libmarkov")]
    for base in kind.__mro__[1:-1]:
        if base.__name__ in libmarkov.__all__ or base in BUILT_IN:
            yield f"{name} < {base.__name__}"
    is_result = dataclasses.is_dataclass(kind) and kind not in MADE_BY_USERS
    if inspect.isfunction(kind.__init__) and not is_result:
        yield from call_entries(name, kind.__init__)
    members = {key for base in ours for key in (*vars(base), *inspect.get_annotations(base))}
    for member in members:
        if member in PROTOCOLS or not member.startswith("_"):
            value = getattr(kind, member, None)
            if inspect.isfunction(value) or inspect.ismethod(value):
                yield from call_entries(f"{name}.{member}", value)
            else:
                yield f"{name}.{member}"


def entries(module):
    for key in module.__all__:
        name, value = f"{module.__name__}.{key}".removeprefix("libmarkov."), getattr(module, key)
        if inspect.isfunction(value):
            yield from call_entries(name, value)
        else:
            yield name
        if inspect.isclass(value):
            yield from class_entries(name, value)


def test_the_surface_is_as_recorded():
    modules = libmarkov, libmarkov.hmm, libmarkov.plot
    listing = "".join(f"{entry}\n" for module in modules for entry in entries(module))
    command = ROOT / "bindings/tests/check-surface", "python"
    assert subprocess.run(command, input=listing, text=True).returncode == 0
