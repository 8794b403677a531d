"""What a user can set. Each option is declared once, and its flag, control and reference come from that."""

from dataclasses import dataclass, field
from functools import cache
from types import NoneType, UnionType
from typing import Any, NamedTuple, Union, get_args, get_origin, get_type_hints


@dataclass(frozen=True, eq=False)
class About:
    """Stands in a field's `Annotated` type."""

    title: str  # of its control on a page
    help: str
    choices: dict[str, str] = field(default_factory=dict)  # what a page calls each value


class Declaration(NamedTuple):
    name: str
    type: Any  # without None
    about: About


@cache
def declarations(record: type) -> dict[str, Declaration]:
    """Of `Settings` or `ReadOptions`, by name."""
    found = {}
    for name, hint in get_type_hints(record, include_extras=True).items():
        for about in getattr(hint, "__metadata__", ()):
            if isinstance(about, About):
                kind = hint.__origin__
                if get_origin(kind) in (Union, UnionType):
                    (kind,) = (part for part in get_args(kind) if part is not NoneType)
                found[name] = Declaration(name, kind, about)
    return found
