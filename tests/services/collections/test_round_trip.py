import csv
import json
import warnings

import pytest
from hypothesis import given
from hypothesis import strategies as st

import htc_core
from htc_core import Collection, Taxonomy, UserError
from htc_core.collection.changes import Conflict
from htc_core.files import limits
from htc_core.files.write.spreadsheets import unguarded, write_csv
from tests.support import planted_documents, write_jsonl

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
REFUND, LATE, ODD = ["Billing", "Refund"], ["Shipping", "Late"], ["[x]", "A; B"]
TREE = Taxonomy(map(tuple, [REFUND, LATE, ODD]), codes={tuple(REFUND): "01.10", tuple(LATE): "1.1"})
TEXTS = [
    "@desk help",
    "- a dash",
    "'=quoted",
    "",
    "two\nlines",
    "again",
    "again",
    "007",
    *(f"text {n}" for n in range(40)),
]
ENDINGS = pytest.mark.parametrize("ending", ["jsonl", "csv", "xlsx"])


def save(file, rows):
    with file.open("w", newline="", encoding="utf-8") as out:
        csv.writer(out).writerows(rows)
    return file


@pytest.fixture
def desk(workspace, encoder, tmp_path):
    """Rows 1, 2 and 3 are labelled, 5 fits none, and 6 is skipped."""
    collection = Collection.create("desk", TREE, encoder=encoder)
    rows = [[f"00{n}", text, f"{n}.50", "-x"] for n, text in enumerate(TEXTS)]
    collection.add(save(tmp_path / "in.csv", [["id", "message", "amount", "state"], *rows]))
    answers = [[REFUND], [LATE, REFUND], [ODD]]
    collection.label({"id": number, "labels": labels} for number, labels in enumerate(answers, 1))
    collection.label([{"id": 5, "labels": [], "state": "none"}, {"id": 6, "labels": [], "state": "skipped"}])
    return collection


def content(collection):
    return [{name: value for name, value in row.items() if name != "revision"} for row in collection.rows()]


def edited(collection, file, **edits):
    """Its export as CSV, with cells replaced: row_2={"labels": ...}."""
    collection.export(file)
    header, *rows = csv.reader(file.open(encoding="utf-8-sig", newline=""))
    for row, cells in edits.items():
        for name, cell in cells.items():
            rows[int(row.removeprefix("row_")) - 1][header.index(name)] = cell
    return save(file, [header, *rows])


@given(st.text(st.sampled_from("'=+-@ \t1.a")))
def test_a_guarded_cell_reads_back_and_is_never_a_formula(tmp_path_factory, text):
    write_csv([[text, "end"]], file := tmp_path_factory.getbasetemp() / "cell.csv")
    ((cell, _),) = csv.reader(file.open(encoding="utf-8-sig", newline=""))
    assert unguarded(cell) == text and not cell.lstrip().startswith(("=", "@"))


@ENDINGS
def test_an_export_comes_back_whole_and_changes_nothing(desk, tmp_path, ending):
    before, history = content(desk), desk.history()
    assert [row["text"] for row in before] == TEXTS and any(row["held_out"] for row in before)
    desk.export(out := tmp_path / f"out.{ending}")
    with warnings.catch_warnings(action="error"):
        desk.add(out)
        desk.label(out)
    assert desk.history() == history
    (again := Collection.create("again", TREE)).add(out)
    assert content(again) == before


def test_held_out_marks_come_back_where_they_were_not_drawn(run, tmp_path):
    (first := Collection.create("first", from_run="planted")).export(out := tmp_path / "out.csv")
    (second := Collection.create("second", first.taxonomy)).add(out)
    assert [row["text"] for row in second.rows() if row["held_out"]] == [
        d.text for d in run.documents("test")
    ]


@pytest.mark.parametrize("send", ["add", "label"])
def test_only_what_was_edited_is_stored(desk, tmp_path, send):
    file = edited(
        desk,
        tmp_path / "out.csv",
        row_1={"codes": "1.1000"},  # as it went out, but for its zeros
        row_2={"labels": "Late"},
        row_3={"collection_state": "none"},
        row_7={"codes": "1.1"},
        row_8={"labels": "Billing>Refund"},
    )
    desk.label([{"id": 1, "labels": []}, {"id": 9, "labels": [LATE]}])
    getattr(desk, send)(file)
    found = [(row["state"], row["labels"]) for row in desk.rows()[:9]]
    assert [state for state, _ in found[:6]] == ["open", "labelled", "none", "open", "none", "skipped"]
    assert [found[n - 1][1] for n in (2, 7, 8, 9)] == [[LATE], [LATE], [REFUND], [LATE]]
    assert len(desk.rows()) == len(TEXTS)


