"""The ctypes declarations."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from .api import NOTICE, Api, Function, Struct, Type, UnsupportedError, Variable, commented

SCALARS = {
    "char": "c_char",
    "double": "c_double",
    "float": "c_float",
    **{
        f"{sign}int{bits}_t": f"c_{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)
    },
}


def _type(api: Api, type: Type) -> str:
    if type.length is not None:
        return f"{_type(api, replace(type, length=None))} * {type.length}"
    if type.is_string:
        return "ctypes.c_char_p"
    if type.pointers == 1 and type.base in ("void", *api.handles):
        return "ctypes.c_void_p"
    if type.pointers:
        return f"ctypes.POINTER({_type(api, replace(type, pointers=type.pointers - 1))})"
    if type.base == "void":
        return "None"
    if api.is_enum(type.base):
        return "ctypes.c_int"
    if api.defines(type.base):
        return type.base
    if type.base in SCALARS:
        return f"ctypes.{SCALARS[type.base]}"
    raise UnsupportedError(f"the type {type.base}")


def _parameters(api: Api, parameters: list[Variable], indent: str) -> Iterator[str]:
    for parameter in parameters:
        yield f"{indent}{_type(api, parameter.type)},  # {parameter.name}"


def _struct(api: Api, struct: Struct) -> Iterator[str]:
    yield from commented(struct.comment)
    yield f"class {struct.name}(ctypes.Structure):"
    yield "    _fields_ = ["
    for field in struct.fields:
        yield from commented(field.comment, " " * 8)
        yield f'        ("{field.name}", {_type(api, field.type)}),'
    yield "    ]"


def _callback(api: Api, callback: Function) -> Iterator[str]:
    yield from commented(callback.comment)
    yield f"{callback.name} = ctypes.CFUNCTYPE("
    yield f"    {_type(api, callback.result)},"
    yield from _parameters(api, callback.parameters, " " * 4)
    yield ")"


def _function(api: Api, function: Function) -> Iterator[str]:
    yield from commented(function.comment, " " * 4)
    yield f"    library.{function.name}.restype = {_type(api, function.result)}"
    if not function.parameters:
        yield f"    library.{function.name}.argtypes = []"
        return
    yield f"    library.{function.name}.argtypes = ["
    yield from _parameters(api, function.parameters, " " * 8)
    yield "    ]"


def lines(api: Api) -> Iterator[str]:
    yield from (f"# {NOTICE}", '"""The C API in ctypes. Handles are void pointers."""')
    yield from ("", "import ctypes", "")
    for constant in api.constants:
        yield from commented(constant.comment)
        yield f"{constant.name} = {constant.value}"
    for enum in api.enums:
        yield from ("", *commented([f"enum {enum.name}", *enum.comment]))
        for item in enum.items:
            yield from commented(item.comment)
            yield f"{item.name} = {item.value}"
    for type in api.types:
        yield from ("", "")
        yield from _struct(api, type) if isinstance(type, Struct) else _callback(api, type)
    yield from ("", "", "def declare(library: ctypes.CDLL) -> None:")
    yield '    """Gives every function of the loaded library its signature."""'
    for function in api.functions:
        yield ""
        yield from _function(api, function)
