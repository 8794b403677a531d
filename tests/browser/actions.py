"""What a person does in the browser."""

import pytest

expect = pytest.importorskip("playwright.sync_api").expect


def click_centre(page, locator):
    """Plotly lays an invisible layer over its shapes, so the mouse is moved there as a person's would be."""
    locator.scroll_into_view_if_needed()
    box = locator.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, steps=3)
    expect(page.locator(".hovertext").first).to_be_visible()
    page.mouse.down()
    page.mouse.up()


def idle(page):
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")


def press_until(page, key, focused):
    for _ in range(40):
        if focused.count():
            return
        page.keyboard.press(key)
    raise AssertionError(f"{key} never reaches {focused}")


def open_panel(page, name):
    idle(page)
    tab = page.get_by_role("tab", name=name, exact=True)
    tab.click()
    page.wait_for_url(f"**panel={name.lower().replace(' ', '-')}**")
    idle(page)
    expect(tab).to_have_attribute("aria-selected", "true")


def download(page, name, path):
    idle(page)
    with page.expect_download() as started:
        page.get_by_role("button", name=name).first.click()
    started.value.save_as(path)
    return path
