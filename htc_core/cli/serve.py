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
        list[str],
        Argument(
            metavar="RUN...", help="The runs to serve, each by its name in the workspace or its folder."
        ),
    ],
    host: Annotated[
        str,
        Option(
            metavar="ADDRESS",
            help=f"Listen on this address. One that other computers can reach needs a token in {TOKEN}.",
        ),
    ] = "127.0.0.1",
    port: Annotated[
        int, Option(min=0, max=65535, metavar="N", help="Listen on this port, or with 0 on any free one.")
    ] = USUAL_PORT,
    allow_host: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="Accept callers who use this host name, such as a proxy's. Repeat the flag for each.",
        ),
    ] = None,
    queue: Annotated[
        int,
        Option(min=1, metavar="N", help="Let this many texts wait for each run. Further requests get a 503."),
    ] = QUEUE,
    language: Annotated[
        str, Option(metavar="CODE", help="Tell Annif's clients that the labels are in this language.")
    ] = "en",
    device: DeviceOption = "auto",
    dtype: Arithmetic = None,
) -> None:
    """Let other programs call a model over HTTP.

    It also answers the clients of Annif, Hugging Face and Label Studio. While it runs, its page /docs
    describes every route.

    htc serve tickets products --port 8000
    """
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
