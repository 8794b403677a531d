"""Level columns whose cells hold a code and then a name, as "01 Plants" does."""

import re
from collections import Counter
from collections.abc import Iterable

from htc_core.domain.taxonomy import LabelPath, with_ancestors
from htc_core.files.labels.name_variants import code_and_name
from htc_core.files.taxonomy.column import are_codes

Parts = dict[LabelPath, tuple[str, str]]  # each label's code and name
_PLAINLY_A_CODE = re.compile(r"0\d|\S+(\s+[-–:]|[:.)])\s")  # unlike "3D printers" or "2024 Budget"


def split_cells(paths: Iterable[LabelPath]) -> Parts:
    """For the levels that have codes. Siblings of one name get their codes added to it."""
    levels: dict[int, list[LabelPath]] = {}
    for label in with_ancestors(paths):
        levels.setdefault(len(label), []).append(label)
    coded = list(filter(None, map(_split_level, levels.values())))
    if len(coded) < max(2, len(levels)):
        coded = list(filter(_are_plainly_codes, coded))
    return {label: both for level in coded for label, both in level.items()}


def _split_level(labels: list[LabelPath]) -> Parts:
    """Empty unless each label has a code of its own, and the names say something without them."""
    parts = {label: both for label in labels if (both := code_and_name(label[-1]))}
    codes = sorted({code for code, _ in parts.values()})
    times = Counter((label[:-1], name) for label, (_, name) in parts.items())
    if len(codes) < len(labels) or not are_codes(codes) or len(times) < 0.7 * len(labels):
        return {}
    return {
        label: (code, name if times[label[:-1], name] == 1 else f"{name} ({code})")
        for label, (code, name) in parts.items()
    }


def _are_plainly_codes(level: Parts) -> bool:
    codes = {code for code, _ in level.values()}
    counts_up = len(codes) > 1 and codes == {str(number + 1) for number in range(len(codes))}
    is_marked = counts_up or any(_PLAINLY_A_CODE.match(label[-1]) for label in level)
    return is_marked and not all(name[0].islower() for _, name in level.values())
