"""A taxonomy owner's job: is the model good, where does it fail, mend the data, classify a new file."""

import re

import openpyxl
import pytest

import htc_core
from htc_core import Document, Settings
from tests.browser.actions import click_centre, download, expect, idle, open_panel
from tests.support import dataset, planted_documents

pytestmark = pytest.mark.browser


def test_evaluate_mend_retrain_compare_and_classify(page, serve, encoder, workspace, tmp_path):
    documents, test = planted_documents(240), planted_documents(60, seed=2)
    documents[0] = Document("the meteor was in there with them and all of that", (("Billing", "Refund"),))
    test[0] = Document("they said the glacier was in there with them all", (("Account",),))
    dev = dataset(planted_documents(60, seed=1))
    htc_core.train(
        dataset(documents, "tickets"), Settings(preset="quick", encoder=encoder), dev=dev, test=dataset(test)
    )
    book = openpyxl.Workbook()
    for row in [
        ("id", "text"),
        *((f"{n:03}", d.text) for n, d in enumerate(planted_documents(20, seed=3))),
        ("@x", "?"),
    ]:
        book.active.append(row)
    book.save(tmp_path / "monday.xlsx")

    with serve() as url:
        page.goto(f"{url}/evaluate")
        expect(page.get_by_role("columnheader", name="SVM baseline")).to_be_visible()
        assert "SVM baseline" in download(page, "Report", tmp_path / "report.html").read_text(
            encoding="utf-8"
        )
        open_panel(page, "Confusions")
        click_centre(page, page.locator(".st-key-confusions .point").first)
        expect(page.get_by_role("heading", name=re.compile("Right.*Account"))).to_be_visible()
        page.locator(".st-key-links_pair a", has_text="they said the glacier").click()
        expect(page.locator(".htc-answer")).to_contain_text("part at level 1, where Account has")
        page.go_back()

        page.get_by_role("link", name="Find wrong training labels").click()
        page.get_by_role("button", name="Start labelling").click()
        expect(page.locator("[data-part=text]")).to_have_text(documents[0].text)
        page.keyboard.press("Enter")
        expect(page.get_by_text("All saved")).to_be_visible()
        page.get_by_role("button", name="Train").click()
        page.get_by_role("button", name="Start training").click()
        expect(page.get_by_text("Finished in")).to_be_visible()
        assert workspace.find("tickets-2").documents("train")[0].labels == (("Account",),)
        page.goto(f"{url}/evaluate?run=tickets-2&panel=compare-runs")
        expect(page.get_by_text("60 held-out texts that they share")).to_be_visible()

        page.get_by_role("link", name="Classify").click()
        page.locator("input[type=file]").set_input_files(tmp_path / "monday.xlsx")
        page.get_by_role("button", name="Classify 21 rows").click()
        expect(page.get_by_role("progressbar")).to_be_visible()
        page.reload()
        page.get_by_role("radio", name="80%").click()
        page.wait_for_url("**precision=overall-0.8**")
        rows = list(openpyxl.load_workbook(download(page, "Excel", tmp_path / "out.xlsx")).active.values)
        assert [row[0] for row in rows] == ["id", *(f"{n:03}" for n in range(20)), "@x"]
        assert rows[1][rows[0].index("best_guess")] == " > ".join(planted_documents(1, seed=3)[0].labels[0])
        for order in ("No.", "-No."):
            page.get_by_role("button", name="No.").click()
            page.wait_for_url(f"**sort={order}")
            idle(page)
        page.locator(".htc-data tbody tr").nth(1).get_by_role("cell").nth(1).click()
        expect(page.locator(".htc-root .htc-passage")).to_have_text(rows[-2][1])
