"""The same documents, saved in every way that people save them, read the same."""

import csv
import gzip
import json
import tempfile
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from htc_core import Document, ReadOptions, Taxonomy, UserError, read_dataset
from htc_core.files.read import read_like, read_texts
from tests.files.saving import cells, labels, table, workbook

HEADER = ["text", "level1", "level2"]
ROWS = [
    ["The crème brûlée was billed twice, sadly", "Money", "Other"],
    ['He wrote "urgent" on it; nobody came', "Money", "Fee"],
    ["My box went to the wrong street", "Post", "Other"],
    ["Still waiting\nafter nine days", "Post", "Délai"],
    ["Just a general question about post", "Post", ""],
]
EXPECTED = [Document(text, (tuple(filter(None, path)),)) for text, *path in ROWS]
FRAME = pd.DataFrame(ROWS, columns=HEADER)
NATIVE = pd.DataFrame([document.to_json() for document in EXPECTED])


def joined(separator):
    return table(
        [
            ["id", "Text", "Category"],
            *([i, d.text, separator.join(d.labels[0])] for i, d in enumerate(EXPECTED)),
        ]
    )


CLEAN = table([HEADER, *ROWS])
FORMS = {
    "plain.csv": CLEAN,
    "bom.csv": CLEAN.encode("utf-8-sig"),
    "semicolons-cp1252.csv": table([HEADER, *ROWS], delimiter=";").encode("cp1252"),
    "hint.csv": "sep=|\r\n" + table([HEADER, *ROWS], delimiter="|"),
    "utf16.txt": table([HEADER, *ROWS], delimiter="\t").encode("utf-16"),
    "utf16-no-mark.tsv": table([HEADER, *ROWS], delimiter="\t").encode("utf-16-le"),
    "old-mac.csv": table([HEADER, *ROWS], lineterminator="\r", quoting=csv.QUOTE_ALL),
    "title.csv": table(
        [["Export"], ["Date", "today", "noon"], [], HEADER, *ROWS[:2], ["", "", ""], *ROWS[2:], []]
    ),
    "headings.csv": table([[" Body ", "Category", "Sub-category"], *ROWS]),
    "wos.csv": table([["Abstract", "Domain", "area", "Y1"], *([*row, 1] for row in ROWS)]),
    "own-words.csv": table([["Anliegen", "Bereich", "Thema"], *ROWS]),
    "no-header.csv": table(ROWS),
    "reordered.csv": table([row[::-1] for row in (HEADER, *ROWS)]),
    "twice.csv": table([HEADER, *ROWS[:2], HEADER, *ROWS[2:]]),
    "index.csv": FRAME.to_csv(),
    "lists.csv": NATIVE.to_csv(index=False),
    "packed.csv.gz": gzip.compress(CLEAN.encode()),
    **{f"path-{i}.csv": joined(mark) for i, mark in enumerate([" > ", ">", "/", " / ", "::", "|", " → "])},
    "native.jsonl": NATIVE.to_json(orient="records", lines=True),
    "hiagm.json": "\n".join(json.dumps({"doc_token": d.text, "doc_label": d.labels[0]}) for d in EXPECTED),
    "tokens.json": "\n".join(
        json.dumps({"token": d.text.split(" "), "label": d.labels[0]}) for d in EXPECTED
    ),
    **{
        f"{way}.json": FRAME.to_json(orient=way, indent=2)
        for way in ("records", "columns", "index", "split", "table")
    },
    "levels.parquet": FRAME.to_parquet(),
    "native.parquet": NATIVE.to_parquet(),
    "book.xlsx": workbook({"Notes": [["Read me"]] * 9, "Data": [["Export"], [], HEADER, *ROWS]}),
    "merged.xlsx": workbook({"Data": [HEADER, *ROWS]}, merge="B4:B6"),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_reads_the_same(save, name):
    assert read_dataset(save(FORMS[name], name)).documents == EXPECTED


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1251", "Моя посылка до сих пор не пришла, верните пожалуйста деньги"),
        ("gb18030", "我的包裹还没有到，请帮忙查一下物流信息并且退款"),
        ("shift_jis", "荷物がまだ届いていません。返金をお願いします"),
        ("cp1252", "It’s late, and I don’t know why"),
        ("mac-roman", "La crème brûlée a été facturée deux fois"),
        ("cp1250", "Paczka wciąż nie dotarła, proszę o zwrot pieniędzy, dziękuję"),
    ],
)
def test_other_encodings_are_detected_with_a_warning(save, encoding, text):
    data = read_dataset(save(table([["text", "label"], *[[text, "a"]] * 4]).encode(encoding)))
    assert data.documents[0].text == text
    assert "is not UTF-8" in data.warnings[0]


