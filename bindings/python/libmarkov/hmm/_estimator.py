"""scikit-learn's estimator protocol, without depending on scikit-learn."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Mapping
from typing import Any, TypeVar

from .._errors import InvalidArgumentError

Self = TypeVar("Self", bound="Estimator")


def not_fitted(message: str) -> Exception:
    """A ValueError; scikit-learn's own if it is loaded, and so could be the one that is caught."""
    kind: type[Exception] = getattr(
        sys.modules.get("sklearn.exceptions"), "NotFittedError", InvalidArgumentError
    )
    return kind(message)


class Estimator:
    """Its constructor keeps each argument, unchecked, in the attribute of the same name."""

    @classmethod
    def _arguments(cls) -> Mapping[str, inspect.Parameter]:
        return {
            name: argument
            for name, argument in sorted(inspect.signature(cls).parameters.items())
            if argument.kind not in (argument.VAR_POSITIONAL, argument.VAR_KEYWORD)
        }

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Gives the constructor's arguments. None is an estimator, so `deep` has no effect."""
        return {name: getattr(self, name) for name in self._arguments()}

    def set_params(self: Self, **params: Any) -> Self:
        """Changes some of the constructor's arguments."""
        known = self._arguments()
        for name in params:
            if name not in known:
                raise InvalidArgumentError(
                    f"{type(self).__name__} has no parameter {name!r}; it has {', '.join(known)}"
                )
        for name, value in params.items():
            setattr(self, name, value)
        return self

    def __repr__(self) -> str:
        changed = (
            f"{name}={getattr(self, name)!r}"
            for name, argument in self._arguments().items()
            if repr(getattr(self, name)) != repr(argument.default)
        )
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_tags__(self) -> Any:
        # Only scikit-learn calls this.
        utils = sys.modules["sklearn.utils"]
        return utils.Tags(
            estimator_type=None,
            target_tags=utils.TargetTags(required=False),
            input_tags=utils.InputTags(allow_nan=True),
        )
