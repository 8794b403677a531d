"""A reading that could be wrong says so, with the flag that settles it."""

import pytest

from htc_core import ReadOptions, UserError, read_dataset
from htc_core.domain.messages import for_python, for_terminal
from htc_core.files.choices import Choices, Grade, Guess
from htc_core.files.read import read_like, read_texts
from tests.files.saving import cells, labels, lines, table

SENTENCES = [
    "The build fails on every second push",
    "Our login page looks odd today",
    "Why is the cache so slow",
]
TICKETS = table(
    [
        ["subject", "description", "summary", "label"],
        *([s[:12], s, s[::-1], n] for n, s in enumerate(SENTENCES)),
    ]
)
TAGS = [["bug", "urgent"], ["bug"], ["idea", "urgent"]]
DOUBTFUL = {
    "initials": (cells("CI/CD", "UI/UX", "CI/CD"), "--path-separator /"),
    "a slash in a few": (cells("Web/Login", "Web/Cache", "Docs", "Docs", "Docs"), "--path-separator /"),
    "initials in a path": (cells("Ops/CI/CD", "Ops/Logs", "Web/Login", "Web/Cache"), "--path-separator none"),
    "tags": (
        lines({"text": s, "tags": tags} for s, tags in zip(SENTENCES, TAGS, strict=True)),
        "--layout paths",
    ),
    "lists": (cells(*TAGS), "--layout flat"),
    "bars": (cells(*map("|".join, TAGS)), "--list-separator '|'"),
    "spaces": (cells("cs.AI cs.LG", "cs.AI", "cs.LG"), "--list-separator space"),
    "a headline": (
        TICKETS.replace("subject,description,summary", "headline,story,x"),
        "--text-column headline",
    ),
    "a dash": (cells("Web - Login", "Web - Cache"), "--path-separator ' - '"),
    "texts": (TICKETS, "--text-column summary"),
    "labels": (
        table([["text", "topic", "intent"], *zip(SENTENCES * 2, "ababab", "xxxyyy", strict=True)]),
        "--label-column intent",
    ),
    "numbered": ("text,label1,label2\nfirst,a,x\nsecond,b,x\n", "--layout flat"),
    "rows": (
        table([["text", "label"], *((s, n) for s in SENTENCES for n in "ab")]),
        "--repeated-texts merge",
    ),
    "header": (table(zip(SENTENCES, "abc", strict=True)), "--header-row 1"),
}


@pytest.mark.parametrize("name", DOUBTFUL)
def test_a_doubt_warns_is_refused_when_strict_and_is_settled_by_each_answer(save, name):
    content, flag = DOUBTFUL[name]
    data = read_dataset(file := save(content, "data"))
    doubt = data.doubts[0]
    assert flag in for_terminal(str(doubt)) and data.warnings[0] == for_python(str(doubt))
    with pytest.raises(UserError, match="strict=True"):
        read_dataset(file, options=ReadOptions(strict=True))
    results = [read_dataset(file, options=ReadOptions(**answer.options)) for answer in doubt.answers]
    assert results[0].documents == data.documents
    assert len({tuple(result.documents) for result in results}) == len(results) > 1
    assert doubt.question not in [other.question for result in results for other in result.doubts]


def test_an_encoding_that_is_not_unicode_is_a_doubt_that_shows_its_guess(save):
    file = save(cells("crème brûlée", "thé à la menthe").encode("cp1252"))
    (answer,) = read_dataset(file).doubts[0].answers
    assert answer.options == {"encoding": "cp1252"} and "crème" in answer.preview
    with pytest.raises(UserError, match="strict=True"):
        read_dataset(file, options=ReadOptions(strict=True))
    assert read_dataset(file, options=ReadOptions(encoding="cp1252", strict=True)).doubts == []


def test_initials_and_tags_are_not_taken_for_paths(save):
    assert labels(read_dataset(save(DOUBTFUL["initials"][0]))) == [[("CI/CD",)], [("UI/UX",)], [("CI/CD",)]]
    assert labels(read_dataset(save(DOUBTFUL["tags"][0], "a.jsonl")))[0] == [("bug",), ("urgent",)]


