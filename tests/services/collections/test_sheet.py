import csv
import random

import openpyxl
import pytest

from htc_core import Collection, Taxonomy, UserError

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
REFUND, OTHER, LATE, LOST = (
    ("Billing", "Refund"),
    ("Billing", "Other"),
    ("Shipping", "Late"),
    ("Shipping", "Other"),
)
CODES = {("Billing",): "1", REFUND: "01.10", OTHER: "01.20", ("Shipping",): "2", LATE: "0210", LOST: "0220"}
TEXTS = ["=SUM(A1) walrus", "007", *(f"the violin {n}" for n in range(28))]


def save(file, rows, **options):
    with file.open("w", newline="", encoding="utf-8-sig") as out:
        csv.writer(out, **options).writerows(rows)
    return file


def make(encoder, tmp_path, codes):
    collection = Collection.create("desk", Taxonomy(codes, codes=codes), encoder=encoder)
    rows = [["id", "message", "answer"], *([f"t{n}", text, "theirs"] for n, text in enumerate(TEXTS))]
    collection.add(save(tmp_path / "in.csv", rows), labels=False)
    return collection


@pytest.fixture
def desk(workspace, encoder, tmp_path):
    return make(encoder, tmp_path, CODES)


def sheet_of(collection, file):
    """Its rows that have candidates."""
    collection.next(30, out=file)
    header, *rows = openpyxl.load_workbook(file).active.iter_rows(values_only=True)
    return [dict(zip(header, row, strict=True)) for row in rows if row[-2]]


def returned(rows, answers, file, **options):
    filled = [row | {"collection_answer": answer} for row, answer in zip(rows, answers, strict=False)]
    cells = [list(rows[0]), *(list(row.values()) for row in filled)]
    if file.suffix == ".csv":
        return save(file, cells, **options)
    book = openpyxl.Workbook()
    for row in cells:
        book.active.append(row)
    for cell in (cell for row in book.active for cell in row if cell.data_type == "f"):
        cell.data_type = "s"
    book.save(file)
    return file


def stored(collection, rows):
    lines = {line["id"]: line for line in collection.rows()}
    return [lines[row["collection_id"]]["codes"] or lines[row["collection_id"]]["state"] for row in rows]


def test_the_sheet_has_the_users_columns_the_candidates_and_a_drop_down(desk, tmp_path):
    batch = desk.next(30, out=(file := tmp_path / "batch.xlsx"))
    book = openpyxl.load_workbook(file)
    header, *rows = book.active.iter_rows(values_only=True)
    assert header == (
        *("collection_id", "id", "message", "answer", "collection_answer"),
        *(f"candidate_{n}" for n in range(1, 5)),
        "as_sent",
    )
    assert [row[2] for row in rows] == [line["text"] for line in batch]
    assert {row[4] for row in rows} == {None}
    for row, line in zip(rows, batch, strict=True):
        assert [*filter(None, row[5:9])] == [f"{c['code']} {c['path'][-1]}" for c in line["candidates"]]
    (drop_down,) = book.active.data_validations.dataValidation
    assert (str(drop_down.sqref), drop_down.formula1) == ("E2:E31", "labels!$A$1:$A$7")
    assert [cell.value for cell in book["labels"]["A"]][:2] == ["fits none", "01.10 Refund"]
    assert book.active.column_dimensions["E"].number_format == "@"
    before = file.read_bytes()
    with pytest.raises(UserError, match="exists"):
        desk.next(out=file)
    assert file.read_bytes() == before
    revision = desk.history()[0].revision
    assert desk.label(file) == "Stored answers for 0 texts." and desk.history()[0].revision == revision


