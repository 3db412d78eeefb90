"""The ruby-ffi declarations."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from .api import NOTICE, Api, Function, Struct, Type, UnsupportedError, commented

SCALARS = {
    **{name: name for name in ("void", "char", "double", "float")},
    **{f"{sign}int{bits}_t": f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)},
}
INDENT = " " * 4


def _class_name(name: str) -> str:
    return name.title().replace("_", "")


def _type(api: Api, type: Type) -> str:
    if type.length is not None:
        return f"[{_type(api, replace(type, length=None))}, {type.length}]"
    if type.pointers:
        return ":pointer"
    if api.is_enum(type.base):
        return ":int"
    if any(struct.name == type.base for struct in api.structs):
        return f"{_class_name(type.base)}.by_value"
    if api.defines(type.base):
        return f":{type.base}"
    if type.base in SCALARS:
        return f":{SCALARS[type.base]}"
    raise UnsupportedError(f"the type {type.base}")


def _passed_type(api: Api, type: Type) -> str:
    """ruby-ffi converts strings in calls, but cannot keep one alive in a struct."""
    return ":string" if type.is_string else _type(api, type)


def _struct(api: Api, struct: Struct) -> Iterator[str]:
    yield from commented(struct.comment, INDENT)
    yield f"    class {_class_name(struct.name)} < FFI::Struct"
    yield "      layout("
    for field in struct.fields:
        yield from commented(field.comment, INDENT * 2)
        callback = any(isinstance(t, Function) and t.name == field.type.base for t in api.types)
        type = _type(api, field.type)
        yield f"        :{field.name}, {f'Native.find_type({type})' if callback else type},"
    yield from ("      )", "    end")


def _function(api: Api, keyword: str, function: Function) -> Iterator[str]:
    # Any call that can fail may also take long, so it releases the VM lock.
    blocking = ", blocking: true" if function.result == Type("markov_status") else ""
    yield from commented(function.comment, INDENT)
    yield f"    {keyword} :{function.name}, ["
    for parameter in function.parameters:
        yield f"      {_passed_type(api, parameter.type)}, # {parameter.name}"
    yield f"    ], {_passed_type(api, function.result)}{blocking}"


def lines(api: Api) -> Iterator[str]:
    yield from (f"# {NOTICE}", "# frozen_string_literal: true", "")
    yield from ("require 'ffi'", "require_relative 'library'", "", "module Markov")
    yield from ("  # The C API in ruby-ffi.", "  module Native")
    yield from ("    extend FFI::Library", "    ffi_lib Library.path", "")
    for constant in api.constants:
        yield from commented(constant.comment, INDENT)
        yield f"    {constant.name} = {constant.value}"
    for enum in api.enums:
        yield from ("", *commented([f"enum {enum.name}", *enum.comment], INDENT))
        for item in enum.items:
            yield from commented(item.comment, INDENT)
            yield f"    {item.name} = {item.value}"
    for type in api.types:
        yield ""
        yield from (
            _struct(api, type) if isinstance(type, Struct) else _function(api, "callback", type)
        )
    for function in api.functions:
        yield ""
        yield from _function(api, "attach_function", function)
    yield from ("  end", "  private_constant :Native", "end")