def test_an_edited_cell_of_the_users_own_is_stored_in_its_row(desk, tmp_path):
    desk.add(edited(desk, tmp_path / "out.csv", row_2={"amount": "9.00"}))
    assert [row["columns"]["amount"] for row in desk.rows()[:3]] == ["0.50", "9.00", "2.50"]


def test_an_old_export_follows_a_rename_and_new_codes_without_a_change(desk, tmp_path):
    desk.export(out := tmp_path / "out.csv")
    desk.rename("Refund", "Money back")
    before = desk.history()
    desk.add(out)
    assert desk.history() == before


@pytest.mark.parametrize(
    ("cells", "error", "message"),
    [
        ({"labels": "Late"}, Conflict, "answered elsewhere meanwhile"),
        ({"labels": "Late", "codes": "9"}, UserError, "row 2: There is no label '9'"),
        ({"collection_id": "2"}, UserError, "row 2: The id 2 is that of another text"),
        ({"collection_state": "done"}, UserError, "row 2: Its state cannot be 'done'"),
    ],
)
def test_a_faulty_edit_stores_nothing(desk, tmp_path, cells, error, message):
    file = edited(desk, tmp_path / "out.csv", row_1=cells, row_9={"labels": "Late"})
    desk.label([{"id": 1, "labels": [ODD]}])
    before = desk.rows()
    with pytest.raises(error, match=message):
        desk.label(file)
    assert desk.rows() == before


def test_an_unedited_batch_changes_nothing(desk):
    batch = desk.next(search="lines") + desk.next()
    assert batch[0]["state"] == "none" and not any(row["text"] == "" for row in batch)
    desk.label([{"id": batch[1]["id"], "labels": [LATE]}])
    before = desk.history()
    desk.label(batch)
    desk.label([{"id": 5, "labels": []}])
    assert desk.history() == before
    with pytest.raises(UserError, match="Row 1: The id 9 is that of another text"):
        desk.label([{"id": 9, "text": "text 7", "labels": [LATE]}])


def test_a_text_under_another_ticket_number_is_another_row(workspace, tmp_path):
    collection = Collection.create("desk", TREE)
    collection.add(save(tmp_path / "bare.csv", [["text"], ["thanks"]]))
    for _ in range(2):
        collection.add(save(tmp_path / "a.csv", [["ticket", "text"], [1, "thanks"], [2, ""], [3, "late"]]))
        collection.add(save(tmp_path / "b.csv", [["text", "ticket"], ["thanks", 4], ["late", 3]]))
    assert [(row["columns"]["ticket"], row["text"]) for row in collection.rows()] == [
        ("1", "thanks"),
        ("2", ""),
        ("3", "late"),
        ("4", "thanks"),
    ]


@pytest.mark.parametrize(
    ("codes", "heading", "taken"),
    [
        (("01.10", "02"), "COICOP", True),
        (("2411", "5223"), "isco", True),
        (("1", "2"), "code", True),
        (("1", "2"), "stars", False),
    ],
)
def test_a_column_of_codes_gives_labels_unless_it_could_be_chance(workspace, tmp_path, codes, heading, taken):
    tree = Taxonomy([("A",), ("B",)], codes=dict(zip([("A",), ("B",)], codes, strict=True)))
    file = save(tmp_path / "a.csv", [["text", heading], ["one", codes[0]], ["two", codes[1]], ["three", ""]])
    with warnings.catch_warnings(record=True, action="always") as heard:
        (collection := Collection.create("desk", tree)).add(file)
    assert [row["labels"] for row in collection.rows()] == ([[["A"]], [["B"]], []] if taken else [[], [], []])
    assert any("could hold codes" in str(one.message) for one in heard) != taken


@ENDINGS
def test_a_models_answers_are_never_taken_for_a_persons(tickets, trained, tmp_path, ending):
    lines = [["text"], *([f"@{d.text}"] for d in planted_documents(9, seed=4))]
    trained.predict_file(save(tmp_path / "new.csv", lines), out := tmp_path / f"out.{ending}", top=2)
    with pytest.warns(UserWarning, match="holds a model's answers"):
        tickets.add(out)
    rows = tickets.rows()[60:]
    assert [(row["text"], row["state"]) for row in rows] == [(text, "open") for (text,) in lines[1:]]
    with pytest.raises(UserError, match="holds a model's answers"):
        htc_core.read_dataset(out)