@pytest.mark.parametrize("ending", ["xlsx", "csv"])
def test_an_answer_is_a_code_a_name_a_path_or_a_candidates_number(desk, tmp_path, ending):
    rows = sheet_of(desk, tmp_path / "batch.xlsx")
    second = rows[4]["candidate_2"].split()[0]
    given = {
        "01.10": ["01.10"],
        " late ": ["0210"],
        "Shipping > Other": ["0220"],
        "01.20 Other": ["01.20"],
        2: [second],
        "": "open",
        "Fits none": "none",
        "Refund; 0210": ["01.10", "0210"],
        1.1: ["01.10"],
        220: ["0220"],
        "Billing": ["1"],
    }
    pairs = list(zip(rows, given, strict=False))
    random.Random(0).shuffle(pairs)
    file = returned(*zip(*pairs, strict=True), tmp_path / f"back.{ending}", delimiter=";")
    with pytest.warns(UserWarning, match="read as a candidate's number"):
        assert desk.label(file) == "Stored answers for 10 texts."
    assert stored(desk, rows[: len(given)]) == list(given.values())
    assert sum(line["state"] != "open" for line in desk.rows()) == 10
    assert desk.add(file) == "Stored answers for 0 texts." and len(desk.rows()) == len(TEXTS)


def test_a_csv_sheet_comes_back_with_every_text(desk, tmp_path):
    desk.next(30, out=(file := tmp_path / "batch.csv"))
    header, *rows = csv.reader(file.read_text(encoding="utf-8-sig").splitlines())
    assert (
        desk.label(save(file, [header, *([*r[:4], "Late", *r[5:]] for r in rows)]))
        == "Stored answers for 30 texts."
    )


def test_every_bad_cell_is_named_by_its_row(desk, tmp_path):
    rows = sheet_of(desk, tmp_path / "batch.xlsx")
    rows[3]["message"], rows[4]["collection_id"], rows[5] = rows[6]["message"], 999, rows[0]
    file = returned(rows, ["Late", "Other", "9.99", "Late", "Late", "Refund"], tmp_path / "back.xlsx")
    with pytest.raises(UserError) as refusal:
        desk.label(file)
    for fault in (
        "row 3: 'Other' could be '01.20 Other' or '0220 Other'",
        "row 4: '9.99' is no code",
        f"row 5: the id {rows[3]['collection_id']} is that of another text",
        "row 6: the collection has no text with the id '999'",
        "row 7: an earlier row",
    ):
        assert fault in str(refusal.value)
    assert {line["state"] for line in desk.rows()} == {"open"}


def test_a_number_is_not_taken_for_a_code_once_the_candidates_are_deleted(desk, tmp_path):
    row = {n: cell for n, cell in sheet_of(desk, tmp_path / "batch.xlsx")[0].items() if "candidate" not in n}
    with pytest.raises(UserError, match="row 2: it has no candidate 2"):
        desk.label(returned([row], [2], tmp_path / "back.csv"))


def test_an_answer_given_meanwhile_is_never_replaced_unseen(desk, tmp_path):
    rows = sheet_of(desk, tmp_path / "batch.xlsx")
    desk.label([{"id": rows[0]["collection_id"], "labels": ["Refund"]}])
    with pytest.raises(UserError, match=r"row 2: the text has been answered since .*01\.10 Refund"):
        desk.label(returned(rows, ["Late"], tmp_path / "back.csv"))
    desk.label(returned([rows[0] | {"as_sent": ""}], ["Late"], tmp_path / "back.csv"))
    assert stored(desk, rows[:1]) == [["0210"]]


def test_where_small_numbers_are_full_codes_the_candidates_have_letters(workspace, encoder, tmp_path):
    desk = make(encoder, tmp_path, {REFUND: "1", LATE: "2", LOST: "3"})
    rows = sheet_of(desk, tmp_path / "batch.xlsx")
    desk.label(returned(rows, [1, 2, "B"], tmp_path / "back.xlsx"))
    assert stored(desk, rows[:3]) == [["1"], ["2"], [rows[2]["candidate_b"].split()[0]]]


def test_a_code_that_a_revision_has_given_to_another_label_is_refused(desk, tmp_path):
    rows, swapped = sheet_of(desk, tmp_path / "batch.xlsx"), CODES | {LATE: "01.10", REFUND: "0210"}
    desk.revise(Taxonomy(swapped, codes=swapped))
    with pytest.raises(UserError, match="row 2: the code 0210 has changed its meaning"):
        desk.label(returned(rows, ["0210"], tmp_path / "back.csv"))
