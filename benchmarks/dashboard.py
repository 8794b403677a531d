"""How quickly the Document page answers in Chromium: python benchmarks/dashboard.py RUN

RUN is a run in the workspace, with texts of 200 words or more. Each figure is the time from the input event
to the change on the page, by the browser's own clock.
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
_WATCH = """([event, element]) => {
  const source = event === "mouseover" ? element.getRootNode() : window;  // it may not leave the component
  window.answered = new Promise((resolve, reject) => {
    setTimeout(() => reject(new Error("The page did not answer.")), 10000);
    source.addEventListener(event, () => {
      const state = () => element.innerHTML + element.hidden, start = performance.now(), before = state();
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
        page.evaluate(_WATCH, [event, page.locator(selector).first.element_handle()])
        act(number)
        seconds.append(page.evaluate("window.answered"))
    print(f"{name:42} median {median(seconds):.2f} s, slowest {max(seconds):.2f} s")


def measure(page: Page, url: str, texts: list[str]) -> None:
    start = time.perf_counter()
    page.goto(url)
    page.wait_for_function("document.querySelector('.htc-waiting')")  # a locator looks only twice a second
    print(f"{'A cold page shows the text':42} {time.perf_counter() - start:.2f} s")
    page.locator(".highlight mark").first.wait_for()
    print(f"{'It shows the keywords':42} {time.perf_counter() - start:.2f} s")

    page.get_by_role("radio", name="Type a text").click()
    box = page.get_by_label("Your text")

    def type_text(number: int) -> None:
        box.fill(texts[number])
        box.press("Control+Enter")

    slider = page.get_by_role("slider").first
    chips, marks = page.locator(".legend button"), page.locator(".highlight mark")
    timed(page, "A new text of 200 words", "keydown", ".highlight .text", type_text)
    timed(
        page,
        "The gamma slider",
        "keydown",
        ".highlight .legend",
        lambda n: slider.press(("End", "Home")[n % 2]),
    )
    slider.press("Home")
    timed(
        page,
        "Choosing a label: its words",
        "click",
        ".highlight .text",
        lambda n: chips.nth(1 + n % 2).click(),
    )
    timed(page, "Pointing at a word", "mouseover", ".highlight .tip", lambda n: marks.nth(n % 2).hover())


def main(run: str) -> None:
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
            measure(page, f"http://127.0.0.1:{port}/?{urlencode({'run': found.name})}", texts)
    finally:
        server.kill()


if __name__ == "__main__":
    typer.run(main)
