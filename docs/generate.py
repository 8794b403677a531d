"""Writes the reference's tables of options from their declarations: python docs/generate.py"""

import re
from pathlib import Path

from htc_core import ReadOptions, Settings
from htc_core.domain.options import declarations
from htc_core.domain.read_options import flag_name

REFERENCE = Path(__file__).with_name("reference.md")


def _shown(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return (
        "" if value is None else f"{value:g}" if isinstance(value, float) else str(value).rpartition("/")[2]
    )


def _table(headings: list[str], rows: list[list[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in [headings, ["---"] * len(headings), *rows])


def _meaning(record: type, name: str) -> str:
    about = declarations(record)[name].about
    return about.help + (
        f" One of {', '.join(f'`{value}`' for value in about.choices)}." if about.choices else ""
    )


def tables() -> dict[str, str]:
    presets = Settings(), Settings(preset="paper")
    settings = [
        [f"`{name}`", *(_shown(getattr(preset, name)) for preset in presets), _meaning(Settings, name)]
        for name in declarations(Settings)
    ]
    reading = [
        [f"`{flag_name(name)}`", f"`{name}`", _meaning(ReadOptions, name)]
        for name in declarations(ReadOptions)
    ]
    return {
        "settings": _table(["Setting", "`standard`", "`paper`", "Meaning"], settings),
        "reading options": _table(["Flag", "In `ReadOptions`", "Meaning"], reading),
    }


def filled(page: str) -> str:
    made = tables()
    return re.sub(r"(<!-- generated: (.+) -->\n\n)(?:\|.*\n)*", lambda found: found[1] + made[found[2]], page)


if __name__ == "__main__":
    REFERENCE.write_text(filled(REFERENCE.read_text(encoding="utf-8")), encoding="utf-8")
