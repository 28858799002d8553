"""What the generated classes are built on.

Nothing that `import economizer` loads may import `typing` or `dataclasses`: either takes longer
than all the rest.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, ClassVar

    from typing_extensions import Self, dataclass_transform
else:

    def dataclass_transform(**_):
        return lambda cls: cls


CLASSES: dict[str, Any] = {}
"""The class for each type of the core, by name. For a union: the classes, by kind."""

ERRORS: dict[str, type[EconomizerError]] = {}
"""The exception class for each code."""


@dataclass_transform(kw_only_default=True, frozen_default=True)
class Record:
    """A read-only value with named fields, which equals another of its class with equal fields."""

    _fields: ClassVar[tuple[str, ...]]

    def __init_subclass__(cls, variant_of: str | None = None) -> None:
        cls._fields = (*getattr(cls, "_fields", ()), *cls.__annotations__)
        if variant_of:
            CLASSES.setdefault(variant_of, {})[vars(cls)["kind"]] = cls
        else:
            CLASSES.setdefault(cls.__name__, cls)

    def __init__(self, **fields: object) -> None:
        cls = type(self)
        for name in fields.keys() - cls._fields:
            raise TypeError(f"{cls.__name__} has no field {name!r}")
        for name in cls._fields:
            if name not in fields:
                if not hasattr(cls, name):
                    raise TypeError(f"{cls.__name__} needs the field {name!r}")
                default = getattr(cls, name)
                fields[name] = default.copy() if isinstance(default, list) else default
        vars(self).update(fields)

    def replace(self, **changes: object) -> Self:
        """A copy with some fields changed."""
        return type(self)(**{**vars(self), **changes})

    def to_dict(self) -> dict[str, Any]:
        """The fields as plain JSON values, at every depth."""
        return {name: _unwrapped(getattr(self, name)) for name in self._fields}

    def __eq__(self, other: object) -> bool:
        if type(other) is not type(self):
            return NotImplemented
        return all(getattr(self, name) == getattr(other, name) for name in self._fields)

    def __hash__(self) -> int:
        return hash(tuple(getattr(self, name) for name in self._fields))

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={getattr(self, name)!r}" for name in self._fields)
        return f"{type(self).__name__}({fields})"

    if not TYPE_CHECKING:  # A checker that sees `__setattr__` lets any attribute be set.

        def __setattr__(self, name, value):
            raise AttributeError(f"{type(self).__name__} is read-only; use replace({name}=...)")


def _unwrapped(value: object) -> object:
    if isinstance(value, list):
        return [_unwrapped(item) for item in value]
    return value.to_dict() if isinstance(value, Record) else value


# The native module makes a record with this, and runs no Python code for it.
new = object.__new__


class EconomizerError(Exception):
    """A call was refused, and changed nothing."""

    code: str
    """The kind of error: the same across releases and languages."""

    def __init_subclass__(cls) -> None:
        if "code" in vars(cls):
            ERRORS.setdefault(cls.code, cls)


class StoreError(EconomizerError):
    """A file could not be used. The code is "io", "locked" or "no_state_folder"."""


class InternalError(EconomizerError):
    """A fault in the controller itself. Please report it."""

    code = "internal"


def exception(code: str, message: str, details: dict[str, object] | None) -> EconomizerError:
    error = ERRORS.get(code, StoreError)(message)
    vars(error).update(details or {}, code=code)
    vars(error).pop("kind", None)
    return error
