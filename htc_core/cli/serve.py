"""The command that serves runs over HTTP."""

import os
import signal
from contextlib import suppress
from typing import Annotated
from urllib.parse import quote

from typer import Argument, Option

from htc_core.cli.flags import Arithmetic, DeviceOption
from htc_core.cli.ports import listen
from htc_core.cli.terminal import Terminal, say
from htc_core.domain.addresses import http_url
from htc_core.server.access import TOKEN, Access
from htc_core.services.serving.serve import QUEUE, USUAL_PORT, ServedRuns, ServeRequest


def serve(
    runs: Annotated[
        list[str], Argument(metavar="RUN...", help="Each a run's folder, or its name in the workspace.")
    ],
    host: Annotated[
        str, Option(help=f"The address to listen on. Beyond loopback, it needs a token in {TOKEN}.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free one.")] = USUAL_PORT,
    allow_host: Annotated[
        list[str] | None, Option(help="Another name that callers may use, such as a proxy's. Repeatable.")
    ] = None,
    queue: Annotated[int, Option(min=1, help="Texts that may wait for each run. More get a 503.")] = QUEUE,
    language: Annotated[str, Option(help="The labels' language, which Annif's clients ask for.")] = "en",
    device: DeviceOption = "auto",
    dtype: Arithmetic = None,
) -> None:
    """Answer over HTTP, also to the clients of Annif, Hugging Face and Label Studio."""
    access, terminal = Access(host, os.environ.get(TOKEN, ""), allow_host or ()), Terminal(bar=False)
    with listen(host, [port]) as listening:
        served = ServedRuns(ServeRequest(runs=tuple(runs), device=device, dtype=dtype, queue=queue), terminal)
        from htc_core.server.app import Server, make_app

        server = Server(make_app(served, access, language, terminal))
        # Once it has shut down, uvicorn raises the signal again, and the exit status would be a failure's.
        signal.signal(signal.SIGTERM, server.handle_exit)
        url = http_url(host, listening.getsockname()[1])
        for run, model in served.ready().items():
            say(f"Serving {run.version(model)} at {url}/runs/{quote(run.name)}/predict")
        say(f"Every route is at {url}/docs. Ctrl-C stops the server.")
        with suppress(KeyboardInterrupt):
            server.run_on(listening)