def test_a_path_that_a_slash_in_a_name_made_deeper_is_named(save):
    data = read_dataset(save(cells("Pets/Food", "Pets/Toys", "Home/Beds", "Home/Pots/Pans")))
    assert "deeper than the usual 2 levels: 'Home/Pots/Pans'" in data.warnings[0]


def test_only_a_fallback_or_a_close_rival_with_another_result_is_a_doubt():
    def doubts(*graded):
        choices = Choices("a.csv")
        found = [Guess(value, grade, value, "why", {"sheet": value}) for value, grade in graded]
        return choices.choose("Which?", found, lambda value: [value.lower()]), len(choices.doubts)

    assert doubts(("a", Grade.FITS), ("b", Grade.HEADING)) == ("b", 0)
    assert doubts(("a", Grade.FITS), ("A", Grade.FITS)) == ("a", 0)
    assert doubts(("a", Grade.FITS), ("b", Grade.FITS)) == ("a", 1)
    assert doubts(("a", Grade.FALLBACK)) == ("a", 1)


def test_a_runs_choices_settle_later_files_that_have_those_columns(save):
    strict = ReadOptions(strict=True)
    first = read_dataset(save(TICKETS), options=ReadOptions(text_columns=("summary",)))
    assert read_texts(save(TICKETS), None, strict, first.options).documents[0].text == SENTENCES[0][::-1]
    assert read_texts(save("text\nhello\n"), None, strict, first.options).documents[0].text == "hello"
    first = read_dataset(save(cells(*TAGS)), options=ReadOptions(layout="flat"))
    later = read_like(save(cells(["new", "newer"])), first.taxonomy, strict, first.options)
    assert labels(later) == [[("new",), ("newer",)]]


def test_a_column_known_only_by_its_number_is_not_remembered(save):
    first = read_dataset(save(table(zip("aab", SENTENCES, strict=True))))
    later = read_texts(save(table(zip(SENTENCES, "123", strict=True))), remembered=first.options)
    assert [document.text for document in later.documents] == SENTENCES


@pytest.mark.parametrize(
    ("content", "texts", "doubtful"),
    [
        (",text\n0,Fine\n1,Too loud by far\n", ["Fine", "Too loud by far"], False),
        (",Meinung\n0,Sehr gut so weit\n1,Viel zu laut\n", ["Sehr gut so weit", "Viel zu laut"], False),
        ("id,What did you think of your new laptop?\n1,It is far too loud\n", ["It is far too loud"], False),
        ("Person,How was your stay with us?\nP1,It was far too loud\n", ["It was far too loud"], False),
        ("7,It is far too loud\n8,Nice and quiet\n", ["It is far too loud", "Nice and quiet"], False),
        ("customer_feedback\nFine\nToo loud\n", ["Fine", "Too loud"], False),
        ("It is far too loud\nFine\n", ["It is far too loud", "Fine"], False),
        ("Great review\nIt is far too loud\n", ["Great review", "It is far too loud"], True),
        ("Thanks\nIt is far too loud\n", ["Thanks", "It is far too loud"], True),
        ("Hello, it is loud\nWell, it is fine\n", ["Hello, it is loud", "Well, it is fine"], True),
    ],
)
def test_rows_in_are_the_rows_out_and_an_unclear_header_is_named(save, content, texts, doubtful):
    data = read_texts(save(content))
    assert ([document.text for document in data.documents], bool(data.doubts)) == (texts, doubtful)


def test_names_that_often_hold_the_slash_are_not_split_silently(tmp_path):
    names = ["Tea", "Milk/Cream", "Oil/Fat/Lard", "Nuts/Seeds/Peas/Beans", "Jam/Honey/Syrup"]
    rows = [f"one more text {n},{top}/{name}" for n, name in enumerate(names) for top in ("Food", "Feed")]
    (tmp_path / "a.csv").write_text("\n".join(["text,label", *rows]))
    assert any("If '/' is part of a name" in w for w in read_dataset(tmp_path / "a.csv").warnings)
