"""Which columns hold the text."""

from collections.abc import Iterator

from htc_core.domain.errors import UserError, clipped, some
from htc_core.domain.messages import read_option
from htc_core.domain.read_options import ReadOptions
from htc_core.files.choices import SAMPLE_LINES, Grade, Guess
from htc_core.files.columns import known_names
from htc_core.files.columns.profiles import Profile
from htc_core.files.labels.name_index import NameIndex
from htc_core.files.source.table import Table, first_heading

ColumnNames = tuple[str, ...]
_SHORTEST = 12  # characters on average, in a column with no heading to go by
_TITLES = ("title", "subject", "headline")


def choose_text_columns(
    table: Table, columns: dict[str, Profile], remembered: ReadOptions, index: NameIndex | None = None
) -> ColumnNames:
    if not len(table):
        raise UserError(f"{table.name} has no rows under its header. Add a row for each document.")
    if table.options.text_columns:
        return named(table, table.options.text_columns)
    labels = (*table.classes, *(table.options.label_columns or ()))
    free = [one for name, one in columns.items() if name not in labels]
    # A helpdesk repeats a heading for each of a ticket's comments, and leaves the rest of them empty.
    repeated = {first_heading(name) for name in columns if first_heading(name) != name}
    single = [one for one in free if first_heading(one.name) not in repeated or _is_sure(one)]
    single = [one for one in single if not (index and _holds_label_names(one, index))]
    found = list(_by_heading(single)) or _by_content(single, alone=len(columns) == 1)
    found = found or list(_by_heading(free)) or _by_content(free, alone=False)
    earlier = remembered.text_columns or ()
    if is_remembered(table, earlier, [one.value for one in found]):
        found.insert(0, _candidate(earlier, Grade.PROVEN, "the run was trained on it"))
    if not found:
        raise UserError(
            f"{table.name} has no text column: its columns are {some(table.columns, 12)}. "
            f"Name the column 'text', or choose it with {read_option('text_columns')}."
        )

    def sample(names: ColumnNames) -> list[str]:
        rows = zip(*(columns[name].texts[:SAMPLE_LINES] for name in names), strict=True)
        return [" ".join(cell[:200] for cell in row if cell) for row in rows]

    chosen = table.choices.choose("Which column is the text?", found, sample)
    return tuple(only(table, name, "text_columns") for name in chosen)


def is_remembered(table: Table, earlier: ColumnNames, likely: list[ColumnNames]) -> bool:
    """A column that has only its number for a name may hold anything in another file."""
    has_names = table.options.header_row != 0
    return bool(earlier) and set(earlier) <= set(table.columns) and (has_names or earlier in likely)


def named(table: Table, wanted: ColumnNames) -> ColumnNames:
    loose = {column.strip().casefold(): column for column in table.columns}
    for name in wanted:
        if name not in table.columns and name.strip().casefold() not in loose:
            raise UserError(f"{table.name} has no column {name!r}. Choose from {some(table.columns, 12)}.")
    return tuple(name if name in table.columns else loose[name.strip().casefold()] for name in wanted)


def only(table: Table, column: str, option: str) -> str:
    """Refuse to pick between columns of the same name."""
    key = known_names.plain(column)
    twins = [other for other in table.columns if key and known_names.plain(first_heading(other)) == key]
    if len(twins) > 1:
        raise UserError(
            f"{table.name} has the columns {some(twins)}. Rename one, or choose with {read_option(option)}."
        )
    return column


def listed(names: ColumnNames) -> str:
    quoted = [repr(clipped(name, 60)) for name in names]
    return " and ".join(quoted) if len(names) == 2 else some(quoted)


def _candidate(names: ColumnNames, grade: Grade, reason: str) -> Guess[ColumnNames]:
    words = f"all {len(names)}" if len(names) > 2 else listed(names)
    if len(names) > 1:
        words += " joined"
    return Guess(names, grade, words, reason, {"text_columns": names})


def _by_heading(columns: list[Profile]) -> Iterator[Guess[ColumnNames]]:
    usual, reason = known_names.TEXT_HEADINGS, "its name is the most usual for a text"
    exact = [one for one in columns if known_names.is_text_heading(one.name)]
    exact.sort(key=lambda one: usual.index(known_names.plain(one.name)))
    if exact and _is_sure(exact[0]):
        yield _candidate((exact[0].name,), Grade.HEADING, "it is called so")
        return
    texts = [one for one in columns if one.may_be_text]
    hinted = [
        one for one in texts if known_names.hints_at_text(one.name) and one not in exact and one.words >= 2
    ]
    hinted.sort(key=lambda one: (len(known_names.words(one.name)) > 1, -one.length))
    found = [one for one in exact if one in texts] + hinted
    fullest = max((len(one.values) for one in found), default=0)
    found.sort(key=lambda one: (len(one.values) < 0.7 * fullest, _is_title(one)))
    if not found and exact and (exact[0].words >= 3 or not any(one.words >= 3 for one in texts)):
        found = exact[:1]  # its texts repeat, as with a row for each label
    if not found:
        return
    # A heading may name a title, or a note beside the text.
    least = max(4, found[0].words * (1 if _is_title(found[0]) else 2))
    longer = [one for one in texts if one not in found and not _is_reply(one) and one.words > least]
    for one in found + longer if found[0] in exact else longer + found:
        yield _candidate((one.name,), Grade.HEADING, "its cells are the longest" if one in longer else reason)
    if len(found + longer) > 1:
        yield _candidate(tuple(one.name for one in columns if one in found + longer), Grade.HEADING, "")


def _holds_label_names(column: Profile, index: NameIndex) -> bool:
    """An official name can be longer than the text beside it."""
    sample = column.values[:200]
    are_known = sum(bool(index.find(value)) for value in sample) > 0.7 * len(sample)
    return are_known and column.distinct < len(column.values) and not known_names.is_text_heading(column.name)


def _is_sure(column: Profile) -> bool:
    return known_names.plain(column.name) in known_names.SURE_TEXT_HEADINGS


def _is_title(column: Profile) -> bool:
    return known_names.words(column.name)[-1] in _TITLES


def _is_reply(column: Profile) -> bool:
    return known_names.words(column.name)[-1] in known_names.REPLY_WORDS


def _by_content(columns: list[Profile], alone: bool) -> list[Guess[ColumnNames]]:
    if alone:
        return [_candidate((one.name,), Grade.FITS, "it is the only one") for one in columns if one.values]
    found = [one for one in columns if not known_names.is_label_heading(one.name) and one.length >= _SHORTEST]
    found = [one for one in found if one.may_be_text] or [
        one for one in found if one.words >= 5 and one.distinct > 1
    ]
    found.sort(key=lambda one: (one.has_lists and one.length < 100, _is_reply(one), -one.length))
    rivals = [one for one in found[1:] if one.words >= max(3, found[0].words / 3) and not one.has_lists]
    return [_candidate((one.name,), Grade.FITS, "its cells are the longest") for one in found[:1] + rivals]
