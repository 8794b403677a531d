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


def test_a_digit_beyond_the_candidates_is_not_taken_for_a_division(workspace, encoder, tmp_path):
    desk = make(encoder, tmp_path, CODES | {("Billing",): "01", ("Shipping",): "07"})
    rows = sheet_of(desk, tmp_path / "batch.xlsx")
    with pytest.raises(UserError, match="row 2: it has no candidate 7"):
        desk.label(returned(rows, [7], tmp_path / "back.xlsx"))
    with pytest.warns(UserWarning) as caught:
        desk.label(returned(rows, ["07", "1"], tmp_path / "back.xlsx"))
    assert stored(desk, rows[:2]) == [["07"], [rows[1]["candidate_1"].split()[0]]]
    (warning,) = caught  # a workbook's text keeps its zeros, so "1" was not "01"
    assert "row 2 has '07 Shipping'. Such an answer is no full code" in str(warning.message)
    with pytest.warns(UserWarning, match="read as a candidate's number"):
        desk.label(returned(rows[2:], ["1"], tmp_path / "back.csv"))


@pytest.mark.parametrize("typed", ["Refnud", "0110", "01.10.", "01.10 Refunds"])
def test_a_mistyped_answer_is_told_the_nearest_label(desk, tmp_path, typed):
    refusal = r"row 2: .*; the nearest is '01\.10 Refund'\. In row 3: '0, 1'[^;]*$"
    rows = sheet_of(desk, tmp_path / "batch.xlsx")
    with pytest.raises(UserError, match=refusal):
        desk.label(returned(rows, [typed, "0, 1"], tmp_path / "back.xlsx"))


def test_a_sheet_whose_answer_column_was_renamed_is_told_so(desk, tmp_path):
    rows = sheet_of(desk, tmp_path / "batch.xlsx")
    file = save(
        tmp_path / "back.csv", [["id", "text", "Réponse", "as_sent"], [1, "a", "Late", rows[0]["as_sent"]]]
    )
    with pytest.raises(UserError, match="lacks the column id or answer"):
        desk.label(file)


def test_csv_goes_out_with_the_first_files_separator_and_decimal_comma(workspace, encoder, tmp_path):
    def read(file):
        with file.open(encoding="utf-8-sig", newline="") as lines:
            return list(csv.DictReader(lines, delimiter=";"))

    desk = Collection.create("desk", Taxonomy(CODES, codes=CODES), encoder=encoder)
    desk.add(save(tmp_path / "undone.csv", [["message", "price"], ["a harp", "1.5"]]), labels=False)
    desk.undo()
    rows = [["message", "price"], *([text, "12,50"] for text in TEXTS)]
    desk.add(save(tmp_path / "in.csv", rows, delimiter=";"), labels=False)
    desk.add(save(tmp_path / "later.csv", [["message", "shop"], ["a harp", "North"]]), labels=False)
    desk.next(30, out=tmp_path / "batch.csv")
    desk.export(tmp_path / "plain.csv")
    desk.export(tmp_path / "final.csv", fill=True)
    for name in ("batch.csv", "plain.csv", "final.csv"):
        assert {row["price"] for row in read(tmp_path / name)} - {""} == {"12,50"}
    final = read(tmp_path / "final.csv")
    assert all(row["probability"][:2] in ("0,", "1,") for row in final)
    assert desk.label(tmp_path / "final.csv") == "Stored answers for 0 texts."
    final[0]["codes"] = "01.10; 0220"
    desk.label(save(tmp_path / "back.csv", [final[0], *(row.values() for row in final)], delimiter=";"))
    assert desk.rows()[0]["codes"] == ["01.10", "0220"]
    desk.export(tmp_path / "tree.csv", tree=True)
    assert {row["code"] for row in read(tmp_path / "tree.csv")} == set(CODES.values())
