"""Which columns hold the labels, top level first."""

from collections.abc import Iterator
from itertools import pairwise

from htc_core.domain.errors import UserError, clipped, some
from htc_core.domain.messages import read_option
from htc_core.domain.read_options import ReadOptions
from htc_core.domain.taxonomy import show_path
from htc_core.files import limits
from htc_core.files.choices import SAMPLE_LINES, Grade, Guess
from htc_core.files.columns import known_names
from htc_core.files.columns.code_column import codes_beside
from htc_core.files.columns.profiles import Profile, chance_of_nesting, may_lie_under
from htc_core.files.columns.text_columns import ColumnNames, is_remembered, listed, named, only
from htc_core.files.labels.name_index import NameIndex
from htc_core.files.source.table import Table, first_heading

_BY_CHANCE = 0.1  # above this, nesting is no evidence
_SURELY = 0.001
_MOST_COMPARED = 30  # columns
_NAME_WORDS = ("text", "texts", "name", "names", "str", "title")


def choose_label_columns(
    table: Table,
    columns: dict[str, Profile],
    texts: ColumnNames,
    remembered: ReadOptions,
    index: NameIndex | None,
    required: bool,
) -> ColumnNames:
    """Unless labels are `required`, only a heading can mark a column as one."""
    if table.options.label_columns:
        chosen = named(table, table.options.label_columns)
        if both := set(chosen) & set(texts):
            raise UserError(f"{table.name}: {both.pop()!r} is both text and label. Choose it as one of them.")
        return chosen
    others = [one for name, one in columns.items() if name not in texts]
    firsts = [one for one in others if first_heading(one.name) == one.name]
    found = list(_by_heading(firsts, table.classes, index))
    if required and not found:
        found = list(_by_content(firsts, index))
    if index and found:
        found[:0] = codes_beside(found[0], columns, others, index)
    earlier = remembered.label_columns or ()
    if is_remembered(table, earlier, [one.value for one in found]) and not set(earlier) & set(texts):
        trained_on = [columns[name] for name in earlier]
        found.insert(0, _candidate(trained_on, Grade.PROVEN, "the run was trained on it"))
    found = [_with_repeats(one, others) for one in found]
    if not found and required:
        raise UserError(
            f"{table.name}: cannot tell which columns hold the labels, among {some(table.columns, 12)}. "
            "Name them 'label', or 'level1', 'level2' and so on, "
            f"or choose them with {read_option('label_columns')}."
        )

    def sample(names: ColumnNames) -> list[str]:
        rows = zip(*(columns[name].texts[:SAMPLE_LINES] for name in names), strict=True)
        return [show_path([clipped(cell) for cell in row if cell]) for row in rows]

    chosen = table.choices.choose("Which columns hold the labels?", found, sample) if found else ()
    if len(chosen) > _MOST_COMPARED or len(set(map(first_heading, chosen))) < len(chosen):
        return chosen
    return tuple(only(table, name, "label_columns") for name in chosen)


def _candidate(columns: list[Profile], grade: Grade, reason: str) -> Guess[ColumnNames]:
    names = tuple(column.name for column in columns)
    return Guess(names, grade, listed(names), reason, {"label_columns": names})


def _with_repeats(guess: Guess[ColumnNames], columns: list[Profile]) -> Guess[ColumnNames]:
    """A helpdesk repeats a heading for each of a ticket's labels."""
    if len(headings := set(map(first_heading, guess.value))) > 1:
        return guess
    repeats = [one for one in columns if first_heading(one.name) in headings]
    return _candidate(repeats, guess.grade, guess.reason) if len(repeats) > 1 else guess