def test_peoples_labels_beside_a_models_answers_are_taken(tickets, trained, call, tmp_path):
    given = write_jsonl(tmp_path / "new.jsonl", [htc_core.Document("an apricot", (("Account",),))])
    trained.predict_file(given, out := tmp_path / "out.jsonl")
    tickets.add(out)
    assert json.loads(out.read_text())["paths"][0]["path"] == REFUND and tickets.rows()[-1]["labels"] == [
        ["Account"]
    ]
    out.write_text(json.dumps(trained.explain("a violin")[0].to_json()) + "\n")
    tickets.add(out)
    assert (tickets.rows()[-1]["text"], tickets.rows()[-1]["labels"]) == ("a violin", [])


def test_a_file_of_labels_has_a_size_limit(desk, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", limits.MEGABYTE)
    (file := tmp_path / "labels.jsonl").write_text('{"id": 1, "labels": []}\n' * 50_000)
    with pytest.raises(UserError, match="more than 1 MB"):
        desk.label(file)


SWAPPED = Taxonomy(TREE, codes={tuple(REFUND): "1.1", tuple(LATE): "01.10"})


def without(file, column):
    rows = list(csv.reader(file.open(encoding="utf-8", newline="")))
    place = rows[0].index(column)
    return save(file, [row[:place] + row[place + 1 :] for row in rows])


@pytest.mark.parametrize("send", ["add", "label"])
def test_a_code_that_has_changed_its_meaning_since_the_export_is_refused(desk, tmp_path, send):
    old = edited(desk, tmp_path / "old.csv", row_7={"codes": "1.1"})
    desk.revise(SWAPPED)
    with pytest.raises(UserError, match="row 8: Its code has changed its meaning"):
        getattr(desk, send)(old)
    getattr(desk, send)(edited(desk, tmp_path / "new.csv", row_7={"codes": "1.1"}))
    assert desk.rows()[6]["labels"] == [REFUND]


@pytest.mark.parametrize("heirs", [None, {"Cash", "Voucher"}])
def test_an_old_file_does_not_answer_for_texts_that_a_revision_left_waiting(workspace, tmp_path, heirs):
    collection = Collection.create("desk", Taxonomy([("Refund",)], codes={("Refund",): "A1"}))
    collection.add(file := save(tmp_path / "a.csv", [["text", "code"], ["money back", "A1"]]))
    codes = {("Chargeback",): "A1", ("Cash",): "A2", ("Voucher",): "A3"}
    collection.revise(Taxonomy(codes, codes=codes), {"Refund": heirs})
    with warnings.catch_warnings(record=True, action="always") as heard:
        collection.add(file)
    assert [row["labels"] for row in collection.rows()] == [[]]
    assert "were not taken" in str(heard[0].message) and "A1 is 'Chargeback'" in str(heard[1].message)


@pytest.mark.parametrize("send", ["add", "label"])
@pytest.mark.parametrize("column", ["labels", "codes"])
def test_an_export_needs_only_one_of_its_labels_and_codes(desk, tmp_path, send, column):
    edits = {"row_1": {"collection_state": "open"}, "row_7": {"codes": "1.1", "labels": "Late"}}
    before = content(desk)
    getattr(desk, send)(without(edited(desk, tmp_path / "out.csv", **edits), column))
    changed = {
        now["id"]: now["labels"] for now, then in zip(content(desk), before, strict=True) if now != then
    }
    assert changed == {1: [], 7: [LATE]}


@pytest.mark.parametrize("kept", [["predicted_paths"], ["predicted_level_1", "predicted_level_2"]])
def test_a_part_of_a_models_answers_is_no_gold_label_and_nor_is_a_ticket_number(trained, tmp_path, kept):
    rows = [
        [f"N{n % 3}", d.text, *["Billing"] * len(kept)] for n, d in enumerate(planted_documents(30, seed=4))
    ]
    with pytest.raises(UserError, match="holds a model's answers"):
        trained.evaluate(save(tmp_path / "out.csv", [["ticket", "text", *kept], *rows]))
