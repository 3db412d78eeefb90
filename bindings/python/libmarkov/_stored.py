"""What models and networks share: an engine, and the model file."""

from __future__ import annotations

import ctypes
from typing import Any, ClassVar, NamedTuple, TypeVar, cast

from ._arguments import FilePath, file_path, text
from ._engine import Engine, engine_handle
from ._library import Handle, Resource, check

_Self = TypeVar("_Self", bound="Stored")


class StoredCalls(NamedTuple):
    """The native functions of one kind of object."""

    destroy: Any
    save: Any
    load: Any
    to_json: Any
    from_json: Any


class Stored(Resource):
    """An immutable object on an engine, which can be saved and pickled."""

    _calls: ClassVar[StoredCalls]

    def _describe(self, handle: Handle) -> None:
        """Reads the attributes of a new native object."""
        raise NotImplementedError

    def _adopt(self: _Self, handle: Handle, engine: Handle) -> _Self:
        self._owned = handle
        handle.borrowed = engine
        self._describe(handle)
        return self

    def _create(self: _Self, call: Any, source: object, engine: Engine | None) -> _Self:
        handle, owner = Handle(self._calls.destroy), engine_handle(engine)
        check(call(owner, source, handle.address))
        return self._adopt(handle, owner)

    @classmethod
    def _from_handle(cls: type[_Self], handle: Handle, engine: Handle) -> _Self:
        return object.__new__(cls)._adopt(handle, engine)

    @property
    def _engine(self) -> Handle:
        return cast(Handle, self._handle.borrowed)

    def save(self, path: FilePath) -> None:
        """Writes it as JSON. The file is replaced whole or not at all."""
        check(self._calls.save(self._handle, file_path(path)))

    @classmethod
    def load(cls: type[_Self], path: FilePath, *, engine: Engine | None = None) -> _Self:
        """Reads a file that any of the library's languages saved."""
        return object.__new__(cls)._create(cls._calls.load, file_path(path), engine)

    def to_json(self) -> str:
        """The text that `save` writes."""
        handle, json = self._handle, ctypes.c_char_p()
        check(self._calls.to_json(handle, json))
        return ctypes.string_at(json).decode()

    @classmethod
    def from_json(cls: type[_Self], json: str, *, engine: Engine | None = None) -> _Self:
        """Reads the text that `to_json` gave."""
        return object.__new__(cls)._create(cls._calls.from_json, text(json, "json"), engine)

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_json, (self.to_json(),)