def test_codes_stay_text(save):
    codes = ["01", "1", "1.10", "1.1", "NA", "None", "null"]
    assert labels(read_dataset(save(cells(*codes)))) == [[(code,)] for code in codes]
    lines = '{"text": "a", "labels": [[1.10, 7]]}\n{"text": "b", "labels": [[1.1]]}'
    assert labels(read_dataset(save(lines, "a.jsonl"))) == [[("1.10", "7")], [("1.1",)]]
    book = workbook({"S": [HEADER, ["some text", 7, 1.5]]})
    assert labels(read_dataset(save(book, "a.xlsx"))) == [[("7", "1.5")]]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["A > x; B > y", "B"], [[("A", "x"), ("B", "y")], [("B",)]]),
        (["A > x\nA", "A > y"], [[("A", "x")], [("A", "y")]]),
        (["A > x, B > y", "B > y"], [[("A", "x"), ("B", "y")], [("B", "y")]]),
        (["A > x", "A>y"], [[("A", "x")], [("A", "y")]]),
        (
            ["T > Bus, Rail", "N > TCP/IP", "P > A|B; C"],
            [[("T", "Bus, Rail")], [("N", "TCP/IP")], [("P", "A|B; C")]],
        ),
        (["TCP/IP", "DNS", "Mail"], [[("TCP/IP",)], [("DNS",)], [("Mail",)]]),
        (["a|b", "b|c", "c"], [[("a",), ("b",)], [("b",), ("c",)], [("c",)]]),
        (["['a', 'b']", "['b']"], [[("a",), ("b",)], [("b",)]]),
        (["['a' 'b']", "['c' 'b']"], [[("a", "b")], [("c", "b")]]),
        (['["A > x", "B > y"]', '["A > y"]'], [[("A", "x"), ("B", "y")], [("A", "y")]]),
    ],
)
def test_label_cells(save, values, expected):
    assert labels(read_dataset(save(cells(*values)))) == expected


def test_a_doubtful_separator_is_reported_and_can_be_set(save):
    file = save(cells("A > x; B > y", "A > x; odd", "B > y"))
    assert "'odd'" in read_dataset(file).warnings[0]
    assert labels(read_dataset(file, options=ReadOptions(list_separator="")))[1] == [("A", "x; odd")]


def test_spellings_merge_into_the_commonest_unless_kept_apart(save):
    file = save(cells("post ", "Post", "Post", "POST"))
    data = read_dataset(file)
    assert data.taxonomy.paths == (("Post",),) and "'post '" in data.warnings[0]
    assert len(read_dataset(file, options=ReadOptions(keep_spellings=True)).taxonomy) == 3


def test_a_second_file_is_read_to_match_the_first(save):
    known = Taxonomy([("A/B",), ("C/D",), ("Post",)])
    assert labels(read_like(save(cells("A/B", "C/D")), known)) == [[("A/B",)], [("C/D",)]]
    assert labels(read_like(save(cells("post", "New")), known)) == [[("Post",)], [("New",)]]
    assert labels(read_like(save(cells("['Post', 'A/B']")), known)) == [[("Post",), ("A/B",)]]


def test_text_columns_can_be_joined(save):
    file = save("title,body,label\nHi,there,a\n,alone,b\n")
    data = read_dataset(file, options=ReadOptions(text_columns=("title", "body")))
    assert [document.text for document in data.documents] == ["Hi\n\nthere", "alone"]


def test_rows_without_a_text_or_a_label_are_named(save):
    data = read_dataset(save("Title\n\ntext,label\nfine,a\n,a\nno label,\n"))
    assert len(data.documents) == 1
    assert [warning.split(": ", 1)[1] for warning in data.warnings] == [
        "left out 1 row with no text: row 5.",
        "left out 1 row with no label: row 6.",
    ]


@pytest.mark.parametrize("last", ["plain", 'a 5" nail', 'ends with 5"'])
def test_a_stray_quote_in_a_tsv_swallows_no_rows(save, last):
    data = read_dataset(save(f'text\tlabel\n"open\ta\nnext\tb\n{last}\tc\n', "a.tsv"))
    assert [document.text for document in data.documents] == ['"open', "next", last]


@pytest.mark.parametrize("separator", [",", ";"])
def test_a_valid_cell_of_two_lines_is_one_cell(save, separator):
    rows = [["label", "text"], ["a", "plain"], ["b", f"Price\n1{separator}000"]]
    data = read_dataset(save(table(rows, delimiter=separator)), options=ReadOptions(strict=True))
    assert [document.text for document in data.documents] == ["plain", rows[2][1]]


