"""Reading a mistake on a deep tree with long names: wide, through a copied link, and on a phone."""

import pytest

from tests.browser.actions import expect, idle
from tests.deep_tree import NAMES

pytestmark = pytest.mark.browser

COLOUR = "(element) => getComputedStyle(element).textDecorationColor"
NOTHING_CUT = """[...document.querySelectorAll(".htc-answer, .htc-passage, .htc-row, .htc-cards section")]
  .every((box) => box.scrollWidth <= box.clientWidth + 1
    && box.getBoundingClientRect().right <= innerWidth)"""


def test_see_the_culprit_filter_share_an_edit_and_tap_a_label(page, serve, deep_run):
    with serve() as url:
        page.goto(f"{url}/?doc=1")
        answer, passage = page.locator(".htc-root .htc-answer"), page.locator(".htc-root .htc-passage")
        expect(page.get_by_text("the answer would be right")).to_contain_text("glacier")
        named = [answer.locator(".htc-sample", has_text=code).evaluate(COLOUR) for code in ("4214", "4225")]
        marked = [
            passage.locator("mark", has_text=word).first.evaluate(COLOUR) for word in ("glacier", "lantern")
        ]
        assert named == marked and named[0] != named[1]
        assert page.evaluate(NOTHING_CUT)

        idle(page)
        search = page.get_by_role("combobox", name="Gold label")
        search.fill("25")
        search.press("Enter")
        expect(page.get_by_text("Document 1 does not fit the filters")).to_be_visible()
        expect(search).to_have_value(f"25 {NAMES['25']} ({NAMES['2']})")

        page.goto(f"{url}/?doc=1&editing=true")
        page.get_by_label("Your text").fill(edit := "they said the lantern was there with a meteor")
        page.keyboard.press("Control+Enter")
        expect(passage).to_have_text(edit)
        idle(page)
        passage.locator("[data-word]", has_text="meteor").click()
        expect(answer).to_contain_text("✓ Right As edited and without meteor")
        said = answer.text_content()

        page.set_viewport_size({"width": 390, "height": 700})
        page.goto(page.url)  # a new session, as for a colleague
        expect(answer).to_have_text(said)
        expect(passage).to_have_text(edit)
        idle(page)
        page.locator("button.htc-row", has_text=NAMES["4214"]).click()
        expect(page.locator(".htc-echo")).to_contain_text("likeliest path")
        idle(page)
        expect(page.locator(".htc-echo")).to_be_in_viewport()
        assert page.evaluate(NOTHING_CUT)
