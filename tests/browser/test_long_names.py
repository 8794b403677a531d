"""The pages on a deep tree with long names, wide and on a phone."""

import pytest

from htc_core.services import background
from htc_core.services.inspect.classify import ClassifyRequest
from tests.browser.actions import expect, idle
from tests.deep_tree import NAMES
from tests.support import wait_until

pytestmark = pytest.mark.browser

# A point of an arc at which no other lies over it.
ON_ARC = """(path) => {
  for (let share = 0.1; share < 1; share += 0.05) {
    const point = path.getPointAtLength(share * path.getTotalLength()).matrixTransform(path.getScreenCTM());
    if (path.parentNode.contains(document.elementFromPoint(point.x, point.y))) return [point.x, point.y];
  }
}"""


def test_search_follow_an_arc_and_use_a_phone(page, serve, deep_run, tickets, workspace, tmp_path):
    (file := tmp_path / "mail.csv").write_text(
        "text\nthey said that the walrus was in there with all of them\n"
    )
    background.start(task := background.task_for(deep_run, ClassifyRequest(source=file)), workspace)
    with serve() as url:
        page.goto(f"{url}/hierarchy?head=8")
        search = page.get_by_role("combobox", name="Find a label")
        search.fill("25")
        search.press("Enter")
        expect(page.locator(".htc-title")).to_have_text(f"25 {NAMES['25']}")
        idle(page)
        page.get_by_role("button", name="All labels").last.click()
        expect(page.locator(".htc-title")).to_have_count(0)
        idle(page)
        assert "label=" not in page.url and not page.get_by_text("has no label").count()

        arc = page.locator(".htc-arc:not(.chosen)").last
        arc.scroll_into_view_if_needed()
        names = arc.locator("title").text_content()
        page.mouse.click(*arc.locator(".htc-reach").evaluate(ON_ARC))
        expect(page.locator(".htc-arc.chosen title")).to_have_text(names)
        idle(page)
        one, other = page.locator(".htc-pair .htc-one > span > bdi").all_text_contents()
        assert one in names and other in names
        expect(page.locator(".htc-pair")).to_contain_text("held-out text")

        page.set_viewport_size({"width": 390, "height": 700})
        page.goto(f"{url}/hierarchy")
        field, shape = search.bounding_box(), page.get_by_text("Treemap", exact=True).bounding_box()
        assert field["y"] + field["height"] <= shape["y"]
        page.locator(".htc-tile").first.click()
        expect(page.locator(".htc-title")).to_be_in_viewport()

        wait_until(lambda: task.finished)
        page.goto(f"{url}/classify?task={task.key}")
        answer = page.locator(".htc-data .htc-label", has_text="2142").first
        expect(answer).to_be_visible()
        assert answer.evaluate("label => label.getBoundingClientRect().right <= innerWidth")
        expect(page.get_by_test_id("stAlert")).to_have_count(0)

        page.goto(f"{url}/teach")
        for name in ("skip", "undo"):
            expect(page.get_by_role("button", name=name, exact=True)).to_be_in_viewport()
