"""Reading secrets.toml so that no slip in it leaves the dashboard open."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from typing import Any

import streamlit as st
from streamlit.errors import StreamlitSecretNotFoundError

from htc_core.domain.errors import UserError, first_line

OIDC_SECTION = "auth"
_OIDC_KEYS = ("cookie_secret", "server_metadata_url")  # other programs' sections have a client_id too
_ALIKE = 0.85  # pasword is like password, and db_password is not


def read() -> Mapping[str, Any]:
    """Streamlit also puts each text and number at the file's top level into the environment."""
    try:
        return st.secrets.to_dict()
    except (OSError, UnicodeError) as error:
        if isinstance(error, StreamlitSecretNotFoundError) and error.error_id == "no-secrets-found":
            return {}
        raise UserError(
            f"secrets.toml cannot be read, and may hold the sign-in. {first_line(error)}. Mend or remove it."
        ) from error


def _keys(table: Mapping[str, Any], section: str = "") -> Iterator[tuple[str, str]]:
    """Each after its outermost section."""
    for key, value in table.items():
        if isinstance(value, Mapping):
            yield from _keys(value, section or key)
        else:
            yield section, key


def _resembled(word: str, spellings: Iterable[str]) -> str | None:
    return next(iter(get_close_matches(word.lower(), spellings, 1, _ALIKE)), None)


def require_in_effect(secrets: Mapping[str, Any], variables: Sequence[str]) -> None:
    """Refuse what was meant for one of these variables, but has not set it."""
    full = {name.lower(): name for name in variables}
    short = {name.removeprefix("htc_"): variable for name, variable in full.items()}
    for section, key in _keys(secrets):
        # Other programs share the file, and a password in a section of theirs is theirs.
        spellings = full | short if section.lower() in ("", "htc", OIDC_SECTION) else full
        if (alike := _resembled(key, spellings)) and not os.environ.get(meant := spellings[alike]):
            place = f"{key} under [{section}]" if section else key
            raise UserError(
                f'In secrets.toml, {place} has no effect as it is. Write {meant} = "..." above the first '
                "[section], or remove it."
            )


def require_no_stray_oidc(secrets: Mapping[str, Any]) -> None:
    """For a file without the section that Streamlit looks for."""
    for section, key in _keys(secrets):
        if _resembled(key, _OIDC_KEYS) or _resembled(section, (OIDC_SECTION, "oidc", "authentication")):
            place = f"[{section}]" if section else key
            raise UserError(
                f"In secrets.toml, {place} sets up no sign-in. Put OIDC's keys under [{OIDC_SECTION}]."
            )
