"""Splits that come in one file: as keys of JSON, sheets of a workbook, or folders."""

from collections.abc import Sequence
from typing import Literal

from htc_core.domain.errors import UserError, some

Role = Literal["train", "dev", "test"]
_NAMES: dict[Role, tuple[str, ...]] = {
    "train": ("train", "training"),
    "dev": ("dev", "val", "valid", "validation", "development", "eval"),
    "test": ("test", "testing"),
}


def by_role(names: Sequence[str]) -> dict[Role, str]:
    """Nothing, unless one of them is for training. "Testing" alone is as likely to be a label."""
    found = {role: name for role, usual in _NAMES.items() for name in names if name.strip().lower() in usual}
    others_are_labels = (len(found) == 1 and len(names) > 1) or len(names) > 3 * len(found)
    return found if "train" in found and not others_are_labels else {}


def choose_part(file: str, names: Sequence[str], asked: str | None, role: Role | None) -> str | None:
    """The one that was asked for, or else the one for this role; None for all."""
    if asked is not None and asked not in names:
        listed = some([repr(name) for name in names], 20)
        raise UserError(f"{file} has no sheet or split {asked!r} with data. Choose from {listed}.")
    roles = by_role(names)
    if asked is not None or not (role and roles):
        return asked
    return roles.get(role) or roles.get("test") or roles.get("dev") or roles["train"]
