import csv
import re

import pytest

from tests.browser.actions import download, expect, idle, press_until
from tests.support import PLANTED, planted_documents

pytestmark = pytest.mark.browser

MARKUP = "<b>R&D</b> *$5* :red[x]"
FITS = """[...document.querySelectorAll(".htc-row .htc-name, .htc-passage")]
  .map((element) => element.getBoundingClientRect())
  .every((box) => box.width > 90 && box.right <= innerWidth)"""


def spreadsheet(path):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["text", "level1", "level2", "level3"])
        for document in planted_documents(300):
            names = [MARKUP if name == "Billing" else name for name in document.labels[0]]
            writer.writerow([document.text, *names, "", ""][:4])
    return path


def test_upload_train_inspect_click_the_tree_and_follow_a_deep_link(
    page, serve, encoder, workspace, tmp_path
):
    with serve() as url:
        page.goto(f"{url}/train")
        uploader = page.get_by_role("region", name="Labelled texts:")
        uploader.locator("input[type=file]").set_input_files(spreadsheet(tmp_path / "tickets.csv"))
        expect(page.get_by_text("300 documents", exact=True)).to_be_visible()
        idle(page)
        page.locator(".st-key-form_encoder input").click()
        page.get_by_role("option", name="Another name").click()
        page.get_by_label("Hugging Face name or folder").fill(encoder)
        page.keyboard.press("Enter")
        expect(page.get_by_text("Estimated training time")).to_be_visible()

        page.reload()
        expect(page.get_by_label("Hugging Face name or folder")).to_have_value(encoder)
        page.get_by_role("button", name="Start training").dblclick()
        expect(page.locator(".st-key-stop button")).to_be_visible()
    # The server is gone, and the job goes on.
    with serve() as url:
        page.goto(f"{url}/train?job=tickets")
        expect(page.get_by_text("Finished in")).to_be_visible()
        expect(page.locator(".js-plotly-plot")).to_have_count(3)
        assert [run.name for run in workspace.runs()] == ["tickets"]

        page.get_by_role("button", name="Inspect this model").click()
        keyword = (
            page.locator(".htc-root mark [data-word]")
            .filter(has_text=re.compile("|".join(PLANTED.values())))
            .first
        )
        keyword.hover()
        expect(page.get_by_role("tooltip").filter(has_text="kept")).to_be_visible()

        page.get_by_role("link", name="Hierarchy").click()
        page.locator(".htc-tile[tabindex='0']").focus()
        press_until(page, "ArrowRight", page.locator(".htc-tile:focus", has_text="Refund"))
        page.keyboard.press("Enter")
        expect(page.locator(".htc-title")).to_have_text("Refund")
        expect(page.locator(".htc-keywords bdi").first).to_have_text("apricot")
        expect(page.get_by_text("Refund attends most to")).to_be_visible()
        idle(page)
        label_link = page.url.removeprefix(url)
        page.locator(".htc-attention .htc-row", has_text=MARKUP).first.click()
        expect(page.locator(".htc-title")).to_have_text(MARKUP)
        expect(page.locator(".htc-tile[aria-pressed=true]")).to_contain_text(MARKUP)
        idle(page)

        page.locator(".st-key-links_examples a").last.click()
        expect(page.locator(".htc-tree .right").first).to_contain_text(MARKUP)
        expect(page.locator(".htc-root mark").first).to_be_visible()
        text = page.locator(".htc-root .htc-passage").text_content()
        document_link = page.url.removeprefix(url)
    with serve() as url:
        page.goto(url + label_link)
        expect(page.locator(".htc-title")).to_have_text("Refund")
        expect(page.get_by_test_id("stSidebarNav")).to_have_count(0)
        page.goto(url + document_link)
        expect(page.locator(".htc-root .htc-passage")).to_have_text(text)


def test_sign_in_type_a_text_use_the_keyboard_go_back_and_download(page, serve, run, tmp_path):
    text = "📦 <i>the</i>  *walrus* $5 &amp;\nلم يصل 包裹 [SEP]"
    with serve(HTC_PASSWORD="open sesame") as url:
        page.goto(f"{url}/?split=typed")
        page.get_by_label("Password", exact=True).fill("open sesame")
        page.keyboard.press("Enter")
        expect(page.get_by_label("Your text")).to_be_visible()
        page.reload()
        page.get_by_label("Your text").fill(text)
        page.keyboard.press("Control+Enter")
        shown = page.locator(".htc-root .htc-passage")
        expect(shown).to_contain_text("包裹")
        idle(page)
        assert shown.text_content() == text
        assert "walrus" in download(page, "HTML", tmp_path / "typed.html").read_text(encoding="utf-8")
        walrus = shown.locator("[data-word]", has_text="walrus")
        press_until(page, "Tab", shown.locator(":focus"))
        press_until(page, "ArrowDown", walrus.and_(page.locator(":focus")))
        expect(page.locator(".htc-tip")).to_contain_text("Kept for")
        page.keyboard.press("Enter")
        expect(page.locator(".htc-answer")).to_contain_text("Without walrus")
        expect(page.locator("button.htc-row", has_text="→").first).to_be_visible()
        expect(walrus).to_be_focused()
        page.keyboard.press("Enter")
        expect(page.locator(".htc-answer")).not_to_contain_text("Without")
        idle(page)
        press_until(page, "Tab", page.locator("button.htc-row:focus"))
        page.keyboard.press("Enter")
        expect(page.locator(".htc-row[aria-pressed=true]")).to_be_focused()
        for width in (1024, 390, 1440):
            page.set_viewport_size({"width": width, "height": 1400})
            page.wait_for_function(FITS)

        page.goto(f"{url}/?doc=2")
        expect(shown).to_have_text(run.documents("test")[1].text)
        for control, parameter in (
            (page.get_by_role("radio", name="Right"), "outcome=Right"),
            (shown.locator("mark [data-word]").first, "removed="),
        ):
            idle(page)
            control.click()
            page.wait_for_url(f"**{parameter}**")
        idle(page)
        page.go_back()
        expect(shown.locator("[aria-pressed=true]")).to_have_count(0)
        expect(page.get_by_role("radio", name="Right")).to_be_checked()
        page.go_back()
        expect(page.get_by_role("radio", name="All")).to_be_checked()

        number = next(n for n, d in enumerate(run.documents("test"), 1) if "apricot" in d.text)
        page.goto(f"{url}/?doc={number}")
        first, second = (shown.locator("[data-word]").nth(place) for place in (0, 1))
        first.drag_to(second)
        expect(page.locator(".htc-offer")).to_contain_text(
            f"“{first.text_content()} {second.text_content()}”"
        )
        shown.locator("[data-word]", has_text="apricot").last.click()
        expect(page.locator(".htc-offer")).to_contain_text("Teach Refund that “apricot”")
        page.get_by_role("button", name="speaks against it").click()
        expect(page.get_by_role("dialog")).to_contain_text("speaks against Refund")
