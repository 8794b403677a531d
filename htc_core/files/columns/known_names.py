"""What people call their columns."""

import re
from functools import lru_cache

# Likeliest first.
SURE_TEXT_HEADINGS = ("text", "texts", "doctoken", "token", "tokens")
TEXT_HEADINGS = (
    *SURE_TEXT_HEADINGS,
    *("abstract", "body", "content", "document", "message", "sentence", "utterance", "review", "description"),
    *("comment", "question", "query", "narrative", "summary", "texte", "texto", "title", "subject"),
)
# These count only over cells that look like texts.
OTHER_TEXT_HEADINGS = (
    *("instruction", "prompt", "input", "utt", "tweet", "feedback", "complaint", "headline", "request"),
    *("article", "post", "doc", "comments", "reviews", "messages", "sentences", "details", "beschreibung"),
)
REPLY_WORDS = ("response", "answer", "reply", "output", "resolution", "completion", "solution")
SURE_LABEL_HEADINGS = ("labels", "doclabel", "label")
LABEL_HEADINGS = (
    *SURE_LABEL_HEADINGS,
    *("labelpath", "paths", "path", "categorypath", "categories", "category", "classes", "class", "topics"),
    *("topic", "intent", "tags", "tag", "target", "domain", "kategorie", "cats"),
)
# Pairs that name a parent level and its child level, besides "x" and "sub-x".
LEVEL_PAIRS = (
    *(("domain", "area"), ("domain", "intent"), ("parent", "child"), ("coarse", "fine")),
    *(("coarselabel", "finelabel"), ("labelcoarse", "labelfine"), ("maincategory", "subcategory")),
    *(("parentcategory", "category"), ("kategorie", "unterkategorie")),
)
_GROUP_WORDS = {
    *("label", "labels", "category", "categories", "cat", "class", "classes", "topic", "topics", "intent"),
    *("tag", "tags", "domain", "kategorie", "scenario", "area", "department", "section", "division"),
    *(
        "group",
        "family",
        "segment",
        "sector",
        "theme",
        "type",
        "kind",
        "genre",
        "field",
        "discipline",
        "issue",
    ),
    *("reason", "coarse", "fine", "brick", "commodity", "chapter", "heading", "major", "minor"),
    *("unterkategorie", "catégorie", "categoria", "categoría"),
}
_ID_WORDS = frozenset(
    ("id", "ids", "uuid", "guid", "hash", "idx", "index", "key", "no", "nr", "number", "row")
)
# About a row, and not about its text.
_RECORD_WORDS = {
    *("split", "partition", "fold", "set", "subset", "annotator", "annotators", "worker", "user"),
    *("author", "lang", "language", "locale", "source", "flags", "status", "date", "time", "timestamp"),
    *("created", "updated", "year", "month", "url", "file", "filename", "email", "answer", "session"),
    *("version",),
}
_LEVEL_STEMS = r"(?:label|category|cat|class|topic)?(?:level|lvl|lv|l|tier|ebene|niveau|nivel)"
_NUMBERED = re.compile(rf"({_LEVEL_STEMS}|label|category|cat|class|topic|tag)(\d{{1,2}})")
_LONGEST = 200  # characters; more is no heading


def plain(heading: str) -> str:
    return re.sub(r"[\W_]+", "", heading[:_LONGEST].casefold())


@lru_cache(maxsize=4096)
def _words(heading: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).casefold()))


def words(heading: str) -> tuple[str, ...]:
    """("review", "text") for "reviewText", "review_text" or "Review text"."""
    return _words(heading[:_LONGEST]) or ("",)


def numbered(heading: str) -> tuple[str, int] | None:
    """("level", 2) for "Level 2"."""
    match = _NUMBERED.fullmatch(plain(heading))
    return (match[1], int(match[2])) if match else None


def names_a_level(heading: str) -> bool:
    """True for "Tier 2"; false for "Label 2", which may as well be a second label."""
    parts = numbered(heading)
    return parts is None or re.fullmatch(_LEVEL_STEMS, parts[0]) is not None


def are_numbered_levels(headings: tuple[str, ...]) -> bool:
    return all(numbered(heading) and names_a_level(heading) for heading in headings)


def is_text_heading(heading: str) -> bool:
    return plain(heading) in TEXT_HEADINGS


def hints_at_text(heading: str) -> bool:
    """Such as "tweet" or "Ticket description"."""
    found = words(heading)
    return (
        len(found) <= 4 and found[-1] in TEXT_HEADINGS + OTHER_TEXT_HEADINGS and not hints_at_label(heading)
    )


def is_label_heading(heading: str) -> bool:
    return plain(heading).removeprefix("sub") in LABEL_HEADINGS or numbered(heading) is not None


def hints_at_label(heading: str) -> bool:
    """Such as "scenario" or "Class Index"."""
    found = words(heading)
    hinted = len(found) <= 4 and any(word.removeprefix("sub") in _GROUP_WORDS for word in found)
    return is_label_heading(heading) or (hinted and found[-1] not in ("description", "score", "probability"))


def is_id_heading(heading: str) -> bool:
    return words(heading)[-1] in _ID_WORDS and not hints_at_label(heading)


def is_about_the_row(heading: str) -> bool:
    """Such as an id, a date, the split or the annotator."""
    found = words(heading)
    return is_id_heading(heading) or (not hints_at_label(heading) and not _RECORD_WORDS.isdisjoint(found))


def is_tags_heading(heading: str) -> bool:
    return not {"tag", "tags", "keywords", "topics", "genres", "accept"}.isdisjoint(words(heading))


def is_path_heading(heading: str) -> bool:
    named = not {"path", "hierarchy", "breadcrumb", "breadcrumbs", "taxonomy"}.isdisjoint(words(heading))
    return named or plain(heading) == "doclabel"
