"""How quickly the Teach page answers, and how long a refit takes.

python benchmarks/teaching.py page TAXONOMY TEXTS   uploads both to a cold server, and labels in Chromium
python benchmarks/teaching.py pile TAXONOMY OUT     makes up a large file of texts for the tree
python benchmarks/teaching.py refit NAME            times a collection of the workspace, once it is encoded
"""

import json
import os
import random
import resource
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import typer
from peaks import peak_megabytes
from playwright.sync_api import Page, sync_playwright

from htc_core.collection.store import Store
from htc_core.domain.read_options import ReadOptions
from htc_core.files.read import read_tree
from htc_core.runs.workspace import Workspace
from htc_core.services.collections.editor import Editor
from htc_core.services.collections.refitter import Refitter
from htc_core.storage import atomic
from htc_core.teaching.queues import Queue

app = typer.Typer(add_completion=False)
_WORDS, _REFITS = 10, 3
_CARD = "document.querySelector('[data-part=card]')"
# From the key's own time, so that a busy page counts, to the frame after the one that draws the next text.
_WATCH = f"""() => {{
  window.answered = new Promise((resolve) => addEventListener("keydown", ({{ timeStamp }}) => {{
    const before = {_CARD}.dataset.id;
    const look = () => [before, ""].includes({_CARD}.dataset.id)
      ? requestAnimationFrame(look) : requestAnimationFrame(() => resolve(performance.now() - timeStamp));
    requestAnimationFrame(look);
  }}, {{ once: true, capture: true }}));
}}"""


def label(page: Page, url: str, taxonomy: Path, texts: Path, keys: int, pause: float) -> None:
    page.goto(f"{url}/teach")
    page.locator("input[type=file]").first.wait_for(state="attached")
    start = time.perf_counter()
    page.locator("input[type=file]").first.set_input_files(taxonomy)
    page.get_by_text(" labels ·").wait_for()
    page.locator("input[type=file]").last.set_input_files(texts)
    page.get_by_text(" labelled ·").wait_for()
    page.get_by_role("button", name="Start labelling").click()
    page.wait_for_function("document.querySelector('[role=option]')")
    print(f"From the first upload to the first suggestion: {time.perf_counter() - start:.1f} s")
    print(f"Texts encoded by then: {page.locator('[data-part=bar]').evaluate('bar => bar.value'):.0%}")
    waits = []
    for _ in range(keys):
        page.evaluate(_WATCH)
        page.keyboard.press("1" if page.get_by_role("option").count() else "ArrowRight")
        waits.append(page.evaluate("window.answered"))
        page.wait_for_timeout(1000 * pause)
    print(f"The next text, over {keys} keys: median {median(waits):.0f} ms, slowest {max(waits):.0f} ms")
    page.get_by_text("All saved").wait_for()


@app.command()
def page(taxonomy: Path, texts: Path, keys: int = 150, pause: float = 0.5, port: int = 8600) -> None:
    command = [sys.executable, "-m", "htc_core", "app", "--no-browser", "--host=127.0.0.1", f"--port={port}"]
    with tempfile.TemporaryDirectory() as home, sync_playwright() as playwright:
        server = subprocess.Popen(command, stdout=subprocess.DEVNULL, env=os.environ | {"HTC_HOME": home})
        try:
            tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            tab.set_default_timeout(600_000)
            while server.poll() is None and socket.socket().connect_ex(("127.0.0.1", port)):
                time.sleep(0.1)
            label(tab, f"http://127.0.0.1:{port}", taxonomy, texts, keys, pause)
        finally:
            server.kill()
            server.wait()
        print(f"The server's peak: {peak_megabytes(resource.RUSAGE_CHILDREN):.0f} MB")


@app.command()
def pile(taxonomy: Path, out: Path, texts: int = 100_000, labelled: int = 1000) -> None:
    """Each text is a label's name among other words of the tree."""
    paths, chance = read_tree(taxonomy, ReadOptions()).taxonomy.paths, random.Random(0)
    words = [word for path in paths for word in path[-1].split()]

    def row(number: int) -> dict[str, object]:
        path = chance.choice(paths)
        text = " ".join([*path[-1].split(), *chance.sample(words, _WORDS)][:_WORDS])
        return {"text": text, "labels": [path] * (number < labelled)}

    atomic.write_lines(out, map(row, range(texts)))


def _is_busy() -> bool:
    before = time.process_time()
    time.sleep(2)
    return time.process_time() - before > 0.2


@app.command()
def refit(name: str) -> None:
    """From an answer to the next deck of texts. Each answer is taken back."""
    store = Store.find(name, workspace := Workspace())
    refitter, editor = Refitter(store, workspace), Editor(store, workspace, "benchmark")

    def dealt() -> int:
        while not (
            (deck := refitter.deck(Queue()))
            and deck.state.revision == store.revision()
            and refitter.encoded == 1
        ):
            if refitter.failure:
                sys.exit(refitter.failure)
            time.sleep(0.1)
        return deck.cards[0].text.id

    number = dealt()
    for _ in range(_REFITS):
        while _is_busy():  # with the score, or with the fit that follows the last encoded text
            refitter.deck(Queue())
        start, cpu = time.perf_counter(), time.process_time()
        editor.label([{"id": number, "labels": [store.tree().taxonomy.paths[-1]]}])
        number = dealt()
        print(f"A refit: {time.perf_counter() - start:.1f} s, {time.process_time() - cpu:.1f} s of CPU time")
    refitter.stop()
    for _ in range(_REFITS):
        editor.undo()
    print(json.dumps(store.counts()), f"Peak: {peak_megabytes():.0f} MB")


if __name__ == "__main__":
    app()
