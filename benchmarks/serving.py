"""`htc serve` against a plain FastAPI wrapper round a transformers pipeline: python benchmarks/serving.py RUN

Both are processes on 127.0.0.1 with the run's encoder, and get one text in each request. They take turns, so
that a busy moment hurts neither alone. `--measure memory` sends ours 50,000 requests instead.
"""

import asyncio
import itertools
import json
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import quote

import numpy as np
import psutil
import typer

from htc_core.files.read import spool_texts
from htc_core.runs.layout import ENCODER
from htc_core.runs.run import Run
from htc_core.runs.workspace import Workspace
from htc_core.services.serving.serve import served_name
from htc_core.services.worker import set_up_process

HOST = "127.0.0.1"
CALLERS = 32
TURN_REQUESTS = {1: 15, CALLERS: 8 * CALLERS}
MEMORY_STEPS = 10

WRAPPER = """
import sys, fastapi, pydantic, transformers, uvicorn

encoder, labels, length, device, port = sys.argv[1:]
transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()
model = transformers.AutoModelForSequenceClassification.from_pretrained(encoder, num_labels=int(labels))
pipeline = transformers.pipeline("text-classification", model, tokenizer=encoder, device=device)
app = fastapi.FastAPI()

class Question(pydantic.BaseModel):
    texts: list[str]

@app.post("/predict")
def predict(question: Question):
    return {"results": pipeline(question.texts, truncation=True, max_length=int(length))}

uvicorn.run(app, host="127.0.0.1", port=int(port), log_level="warning")
"""


@dataclass
class Contender:
    port: int
    path: str
    process: psutil.Process

    def cpu_seconds(self) -> float:
        return sum(self.process.cpu_times()[:2])


@dataclass
class Timings:
    latencies: list[float] = field(default_factory=list)
    seconds: float = 0.0
    cpu_seconds: float = 0.0


@contextmanager
def started(arguments: list[object], path: str) -> Iterator[Contender]:
    """The port becomes the last argument."""
    with socket.create_server((HOST, 0)) as free:
        port = free.getsockname()[1]
    with subprocess.Popen([sys.executable, *map(str, arguments), str(port)]) as process:
        try:
            yield Contender(port, path, psutil.Process(process.pid))
        finally:
            process.terminate()


async def _call(server: Contender, texts: Iterator[str], latencies: list[float]) -> None:
    """Bare HTTP on one connection, since a client library would take CPU from the server."""
    reader, writer = await asyncio.open_connection(HOST, server.port)
    head = (
        f"POST {server.path} HTTP/1.1\r\nHost: {HOST}\r\nContent-Type: application/json\r\nContent-Length: "
    )
    for text in texts:
        body, start = json.dumps({"texts": [text]}), time.perf_counter()
        writer.write(f"{head}{len(body)}\r\n\r\n{body}".encode())
        headers = (await reader.readuntil(b"\r\n\r\n")).lower()
        answer = await reader.readexactly(int(headers.split(b"content-length:")[1].split()[0]))
        latencies.append(time.perf_counter() - start)
        if headers.split()[1] != b"200":
            raise RuntimeError(answer)
    writer.close()


def load(server: Contender, texts: list[str], callers: int, timings: Timings) -> None:
    async def call_together() -> None:
        unsent = iter(texts)
        await asyncio.gather(*(_call(server, unsent, timings.latencies) for _ in range(callers)))

    start, cpu = time.perf_counter(), server.cpu_seconds()
    asyncio.run(call_together())
    timings.seconds += time.perf_counter() - start
    timings.cpu_seconds += server.cpu_seconds() - cpu


def warm_up(server: Contender, texts: list[str]) -> None:
    while server.process.status() != psutil.STATUS_ZOMBIE:
        try:
            return load(server, texts, 1, Timings())
        except ConnectionRefusedError:
            time.sleep(0.2)
    raise RuntimeError("The server did not start.")


def speed(ours: Contender, run: Run, texts: Iterator[str], device: str, rounds: int) -> None:
    shape = [run.model_folder / ENCODER, len(run.taxonomy), run.settings.max_length, device]
    with started(["-c", WRAPPER, *shape], "/predict") as wrapper:
        servers = {"htc serve": ours, "pipeline": wrapper}
        for server in servers.values():
            warm_up(server, list(itertools.islice(texts, 20)))
        for callers, size in TURN_REQUESTS.items():
            timings, before = {name: Timings() for name in servers}, psutil.cpu_times()
            for _ in range(rounds * (5 if callers == 1 else 1)):
                turn = list(itertools.islice(texts, size))
                for name, server in servers.items():
                    load(server, turn, callers, timings[name])
            after = psutil.cpu_times()
            report(
                callers,
                timings,
                after.user + after.nice + after.system - before.user - before.nice - before.system,
            )


def report(callers: int, timings: dict[str, Timings], busy_seconds: float) -> None:
    print(f"{callers:2} at once   p50 ms   p99 ms  requests/s  CPU ms each")
    rows = []
    for name, timed in timings.items():
        size = len(timed.latencies)
        p50, p99 = np.percentile(timed.latencies, [50, 99]) * 1000
        rows.append(np.array([p50, p99, size / timed.seconds, 1000 * timed.cpu_seconds / size]))
        print(f"{name:10} {rows[-1][0]:8.1f} {rows[-1][1]:8.1f} {rows[-1][2]:11.1f} {rows[-1][3]:12.1f}")
    ratios = rows[0] / rows[1]
    print(f"{'ratio':10} {ratios[0]:8.2f} {ratios[1]:8.2f} {ratios[2]:11.2f} {ratios[3]:12.2f}")
    others = (busy_seconds - sum(t.cpu_seconds for t in timings.values())) / sum(
        t.seconds for t in timings.values()
    )
    print(f"The callers and other programs kept {max(others, 0):.1f} of {psutil.cpu_count()} cores busy.\n")


def memory(ours: Contender, texts: Iterator[str], requests: int) -> None:
    """No two texts are the same, so that any cache would show."""
    numbered = (f"{text} {number}" for number, text in enumerate(texts))
    warm_up(ours, [next(numbered)])
    for step in range(1, MEMORY_STEPS + 1):
        load(ours, list(itertools.islice(numbered, requests // MEMORY_STEPS)), CALLERS, Timings())
        print(f"{step * requests // MEMORY_STEPS:8,} requests {ours.process.memory_info().rss / 1e6:7.1f} MB")


def main(
    run: str,
    texts: Annotated[Path | None, typer.Argument(help="Default: the run's held-out split.")] = None,
    measure: Literal["speed", "memory"] = "speed",
    device: str = "cpu",
    dtype: Annotated[str, typer.Option(help="Ours. The pipeline computes in fp32.")] = "fp32",
    rounds: int = 3,
    requests: int = 50_000,
) -> None:
    set_up_process()  # both servers inherit it
    found = Workspace().find(run)
    held_out = (document.text for document in found.documents(found.manifest.data.held_out))
    endless = itertools.cycle(spool_texts(texts)[1] if texts else held_out)
    flags = [f"--device={device}", f"--dtype={dtype}", f"--host={HOST}", "--port"]
    command = ["-m", "htc_core", "serve", found.folder, *flags]
    with started(command, f"/runs/{quote(served_name(found.folder))}/predict") as ours:
        if measure == "speed":
            speed(ours, found, endless, device, rounds)
        else:
            memory(ours, endless, requests)


if __name__ == "__main__":
    typer.run(main)
