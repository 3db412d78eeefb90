"""The C API as plain values, read from SWIG's XML."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

NOTICE = "Generated from include/markov/markov.h by scripts/generate-bindings. Do not edit."


class UnsupportedError(Exception):
    """The header holds something that the generator has no rule for."""


@dataclass(frozen=True)
class Type:
    """`base`, behind `pointers` pointers, in an array if there is a `length`."""

    base: str
    pointers: int = 0
    length: int | None = None
    const: bool = False

    @property
    def is_string(self) -> bool:
        return self.base == "char" and self.pointers == 1 and self.const


@dataclass(frozen=True)
class Variable:
    name: str
    type: Type
    comment: list[str]


@dataclass(frozen=True)
class Constant:
    name: str
    value: int
    comment: list[str]


@dataclass(frozen=True)
class Enum:
    name: str
    items: list[Constant]
    comment: list[str]


@dataclass(frozen=True)
class Struct:
    name: str
    fields: list[Variable]
    comment: list[str]


@dataclass(frozen=True)
class Function:
    name: str
    parameters: list[Variable]
    result: Type
    comment: list[str]


@dataclass
class Api:
    constants: list[Constant] = field(default_factory=list)
    enums: list[Enum] = field(default_factory=list)
    handles: list[str] = field(default_factory=list)
    # Structs and callback types, in the header's order, since each may use the ones before it.
    types: list[Struct | Function] = field(default_factory=list)
    functions: list[Function] = field(default_factory=list)

    @property
    def structs(self) -> list[Struct]:
        return [item for item in self.types if isinstance(item, Struct)]

    def is_enum(self, name: str) -> bool:
        return any(enum.name == name for enum in self.enums)

    def defines(self, name: str) -> bool:
        return any(item.name == name for item in self.types)


def commented(lines: list[str], indent: str = "") -> list[str]:
    """A comment in Python's and Ruby's syntax."""
    return [f"{indent}# {line}".rstrip() for line in lines]


def _attribute(node: ElementTree.Element, name: str) -> str:
    found = node.find(f"attributelist/attribute[@name='{name}']")
    return "" if found is None else found.get("value", "")


def _comment(node: ElementTree.Element) -> list[str]:
    text = re.sub(r"(?m)^ *\* ?", "", _attribute(node, "doxygen")).strip()
    return [line.rstrip() for line in text.splitlines()]


def _type(text: str) -> Type:
    """Reads SWIG's notation, in which `p.q(const).char` is a pointer to const char."""
    match = re.fullmatch(r"(?:a\((\d+)\)\.)?((?:p\.|q\(const\)\.)*)(\w+)", text)
    if not match:
        raise UnsupportedError(f"the type {text}")
    length, prefix, base = match.groups()
    return Type(base, prefix.count("p."), int(length) if length else None, prefix.endswith(")."))


def _variable(node: ElementTree.Element) -> Variable:
    declared = _type(_attribute(node, "decl") + _attribute(node, "type"))
    return Variable(_attribute(node, "name"), declared, _comment(node))


def _constant(node: ElementTree.Element, attribute: str) -> Constant:
    name = _attribute(node, "name")
    try:
        return Constant(name, int(_attribute(node, attribute), 0), _comment(node))
    except ValueError:
        raise UnsupportedError(f"{name}, whose value is not a literal integer") from None


def _function(node: ElementTree.Element) -> Function:
    parameters = [_variable(parm) for parm in node.findall("attributelist/parmlist/parm")]
    result = re.sub(r"^(p\.)?f\(.*?\)\.(?=(p\.)*$)", "", _attribute(node, "decl"))
    return Function(
        _attribute(node, "name"),
        [parameter for parameter in parameters if parameter.type != Type("void")],
        _type(result + _attribute(node, "type")),
        _comment(node),
    )


def _add_declaration(api: Api, node: ElementTree.Element) -> None:
    name, kind = _attribute(node, "name"), _attribute(node, "kind")
    if kind == "function":
        api.functions.append(_function(node))
    elif kind == "typedef" and _attribute(node, "decl").startswith("p.f("):
        api.types.append(_function(node))
    elif api.defines(name) or api.is_enum(name):
        pass  # The typedef that names a struct or an enum.
    elif _attribute(node, "type") == f"struct {name}":
        api.handles.append(name)
    else:
        raise UnsupportedError(f"the declaration of {name}")


def read(xml: Path) -> Api:
    """Reads the output of `swig -doxygen -xmlout`. The last top-level include is our module."""
    api = Api()
    for node in ElementTree.parse(xml).findall("include")[-1].findall("include/*"):
        name = _attribute(node, "name")
        if node.tag == "constant":
            api.constants.append(_constant(node, "value"))
        elif node.tag == "enum":
            items = [_constant(item, "enumvalue") for item in node.findall("enumitem")]
            api.enums.append(Enum(name, items, _comment(node)))
        elif node.tag == "class" and _attribute(node, "kind") == "struct":
            fields = [_variable(member) for member in node.findall("cdecl")]
            api.types.append(Struct(name, fields, _comment(node)))
        elif node.tag == "cdecl":
            _add_declaration(api, node)
        elif node.tag != "attributelist":
            raise UnsupportedError(f"the {node.tag} {name}")
    return api