def test_two_stray_quotes_that_swallow_rows_are_a_doubt(save):
    file = save('text,label\nfirst,a\n"open,a\nnext,b\nends with 5",b\n')
    data = read_dataset(file)
    assert [document.text for document in data.documents] == ["first", '"open', "next", 'ends with 5"']
    assert "ReadOptions(quotes='csv')" in data.warnings[0]
    assert len(read_dataset(file, options=ReadOptions(quotes="csv", strict=True)).documents) == 2


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.csv", "text,l1,l2,l3\nfine,a,b,c\ngap,a,,c\n", "row 3: l2 is empty"),
        ("a.csv", "text,label\nfine,a\nfine too,a\none, two,a\n", "row 4: 3 fields"),
        ("a.csv", "text,l1,l2\nfine,a,b\nfine too,a,b\none, two,a,\n", "row 4: 4 fields"),
        ("a.csv", 'text,label\nfine,a\n"open,a\nx, y,b\n', "row 3: a quotation mark"),
        ("a.csv", "text,text,label\na,b,c\n", "Rename one"),
        ("a.csv", "text\nonly text\n", "which columns hold the labels"),
        ("a.csv", "text,label\n", "no rows"),
        ("a.csv", " \n", "is empty"),
        (
            "a.jsonl",
            '{"text": "a", "labels": ["b"]}\n\n{"text": "a"\n{"text": "b"}',
            "row 3: this is not valid JSON",
        ),
        ("a.jsonl", '{"text": "a", "labels": [{"b": 1}]}', "row 1: labels must be names"),
        ("a.jsonl", '{"text": "a", "labels": ["b"], "labels": ["c"]}', "appears twice"),
        ("a.xlsx", b"PK\x03\x04 cut short", "not a readable workbook"),
        ("a.csv.gz", gzip.compress(b"text,label\n" * 99)[:-9], "damaged gzip"),
        ("a.png", b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR" + bytes(range(256)), "not a text file|not valid"),
    ],
)
def test_bad_input_gets_a_message_that_names_the_file_and_the_cause(save, name, content, words):
    with pytest.raises(UserError, match=words) as caught:
        read_dataset(save(content, name))
    assert name in str(caught.value)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "text\nfirst, with a comma\n\nthird\n"),
        ("a.csv", 'id,text\n1,"first, with a comma"\n2,\n3,third\n'),
        ("a.txt", "first, with a comma\r\n\r\nthird\r\n"),
        (
            "a.jsonl",
            '{"text": "first, with a comma"}\n{"text": null}\n{"text": "third", "labels": {"odd": 1}}\n',
        ),
    ],
)
def test_texts_to_classify_keep_every_row(save, name, content):
    assert [d.text for d in read_texts(save(content, name)).documents] == ["first, with a comma", "", "third"]


texts = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\x00\x1a"), min_size=1).filter(
    str.strip
)
names = st.text("aé7 ,;|>/\"'<&=*", min_size=1, max_size=6).map(lambda name: f"n{name}n")


@given(
    st.lists(st.tuples(texts, st.lists(names, min_size=1, max_size=3)), min_size=1, max_size=6),
    st.sampled_from([",", ";", "\t", "jsonl"]),
)
def test_any_text_and_any_name_survive(rows, form):
    expected = [Document(text, (tuple(path),)) for text, path in rows]
    if form == "jsonl":
        content = "\n".join(json.dumps(document.to_json(), ensure_ascii=False) for document in expected)
    else:
        content = table(
            [[*HEADER, "level3"], *([text, *path, "", ""][:4] for text, path in rows)], delimiter=form
        )
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "data")).write_bytes(content.encode())
        assert read_dataset(file, options=ReadOptions(keep_spellings=True)).documents == expected


@pytest.mark.parametrize(
    ("row", "warned"),
    [
        ('Food,"Event catering, contract catering",Contract catering', False),
        ("Food,Restaurants; canteens,Canteens", False),
        ('Food,Restaurants,"Cafes, Bars"', True),
        ("Food,Restaurants,Cafes; bars", True),
    ],
)
def test_a_level_cell_holds_several_names_only_if_they_are_of_its_level(save, row, warned):
    rows = ["Food,Restaurants,Cafes", "Food,Restaurants,Bars", "Lodging,Hotels,Hotels", row]
    lines = [f"the firm number {number},{cells}" for number, cells in enumerate(rows)]
    data = read_dataset(save("\n".join(["text,level1,level2,level3", *lines])))
    assert any("several names" in warning for warning in data.warnings) == warned
