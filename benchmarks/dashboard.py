"""How quickly a page answers in Chromium: python benchmarks/dashboard.py RUN [--hierarchy]

RUN is in the workspace; the Document page needs texts of 200 words or more. A click is timed from its event
to the change on the page, by the browser's own clock. scale.py makes a run with 20,000 labels.
"""

import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from statistics import median
from urllib.parse import urlencode

import typer
from playwright.sync_api import Page, sync_playwright

from htc_core.runs.workspace import Workspace

REPEATS = 9
_WATCH = """([event, selector]) => {
  window.answered = new Promise((resolve, reject) => {
    setTimeout(() => reject(new Error("The page did not answer.")), 20000);
    const state = () => document.querySelector(selector)?.outerHTML;
    window.addEventListener(event, () => {
      const start = performance.now(), before = state();
      const look = () => state() === before
        ? requestAnimationFrame(look) : resolve((performance.now() - start) / 1000);
      requestAnimationFrame(look);
    }, { once: true, capture: true });
  });
}"""


def settle(page: Page) -> None:
    page.wait_for_timeout(400)
    page.locator("[data-test-script-state=notRunning]").wait_for()


def timed(page: Page, name: str, event: str, selector: str, act: Callable[[int], object]) -> None:
    seconds = []
    for number in range(REPEATS):
        settle(page)
        page.evaluate(_WATCH, [event, selector])
        act(number)
        seconds.append(page.evaluate("window.answered"))
    print(f"{name:42} median {median(seconds):.2f} s, slowest {max(seconds):.2f} s")


def measure(page: Page, url: str, texts: list[str]) -> None:
    start = time.perf_counter()
    page.goto(url)
    for name, selector in (
        ("A cold page shows the keywords", "mark"),
        ("It can be clicked", ".htc-root mark"),
    ):
        page.wait_for_function(f"document.querySelector('{selector}')")  # a locator looks only twice a second
        print(f"{name:42} {time.perf_counter() - start:.2f} s")

    def type_text(number: int) -> None:
        page.get_by_label("Your text").fill(texts[number])
        page.keyboard.press("Control+Enter")
        page.locator(".htc-effect").first.wait_for()
        settle(page)
        if number < REPEATS - 1:
            page.get_by_role("button", name="Edit the text").click()

    page.get_by_role("radio", name="Type a text").click()
    rows, words = page.locator("button.htc-row"), page.locator("mark [data-word]")
    timed(page, "A new text of 200 words", "keydown", "mark", type_text)
    # The rival comes first, since the answer's own keywords are already shown.
    timed(page, "Choosing a label", "click", ".htc-passage", lambda n: rows.nth(2 - n % 2).click())
    rows.first.click()
    timed(page, "Striking out a word", "click", ".htc-answer", lambda n: words.nth(n % words.count()).click())


def measure_hierarchy(page: Page, url: str) -> None:
    for name in ("A cold Hierarchy page shows the tree", "A second visit does"):
        start = time.perf_counter()
        page.goto(url)
        page.wait_for_function("document.querySelector('.htc-tile')")
        print(f"{name:42} {time.perf_counter() - start:.2f} s")
        page.locator(".htc-attention").wait_for(timeout=120_000)  # the model has loaded
    tiles = page.locator(".htc-tile[aria-pressed=false]")  # a click can change which are drawn
    timed(page, "Choosing a label", "click", ".htc-title", lambda n: tiles.nth(n % tiles.count()).click())


def main(run: str, hierarchy: bool = False) -> None:
    found = Workspace().find(run)
    words = [document.text.split() for document in found.documents("train")]
    texts = [" ".join(text[:200]) for text in words if len(text) >= 200][:REPEATS]
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "htc_core", "app", "--no-browser", f"--port={port}"]
    server = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1440, "height": 1000})
            while server.poll() is None and socket.socket().connect_ex(("127.0.0.1", port)):
                time.sleep(0.1)
            url = f"http://127.0.0.1:{port}/{'hierarchy' * hierarchy}?{urlencode({'run': found.name})}"
            if hierarchy:
                measure_hierarchy(page, url)
            else:
                measure(page, url, texts)
    finally:
        server.kill()


if __name__ == "__main__":
    typer.run(main)