def _by_heading(
    columns: list[Profile], classes: list[str], index: NameIndex | None
) -> Iterator[Guess[ColumnNames]]:
    by_heading = {known_names.plain(column.name): column for column in reversed(columns)}
    marked = [column for column in columns if column.name in classes]
    native = [by_heading[name] for name in ("labels", "doclabel") if name in by_heading]
    if not marked and not native and (levels := _named_levels(columns, by_heading)):
        yield _candidate(levels, Grade.HEADING, "their names make them levels")
        return
    usual = [by_heading[name] for name in known_names.LABEL_HEADINGS if name in by_heading]
    usual = marked or usual or [column for column in columns if known_names.numbered(column.name)]
    usual = [column for column in usual if column.values] or usual
    ticks = _ticks(columns)
    if not usual or (usual[0] in ticks and len(ticks) > 2 and not _is_sure(usual[0])):
        return
    first, *rivals = usual
    first = _spelled_out(first, columns, index)
    if first in native[:1]:
        yield _candidate([first], Grade.HEADING, "it is called so")
        return
    nested = _around(first, [one for one in columns if one is not usual[0]], marked)
    yield from nested
    if not _is_sure(usual[0]):
        for rival in rivals:
            if rival.name not in nested[0].value and rival.distinct > 1 and not _are_alike(first, rival):
                yield _candidate([rival], Grade.HEADING, "")


def _is_sure(column: Profile) -> bool:
    return known_names.plain(column.name) in known_names.SURE_LABEL_HEADINGS


def _named_levels(columns: list[Profile], by_heading: dict[str, Profile]) -> list[Profile]:
    families: dict[str, dict[int, Profile]] = {}
    for column in columns:
        if parts := known_names.numbered(column.name):
            families.setdefault(parts[0], {})[parts[1]] = column
    family = max(families.values(), key=len, default={})
    if len(family) > 1:
        return [family[number] for number in sorted(family)]
    for parent, child in [*known_names.LEVEL_PAIRS, *((name, f"sub{name}") for name in by_heading)]:
        if parent in by_heading and child in by_heading:
            return [by_heading[name] for name in (parent, child, f"sub{child}") if name in by_heading]
    return []


def _are_alike(one: Profile, other: Profile) -> bool:
    """Whether each value of one goes with one value of the other."""
    pairs = {pair for pair in zip(one.texts, other.texts, strict=True) if all(pair)}
    return bool(pairs) and len(pairs) == len({a for a, _ in pairs}) == len({b for _, b in pairs})


def _spelled_out(numbers: Profile, columns: list[Profile], index: NameIndex | None) -> Profile:
    """`label_text` in place of `label`, where that holds only numbers that no taxonomy explains."""
    if not all(value.replace(" ", "").lstrip("-").isdigit() for value in numbers.values):
        return numbers
    if index and all(index.find(word) for value in numbers.values for word in value.split()):
        return numbers
    stem = known_names.words(numbers.name)[0].removesuffix("s")
    for column in columns:
        words = known_names.words(column.name)
        called_so = words[-1] in _NAME_WORDS and (
            words[0].removesuffix("s") == stem or known_names.hints_at_label(column.name)
        )
        hinted = known_names.is_label_heading(column.name) and not column.is_numeric
        if column is not numbers and (called_so or hinted) and _are_alike(numbers, column):
            return column
    return numbers


def _around(column: Profile, columns: list[Profile], marked: list[Profile]) -> list[Guess[ColumnNames]]:
    """The column, with the levels that it nests in and those that nest in it."""
    others = [one for one in columns if one is not column and one.may_be_labels][:_MOST_COMPARED]
    hinted = [
        one
        for one in others
        if one in marked or (known_names.hints_at_label(one.name) and one.is_numeric == column.is_numeric)
    ]
    chain, _ = _grown([column], hinted, 0.3)
    unnamed = [one for one in others if one not in hinted and not one.is_numeric and not one.is_ticks]
    longer, chance = _grown(chain, unnamed, _BY_CHANCE)
    reason = "each nests in the one before" if len(chain) > 1 else "its name is the most usual for a label"
    named = _candidate(chain, Grade.HEADING, reason)
    nested = _candidate(longer, Grade.HEADING, "each nests in the one before")
    if longer == chain:
        return [named]
    if _is_sure(column) or (len(chain) > 1 and chance > _SURELY):
        return [named, nested]
    return [nested] if chance < _SURELY and longer[-1] is chain[-1] else [nested, named]


