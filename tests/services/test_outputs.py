"""A result replaces an earlier result, and never a person's work."""

import csv
import datetime
import json

import openpyxl
import pytest

from htc_core import Collection, Taxonomy, UserError
from htc_core.services.outputs import check_output

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def edit(file, heading, value):
    """The first row's cell, as a person would. A heading that the table lacks is added."""
    if file.suffix == ".jsonl":
        first, *rest = file.read_text().splitlines()
        file.write_text("\n".join([json.dumps(json.loads(first) | {heading: [value]}), *rest]))
    elif file.suffix == ".xlsx":
        book = openpyxl.load_workbook(file)
        headings = [*(cell.value for cell in book.active[1]), heading]
        for row, cell in enumerate((heading, value), 1):
            book.active.cell(row, headings.index(heading) + 1, cell)
        book.properties.created -= datetime.timedelta(minutes=5)  # the time that the edit took
        book.save(file)
    else:
        rows = list(csv.DictReader(file.read_text("utf-8-sig").splitlines()))
        rows[0][heading] = value
        with file.open("w", encoding="utf-8-sig", newline="") as out:
            writer = csv.DictWriter(out, rows[0])
            writer.writeheader()
            writer.writerows(rows)


def refused(write, file, message):
    before = file.read_bytes()
    with pytest.raises(UserError, match=message):
        write(file)
    assert file.read_bytes() == before


@pytest.fixture
def writers(tickets, trained, data_file):
    return {
        "export": tickets.export,
        "tree": lambda out: tickets.export(out, tree=True),
        "final": lambda out: tickets.export(out, fill=True),
        "counts": lambda out: tickets.counts(report=out),
        "predict": lambda out: trained.predict_file(data_file, out, top=2),
    }


@pytest.mark.parametrize("ending", ["csv", "tsv", "xlsx", "jsonl"])
def test_every_table_can_be_written_again(writers, tickets, tmp_path, ending):
    out = tmp_path / f"out.{ending}"
    out.touch()
    for number, write in enumerate(writers.values(), 1):
        write(out)
        tickets.label([{"id": number, "labels": ["Account"]}])
        check_output(out)
    tickets.export(out)
    assert tickets.label(out) == "Stored answers for 0 texts."


def test_so_can_the_other_results(call, run, tickets, data_file, tmp_path):
    commands = {
        "words.jsonl": ["explain", "planted", data_file, "--out"],
        "report.html": ["evaluate", "planted", "--no-baseline", "--report"],
        "mended.csv": ["review", "planted", "--export"],
        "copy.sqlite": ["collection", "export", "tickets", "--out"],
    }
    for name, command in commands.items():
        assert [call(*command, tmp_path / name)[0] for _ in range(2)] == [0, 0]
        before = data_file.read_bytes()
        (tmp_path / name).write_bytes(before)
        assert "another name" in call(*command, tmp_path / name)[2]
        assert (tmp_path / name).read_bytes() == before


def test_so_can_an_empty_export_and_results_of_the_last_release(workspace, encoder, tmp_path):
    empty, out = Collection.create("empty", Taxonomy([("A",)]), encoder=encoder), tmp_path / "out.csv"
    out.write_bytes("\ufeffmessage,id,labels,state\r\nthe walrus,1,A,labelled\r\n".encode())
    empty.export(out)
    empty.export(out)
    (words := tmp_path / "words.jsonl").write_text('{"text": "the walrus", "source": "gold", "labels": []}\n')
    check_output(words)
    assert out.read_text("utf-8-sig") == "id,text,labels,state,held_out,as_exported\n"


@pytest.mark.parametrize("name", ["mine.csv", "mine.xlsx", "note.txt", "pile.jsonl"])
def test_a_users_own_file_stays(writers, tmp_path, name):
    rows = [["level_1", "level_2"], ["Billing and payment", "Refund of a double charge"]]
    (tmp_path / "mine.csv").write_text("\n".join(map(",".join, rows)))
    (tmp_path / "note.txt").write_text("My parcel is late.\n")
    book = openpyxl.Workbook()
    for row in (["message", "region"], ["where is my parcel", "north"]):
        book.active.append(row)
    book.save(tmp_path / "mine.xlsx")
    for write in writers.values():
        refused(write, tmp_path / name, "not a result as HTC Lens wrote it")


@pytest.mark.parametrize("content", ["hunter2\n", '{"port":8000}', "<p>mine</p>"])
def test_so_does_a_file_of_one_word(tmp_path, content):
    (file := tmp_path / "mine.txt").write_text(content)
    refused(check_output, file, "not a result as HTC Lens wrote it")


@pytest.mark.parametrize(
    ("kind", "ending"),
    [("sheet", "csv"), ("sheet", "xlsx"), ("export", "csv"), ("export", "jsonl"), ("final", "xlsx")],
)
def test_answers_stay_until_they_are_taken_back(writers, tickets, tmp_path, kind, ending):
    tickets.add_label("Other")
    file = tmp_path / f"out.{ending}"
    writers.get(kind, lambda out: tickets.next(5, out=out))(file)
    edit(file, "answer" if kind == "sheet" else "labels", "Other")
    history = tickets.history()
    for write in writers.values():
        refused(write, file, "not been taken back")
    assert tickets.history() == history and not any(row["labels"] for row in tickets.rows())
    tickets.label(file)
    tickets.export(file)
    assert [row["labels"] for row in tickets.rows() if row["labels"]] == [[["Other"]]]


def test_a_column_that_was_added_and_a_workbook_that_was_edited_stay(writers, tickets, tmp_path):
    for kind, name, heading in (
        ("predict", "a.csv", "checked"),
        ("predict", "b.xlsx", "predicted_paths"),
        ("tree", "c.xlsx", "level_1"),
        ("export", "d.csv", "checked"),
    ):
        writers[kind](file := tmp_path / name)
        edit(file, heading, "by hand")
        refused(writers[kind], file, "was left as it is")
    tickets.add(file)
    tickets.export(file)
    assert "by hand" in file.read_text("utf-8-sig")


def test_the_counts_keep_the_separator_and_the_decimal_mark(workspace, encoder, tmp_path):
    shop = Collection.create("shop", Taxonomy([("Bread",), ("Milk",)]), encoder=encoder)
    lines = ["text;label;price", *(f"a loaf {n};Bread;1,50" for n in "abc"), "a pint;Milk;0,99"]
    (tmp_path / "in.csv").write_text("\n".join(lines))
    shop.add(tmp_path / "in.csv")
    shop.counts(report=tmp_path / "counts.csv")
    rows = csv.DictReader((tmp_path / "counts.csv").read_text("utf-8-sig").splitlines(), delimiter=";")
    assert next(row["share"] for row in rows if row["label"] == "Bread") == "0,75"


def test_no_label_takes_the_name_of_the_answer_for_texts_without_one(tickets):
    for change in (
        lambda: tickets.accept([{"path": ["Fits none"], "ids": [1]}]),
        lambda: tickets.accept([{"path": ["FITS  NONE", "Child"]}]),
        lambda: tickets.add_label("Account > fits none"),
        lambda: tickets.rename("Account", "Fits None"),
    ):
        with pytest.raises(UserError, match="such as 'Other'"):
            change()


def test_the_command_says_where_an_export_went(call, tickets, tmp_path):
    out = tmp_path / "out.csv"
    assert f"Wrote {out}" in call("collection", "export", "tickets", "--out", out)[2]
