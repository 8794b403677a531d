"""Users' text shows as typed in every page, tooltip and export."""

import pytest

import htc_core
from htc_core import Document, Settings
from tests.browser.actions import download, expect, idle, open_panel
from tests.support import AWKWARD_TEXTS, dataset, planted_documents

pytestmark = pytest.mark.browser

NAMES = {"Billing": "<b>R&D</b>", "Refund": "*new* $5 $6", "Other": ":red[a] -> `b`", "Account": "007"}
TEXTS = [text for text in AWKWARD_TEXTS if text.strip()] + ["<!-- apricot <img src=x> [a](b)\r\n  &lt;"]


def renamed(documents):
    return [Document(d.text, tuple(tuple(NAMES.get(n, n) for n in p) for p in d.labels)) for d in documents]


def test_markup_stays_text(page, serve, encoder, tmp_path):
    test = renamed(Document(text, (("Billing", "Refund"),)) for text in reversed(TEXTS))
    model = htc_core.train(
        dataset(renamed(planted_documents(200))),
        Settings(preset="quick", encoder=encoder),
        test=dataset(test),
    )
    top, leaf = NAMES["Billing"], NAMES["Refund"]
    export = page.context.browser.new_page()
    with serve() as url:
        page.goto(f"{url}/?doc=1&labels=gold")
        for number, document in enumerate(test, 1):
            page.wait_for_url(f"**doc={number}**")
            expect(page.locator(".htc-root .htc-passage")).to_have_js_property("textContent", document.text)
            export.goto(download(page, "HTML", tmp_path / f"{number}.html").as_uri())
            assert export.locator(".htc-passage").text_content() == document.text
            assert export.locator("button.htc-row .htc-sample").all_text_contents() == [leaf]
            assert export.locator(".htc-window-end").count() == (len(document.text) > 500)
            page.get_by_role("button", name="Next").click()

        page.wait_for_url("**doc=1**")
        idle(page)
        page.locator("mark [data-word]", has_text="apricot").focus()
        expect(page.locator(".htc-tip")).to_contain_text(f"Kept for {leaf}")
        page.locator("button.htc-row", has_text=leaf).click()
        page.wait_for_url("**label=**")
        page.goto(f"{page.url}&panel=words-by-label")
        expect(page.locator(".htc-row[aria-pressed=true]")).to_contain_text(leaf)
        expect(page.locator(".ytick", has_text=leaf)).to_have_count(1)
        page.locator(".htc-effect", has_text="apricot").click()
        without = model.predict(test[0].text.replace("apricot", ""))[0]
        assert without.labels != test[0].labels
        expect(page.locator(".htc-answer")).to_contain_text("Without apricot, the answer changes")
        expect(page.locator(".htc-passage")).to_have_js_property("textContent", test[0].text)

        page.get_by_role("link", name="Hierarchy").click()
        page.locator(".htc-tile", has_text=leaf).click()
        expect(page.locator(".htc-title")).to_have_text(leaf)
        expect(page.locator(".htc-answer").last).to_contain_text(f"{leaf} attends most")
        page.goto(f"{url}/evaluate?panel=confusions")
        expect(page.locator(".ytick", has_text=top)).to_have_count(1)
        open_panel(page, "Labels")
        expect(page.locator(".st-key-links_label a").first).to_be_visible()
        for link in page.locator(".st-key-links_label a p").all():
            assert any(" ".join(text.split()).startswith(shown(link).rstrip("…")) for text in TEXTS)
        assert page.locator("img[src=x]").count() == 0
    export.close()


def shown(element):
    """Without the invisible joiners that keep Markdown from acting."""
    return element.text_content().replace("\u2060", "")