def _grown(chain: list[Profile], others: list[Profile], most_chance: float) -> tuple[list[Profile], float]:
    """With each other column that fits in somewhere, and the highest chance that one did so by accident."""
    highest = 0.0
    for other in sorted(others, key=lambda column: -column.distinct):
        longer = sorted([*chain, other], key=lambda column: column.distinct)
        chances = [chance_of_nesting(*pair) for pair in pairwise(longer) if other in pair]
        if all(chance is not None and chance <= most_chance for chance in chances):
            chain, highest = longer, max(highest, *(chance or 0.0 for chance in chances))
    return chain, highest


def _ticks(columns: list[Profile]) -> list[Profile]:
    """The columns of a one-hot table, without flags that are written in another way."""
    ticks = [one for one in columns if one.is_ticks and not known_names.is_id_heading(one.name)]
    ticks = [
        one for one in ticks if known_names.words(one.name)[-1] not in ("split", "fold", "test", "train")
    ]
    numeric = [one for one in ticks if one.is_numeric]
    return numeric if len(numeric) > len(ticks) / 2 else ticks


def _with_deeper_levels(chain: list[Profile], columns: list[Profile]) -> list[list[Profile]]:
    """The deep levels of a large tree have few rows and rare names. Empty cells tell them from titles."""
    start = min(map(columns.index, chain))
    run = [columns[start]]
    for column in columns[start + 1 : start + limits.DEPTH]:
        if not may_lie_under(run[-1], column):
            break
        run.append(column)
    if len(chain) == 1 or not set(chain) < set(run):
        return []
    ragged = len(run[-1].values) < 0.9 * len(run[0].values)
    return [run, chain] if ragged else [chain, run]


def _by_content(columns: list[Profile], index: NameIndex | None) -> Iterator[Guess[ColumnNames]]:
    filled = [column for column in columns if column.values]
    if len(ticks := _ticks(filled)) > 1:
        yield _candidate(ticks, Grade.FITS, "each cell of theirs says yes or no")
    repeating = [one for one in filled if one.may_be_labels and (len(ticks) < 2 or not one.is_ticks)]
    repeating = repeating[:_MOST_COMPARED]
    known = [
        one
        for one in filled
        if index and sum(map(bool, map(index.find, one.values[:200]))) > min(len(one.values), 200) / 2
    ]
    repeating += [one for one in known if one not in repeating and not known_names.is_about_the_row(one.name)]
    rest = [one for one in filled if not (known_names.is_about_the_row(one.name) or one.is_date)]
    if not repeating and len(rest) == 1:
        varied = rest[0].is_free_text or (len(filled) > 1 and rest[0].distinct == len(rest[0].values))
        sure = not varied or (known_names.hints_at_label(rest[0].name) and len(rest[0].values) < 50)
        yield _candidate(rest, Grade.FITS if sure else Grade.FALLBACK, "it is the only other column")
    chains = [
        _grown([one], [o for o in repeating if o is not one and o.is_numeric == one.is_numeric], 1.0)[0]
        for one in repeating
    ]

    def merit(chain: list[Profile]) -> tuple[bool, bool, int, bool]:
        hinted = any(known_names.hints_at_label(column.name) for column in chain)
        return chain[-1] in known, hinted, len(chain), not chain[-1].is_numeric

    if not chains:
        return
    best = max(chains, key=merit)
    apart = [chain for chain in chains if not set(chain) <= set(best) and not _are_alike(chain[-1], best[-1])]
    rivals = [
        chain for chain in apart if merit(chain)[0] == merit(best)[0] and merit(chain)[-1] >= merit(best)[-1]
    ]
    if len(best) > 1 or all(merit(chain) < merit(best) for chain in rivals):  # else it would be a coin's toss
        for chain in _with_deeper_levels(best, filled) or (best, *rivals):
            reason = "each nests in the one before" if len(chain) > 1 else "its values repeat"
            yield _candidate(chain, Grade.FITS, reason)
