import csv

import openpyxl
import pytest

from tests import deep_tree
from tests.browser.actions import download, expect, idle, open_panel

pytestmark = pytest.mark.browser

DOCUMENTS, LABELLED = deep_tree.documents(260), 200
CODES = [deep_tree.TREE.codes[document.labels[0]] for document in DOCUMENTS]
# After the model's kind of text come one that the index has, and one that is like no other.
TEXTS = [*(document.text for document in DOCUMENTS), "FEMME de ménage", "zq xj"]
TRUTH = dict(zip(TEXTS, [*CODES, "9111", "4226"], strict=True))


def save(file, rows):
    with file.open("w", encoding="utf-8", newline="") as out:
        csv.writer(out, delimiter=";").writerows(rows)
    return file


def answered(file, wrong_row=None):
    """As a colleague would, who knows every code."""
    book = openpyxl.load_workbook(file)
    header, *rows = book.active
    text, answer = ([cell.value for cell in header].index(name) for name in ("text", "answer"))
    for row in rows:
        row[answer].value = "9999" if row[answer].row == wrong_row else TRUTH[row[text].value]
    book.save(file)
    return [row[text].value for row in rows]


def test_from_the_publishers_file_to_the_final_one(page, serve, encoder, tmp_path):
    def upload(title, file):
        idle(page)
        page.get_by_role("region", name=title).locator("input[type=file]").set_input_files(file)
        expect(page.get_by_text(f"{file.name} (")).to_be_visible()
        idle(page)

    def press(name):
        idle(page)
        page.get_by_role("button", name=name).click()

    def counted(title):
        return page.get_by_test_id("stMetric").filter(has_text=title).get_by_test_id("stMetricValue")

    rows = ([f"{n:03}", text, TRUTH[text] if n < LABELLED else ""] for n, text in enumerate(TEXTS))
    with serve() as url:
        page.goto(f"{url}/teach")
        upload("Taxonomy file", save(tmp_path / "isco.csv", [("Code", "Title"), *deep_tree.NAMES.items()]))
        upload("Texts, with", save(tmp_path / "jobs.csv", [("person", "text", "code"), *rows]))
        page.get_by_text("Another encoder").click()
        page.get_by_role("textbox", name="Encoder").fill(encoder)
        page.keyboard.press("Enter")
        press("Start labelling")
        expect(page.locator("[data-part=card]")).to_be_visible()

        open_panel(page, "Code the file")
        index = [("phrase", "code"), ("Femme de menage", "9111"), ("Pilot", "3153")]
        upload("A table with a phrase", save(tmp_path / "index.csv", index))
        press("Add the phrases")
        expect(page.get_by_text("and matches 1 text")).to_be_visible()
        expect(page.get_by_test_id("stAlert").filter(has_text="in row 3")).to_contain_text("3153")

        press("Train")
        press("Start training")
        expect(page.get_by_text("Finished in")).to_be_visible()
        page.goto(f"{url}/teach?collection=jobs&panel=code-the-file")
        page.get_by_role("radio", name="90%").click()
        page.wait_for_url("**precision=overall-0.9**")
        idle(page)
        page.locator(".st-key-min_depth input").click()
        page.get_by_role("option", name="Full codes only").click()
        page.wait_for_url("**depth=leaf**")
        press("Fill in the rest")
        expect(counted("By the index")).to_have_text("1")

        sheet = download(page, "to review", tmp_path / "rest.xlsx")
        answered(sheet, wrong_row=2)
        upload("A sheet that has come back", sheet)
        press("Store its answers")
        expect(page.get_by_test_id("stAlert").filter(has_text="9999")).to_contain_text("row 2")
        press("Remove")
        assert "zq xj" in (rest := answered(sheet))
        upload("A sheet that has come back", sheet)
        press("Store its answers")
        expect(counted("Need review")).to_have_text("0")
        final = download(page, "CSV", tmp_path / "final.csv").read_text(encoding="utf-8-sig")

        open_panel(page, "Counts")
        page.locator(".htc-unfolds [aria-expanded=false]").last.click()
        page.wait_for_url("**label=**")
        expect(page.locator(".htc-unfolds [aria-expanded=true]")).to_have_count(1)
        quoted = page.locator(".htc-example > [dir]").first.inner_text()
        report = download(page, "Report", tmp_path / "findings.html").read_text(encoding="utf-8")

    assert quoted in TEXTS and "262 texts" in report and "<blockquote>" in report
    written = list(csv.DictReader(final.splitlines(), delimiter=";"))
    assert [(row["person"], row["text"]) for row in written] == [(f"{n:03}", t) for n, t in enumerate(TEXTS)]
    assert [row["source"] for row in written] == [
        "person" if n < LABELLED or text in rest else "index" if n == len(DOCUMENTS) else "model"
        for n, text in enumerate(TEXTS)
    ]
    assert {len(row["codes"]) for row in written} == {4}
    wrong = [row["source"] for row in written if row["codes"] != TRUTH[row["text"]]]
    assert wrong == ["model"] * len(wrong) and len(wrong) <= 6
