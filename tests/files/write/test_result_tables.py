import csv
import datetime
import gc
import json
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
import xlsxwriter

from htc_core import Prediction, Taxonomy, UserError
from htc_core.domain.prediction import ScoredPath
from htc_core.files.read import spool_texts
from htc_core.files.write.result_tables import ResultRow, join, write_rows
from htc_core.files.write.spreadsheets import write_xlsx
from htc_core.storage import atomic

TREE = Taxonomy([("7", "x")], codes={("7", "x"): "007"})
CELLS = [
    "=1+1",
    "+A1",
    "-A1",
    "@SUM(1)",
    " =A1",
    "\t=A1",
    "<r><t>x</t></r>",
    "007",
    "1.10",
    "http://example.org",
    "é📦",
]


@pytest.fixture
def source(tmp_path):
    rows = [{"text": "the walrus was in there", "=note": cell, "n": -5} for cell in CELLS]
    (tmp_path / "in.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return tmp_path / "in.jsonl"


def test_in_a_workbook_every_text_stays_text(trained, source, tmp_path):
    trained.predict_file(source, tmp_path / "out.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert [(cell.value, cell.data_type) for cell in sheet["B"]] == [
        (text, "s") for text in ("=note", *CELLS)
    ]
    assert [cell.value for cell in sheet[1]][3:] == [
        "predicted_paths",
        "predicted_level_1",
        "predicted_level_2",
        "predicted_level_3",
        "probability",
        "keywords",
        "needs_review",
        "out_of_scope",
        "familiarity",
        "source",
    ]
    assert [cell.value for cell in sheet[2]][2:7] == [-5, "Billing > Other", "Billing", "Other", None]


def test_in_csv_a_formula_is_defused_and_a_number_is_not(trained, source, tmp_path):
    trained.predict_file(source, tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.reader(file))
    assert [row[1] for row in rows] == ["'=note", *(f"'{cell}" for cell in CELLS[:6]), *CELLS[6:]]
    assert rows[1][2] == "-5"


def test_json_values_come_back_as_they_went_in(trained, tmp_path):
    (tmp_path / "in.jsonl").write_text(
        '{"text": "a", "id": 7, "code": "7", "x": [1.5, {"y": null}], "ok": true, "v": 1.10}'
    )
    trained.predict_file(tmp_path / "in.jsonl", tmp_path / "out.jsonl")
    columns = json.loads((tmp_path / "out.jsonl").read_text())["columns"]
    assert columns == {"text": "a", "id": 7, "code": "7", "x": [1.5, {"y": None}], "ok": True, "v": "1.10"}


def test_parquets_dates_and_gaps_can_be_written(trained, tmp_path):
    pd.DataFrame(
        {"text": ["a", "b"], "day": [datetime.date(2020, 1, 2), None], "x": [float("inf"), 1.0]}
    ).to_parquet(tmp_path / "in.parquet")
    trained.predict_file(tmp_path / "in.parquet", tmp_path / "out.jsonl")
    rows = [json.loads(line)["columns"] for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    assert rows == [{"text": "a", "day": "2020-01-02", "x": "inf"}, {"text": "b", "day": None, "x": 1.0}]


def test_a_cell_too_long_for_excel_is_refused_and_not_cut(trained, tmp_path):
    (tmp_path / "in.txt").write_text("the " * 9000)
    with pytest.raises(UserError, match="Row 2 has a cell"):
        trained.predict_file(tmp_path / "in.txt", tmp_path / "out.xlsx")
    assert [file.name for file in tmp_path.iterdir()] == ["in.txt"]


def write_results(source, out, tree=TREE):
    """Each row written out with one fixed prediction, by way of the JSON that a page stores."""
    table, texts = spool_texts(source)
    predictions = (Prediction(text, [ScoredPath(("7", "x"), (0.9, 0.8))], False) for text in texts)
    stored = json.dumps([row.to_stored() for row in join(table, predictions)])
    write_rows(map(ResultRow.from_json, json.loads(stored)), tree, out)


def results(source, out, tree=TREE):
    write_results(source, out, tree)
    return {column[0].value: column[1:] for column in openpyxl.load_workbook(out).active.columns}


def test_a_workbooks_cells_come_back_with_their_types_and_formats(tmp_path):
    own = {
        "text": ("hello there", "General"),
        "day": (datetime.datetime(2026, 3, 4), "dd/mm/yyyy"),
        "moment": (datetime.datetime(2026, 3, 4, 5, 6, 7), "yyyy-mm-dd h:mm:ss"),
        "clock": (datetime.time(5, 6), "hh:mm"),
        "span": (datetime.timedelta(hours=30), "[h]:mm"),
        "paid": (True, "General"),
        "long": (1234.56789012, "General"),
        "rounded": (1.104, "0.00"),
        "share": (0.25, "0%"),
        "code": (7, "000"),
        "zip": ("90210", "General"),
    }
    book = openpyxl.Workbook()
    for column, (name, (value, number_format)) in enumerate(own.items(), 1):
        book.active.cell(1, column, name)
        book.active.cell(2, column, value).number_format = number_format
    book.save(tmp_path / "in.xlsx")
    found = results(tmp_path / "in.xlsx", tmp_path / "out.xlsx")
    assert {name: (found[name][0].value, found[name][0].number_format) for name in own} == own
    assert [found[name][0].value for name in ("predicted_level_1", "predicted_code")] == ["7", "007"]


def test_a_csv_column_is_all_numbers_or_all_text(tmp_path):
    (tmp_path / "in.csv").write_text("text,price,part,zip\na,12.50,12,90210\nb,0.123456789,012,10001\n")
    found = results(tmp_path / "in.csv", tmp_path / "out.xlsx", Taxonomy([("7", "x")]))
    assert [[cell.value for cell in found[name]] for name in ("price", "part", "zip")] == [
        [12.5, 0.123456789],
        ["12", "012"],
        ["90210", "10001"],
    ]
    assert "predicted_code" not in found


def test_a_workbooks_links_and_error_values_come_back(tmp_path):
    book = openpyxl.Workbook()
    for row in (["text", "page", "price"], ["=walrus", "Open", "#DIV/0!"], ["#N/A", 7, "#N/A"]):
        book.active.append(row)
    book.active["A2"].data_type = book.active["C3"].data_type = "s"
    book.active["B2"].hyperlink = "https://example.org/a?b=1&c=2"
    book.active["B3"].hyperlink, book.active["B3"].number_format = "mailto:a@example.org", "000"
    book.active["A2"].hyperlink = "scans/1.pdf"
    book.save(tmp_path / "in.xlsx")
    assert list(spool_texts(tmp_path / "in.xlsx")[1]) == ["=walrus", ""]
    found = results(tmp_path / "in.xlsx", tmp_path / "out.xlsx")
    assert [(cell.value, cell.data_type) for cell in (*found["text"], *found["price"])] == [
        ("=walrus", "s"),
        ("#N/A", "e"),
        ("#DIV/0!", "e"),
        ("#N/A", "s"),
    ]
    assert [(cell.value, cell.number_format, cell.hyperlink.target) for cell in found["page"]] == [
        ("Open", "General", "https://example.org/a?b=1&c=2"),
        (7, "000", "mailto:a@example.org"),
    ]
    assert found["text"][0].hyperlink.target.endswith("1.pdf")
    write_results(tmp_path / "in.xlsx", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text().splitlines()[1].startswith("'=walrus,Open,#DIV/0!,")


def test_a_link_that_a_formula_makes_comes_back_as_a_link(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "in.xlsx") as book:
        (sheet := book.add_worksheet()).write_row(0, 0, ["text", "page", "sum"])
        sheet.write(1, 0, "hello there")
        sheet.write_formula(1, 1, '=HYPERLINK("https://example.org/1","Open")', None, "Open")
        sheet.write_formula(1, 2, "=1/0", None, "#DIV/0!")
    (page,), (total,) = map(results(tmp_path / "in.xlsx", tmp_path / "out.xlsx").get, ("page", "sum"))
    assert (page.value, page.hyperlink.target, total.value) == ("Open", "https://example.org/1", "#DIV/0!")


@pytest.mark.parametrize(
    ("content", "start", "price"),
    [
        ("text;price;part\nun, deux;12,50;1.10\n", "un, deux;12,50;1.10;7 > x;7;x;007;0,8;", 12.5),
        ("text;price\nun;12.50\n", "un;12.50;7 > x;7;x;007;0.8;", 12.5),
        ("text|price\nun|1,250\n", "un|1,250|7 > x|7|x|007|0.8|", "1,250"),
        ('text,price\nun,"1,2"\n', 'un,"1,2",7 > x,7,x,007,0.8,', "1,2"),
    ],
)
def test_a_csv_keeps_its_separator_and_its_decimal_mark(tmp_path, content, start, price):
    (tmp_path / "in.csv").write_text(content)
    write_results(tmp_path / "in.csv", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text().splitlines()[1].startswith(start)
    assert results(tmp_path / "in.csv", tmp_path / "out.xlsx")["price"][0].value == price


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no device that is always full")
@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
def test_a_full_disk_under_a_workbook_gives_one_message():
    with pytest.raises(UserError, match="disk is full"), atomic.writing(full := Path("/dev/full")):
        write_xlsx([["text"], *([f"{n**9}"] for n in range(5000))], full)
    gc.collect()
