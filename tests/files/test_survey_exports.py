"""Survey and helpdesk exports, whose headers run over several rows, repeat or have gaps."""

import pytest

from htc_core import ReadOptions, read_dataset
from htc_core.files.read import read_texts
from tests.files.saving import labels, table, workbook

STRICT = ReadOptions(strict=True)
TEXTS = [
    f"The {thing} gave way on our first day out" for thing in ("mast", "keel", "jib", "boom", "pump", "oar")
]
KINDS = ["Rig", "Hull", "Rig", "Rig", "Hull", "Hull"]
ANSWERS = [
    [f"1180{n}", f"2024-03-0{n + 1} 10:00", *row] for n, row in enumerate(zip(TEXTS, KINDS, strict=True))
]
IMPORT_IDS = [f'{{"ImportId":"{name}"}}' for name in ("_recordId", "startDate", "QID1_TEXT", "QID2")]
QUESTIONS = ["Antwort-ID", "Beginn", "Was ist passiert?", "Welcher Teil war es?"]


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
@pytest.mark.parametrize(
    ("rows", "doubtful"),
    [
        ([QUESTIONS, IMPORT_IDS], False),
        ([["", "", "Open-Ended Response", "Response"]], False),
        ([QUESTIONS], True),
        ([["", "", "Réponse ouverte", "Réponse"]], True),
    ],
)
def test_rows_that_continue_the_header_are_no_documents(save, name, rows, doubtful):
    grid = [["ResponseId", "StartDate", "Q1", "Q2"], *rows, *ANSWERS]
    file = save(workbook({"S": grid}) if name == "a.xlsx" else table(grid, delimiter=";"), name)
    data = read_dataset(file)
    assert [(d.text, d.labels[0][0]) for d in data.documents] == list(zip(TEXTS, KINDS, strict=True))
    assert (data.rows[0], bool(data.doubts)) == (2 + len(rows), doubtful)
    assert len(read_texts(file, options=ReadOptions(subheader_rows=0)).documents) == len(grid) - 1


def test_a_first_answer_with_no_date_is_a_document(save):
    grid = [["id", "day", "text", "label"], ["", "", "It came with no date", "Rig"], *ANSWERS]
    assert len(read_dataset(save(table(grid)), options=STRICT).documents) == 7


@pytest.mark.parametrize(
    ("text", "label", "comment"), [("Summary", "Labels", "Comment"), ("Résumé", "Type", "Avis")]
)
def test_a_repeated_heading_gives_several_labels_and_never_the_text(save, text, label, comment):
    remark = "We have passed this on to the yard, and will write again when we know more of number"
    rows = [
        [one, kind, "Urgent" * (n < 2), f"{remark} {n}" * (n % 2), f"{remark} {n}!" * (n == 1)]
        for n, (one, kind) in enumerate(zip(TEXTS, KINDS, strict=True))
    ]
    data = read_dataset(save(table([[text, label, label, comment, comment], *rows])), options=STRICT)
    assert [document.text for document in data.documents] == TEXTS
    assert labels(data)[:3] == [[("Rig",), ("Urgent",)], [("Hull",), ("Urgent",)], [("Rig",)]]


@pytest.mark.parametrize("title", [[], [["Claims of March"]], [["Meldung"], []]])
@pytest.mark.parametrize("header", [["Nr", "", "Meldung", "Teil"], ["", "", "Meldung", ""]])
def test_a_blank_heading_does_not_make_the_header_a_text(save, title, header):
    file = save(table([*title, header, *ANSWERS]))
    data = read_texts(file, None, STRICT, ReadOptions(text_columns=("Meldung",)))
    assert [document.text for document in data.documents] == TEXTS


def test_a_blank_heading_is_no_obstacle_where_no_run_knows_the_columns(save):
    data = read_texts(save(table([["Nr", "", "Meldung", "Teil"], *ANSWERS])), None, STRICT)
    assert [document.text for document in data.documents] == TEXTS
