import datetime
import io

import openpyxl
import pytest
import xlwt

from htc_core import ReadOptions, UserError, read_dataset
from htc_core.files.source.sheet_cells import shown
from tests.files.saving import labels, workbook

ROWS = [("first text", (7, "000"), (1.1, "0.00")), ("second text", (7, "000"), (1.1, "General"))]


def as_xlsx():
    book = openpyxl.Workbook()
    book.active.sheet_state, sheet = "hidden", book.create_sheet("Now")
    for row in [["text", "label"], *[["old", "x"]] * 5]:
        book.worksheets[0].append(row)
    for number, (text, *codes) in enumerate([("text", ("l1", "@"), ("l2", "@")), *ROWS], 3):
        sheet.cell(number, 2, text)
        for column, (value, number_format) in enumerate(codes, 3):
            sheet.cell(number, column, value).number_format = number_format
    book.active = 1
    book.save(content := io.BytesIO())
    return content.getvalue()


def as_xls():
    book = xlwt.Workbook()
    old, sheet = book.add_sheet("Sheet"), book.add_sheet("Now")
    old.visibility = 1
    for number, row in enumerate([["text", "label"], *[["old", "x"]] * 5]):
        old.write(number, 0, row[0]), old.write(number, 1, row[1])
    for number, (text, *codes) in enumerate([("text", ("l1", "@"), ("l2", "@")), *ROWS], 2):
        sheet.write(number, 1, text)
        for column, (value, number_format) in enumerate(codes, 2):
            sheet.write(number, column, value, xlwt.easyxf(num_format_str=number_format))
    book.save(content := io.BytesIO())
    return content.getvalue()


@pytest.mark.parametrize("content", [as_xlsx, as_xls])
def test_codes_read_as_shown_and_a_hidden_sheet_only_when_asked_for(save, content):
    data = read_dataset(file := save(content(), "book"))
    assert (labels(data), data.rows, data.warnings) == ([[("007", "1.10")], [("007", "1.1")]], [4, 5], [])
    assert len(read_dataset(file, options=ReadOptions(sheet="Sheet")).documents) == 5


def test_two_sheets_of_documents_are_a_doubt(save):
    rows = [["text", "label"], ["some words", "a"]]
    data = read_dataset(save(workbook({"May": rows, "June": [*rows, ["more words", "b"]]}), "a.xlsx"))
    assert [answer.options for answer in data.doubts[0].answers] == [{"sheet": "June"}, {"sheet": "May"}]


def test_a_damaged_xls_is_refused(save):
    with pytest.raises(UserError, match="not a readable workbook"):
        read_dataset(save(as_xls()[:700], "a.xls"))


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (7.0, "", "7"),
        (0.1 + 0.2, "", "0.3"),
        (1234.0, "00", "1234"),
        (1.005, "0.00", "1.01"),
        (1.5, "00.0#", "01.5"),
        (11011.0, "00\\-0000", "01-1011"),
        (7.0, '"C"000_);[Red]0', "C007"),
        (0.5, "0%", "0.5"),
        (True, "", "True"),
        (datetime.timedelta(hours=30, seconds=5), "", "30:00:05"),
    ],
)
def test_a_cell_as_it_is_shown(value, number_format, text):
    assert shown(value, number_format) == text
