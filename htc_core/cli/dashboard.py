"""The command that serves the dashboard."""

import os
import socket
import threading
import time
import webbrowser
from typing import Annotated

from typer import Option

from htc_core.cli.ports import listen
from htc_core.cli.terminal import say
from htc_core.domain.addresses import allowed_names, http_url, reachable

FIRST_PORT = 8501
_PORTS_TRIED = 100


def serve(
    port: Annotated[
        int | None,
        Option(
            min=1,
            max=65535,
            metavar="N",
            help=f"Listen on this port. The default is the first free one from {FIRST_PORT}.",
        ),
    ] = None,
    host: Annotated[
        str,
        Option(
            metavar="ADDRESS",
            help="Listen on this address. One that other computers can reach needs a sign-in, "
            "such as a password in HTC_PASSWORD.",
        ),
    ] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="Accept visitors who use this host name, such as a proxy's. Repeat the flag for each.",
        ),
    ] = None,
    no_browser: Annotated[bool, Option("--no-browser", help="Do not open a browser.")] = False,
    read_only: Annotated[
        bool, Option("--read-only", help="Let visitors see results, but not upload, train, label or delete.")
    ] = False,
) -> None:
    """Open the dashboard in your browser.

    Ctrl-C closes it. A training that you started there goes on.

    htc app
    htc app --port 8600 --read-only
    """
    from htc_core.ui.auth import launch, policy  # no other command waits for Streamlit's import

    def announce() -> int:
        with listen(host, [port] if port else range(FIRST_PORT, FIRST_PORT + _PORTS_TRIED)) as probe:
            free = int(probe.getsockname()[1])
        url = http_url(host, free)
        if not no_browser:
            threading.Thread(target=_open_when_ready, args=(reachable(host), free, url), daemon=True).start()
        if allow_host and not policy.has_sign_in():
            say("Warning: There is no sign-in, so the proxy alone decides who gets in.")
        say(f"HTC Lens is at {url}. Ctrl-C closes it; training goes on.")
        return free

    if read_only:
        os.environ[policy.READ_ONLY] = "1"
    launch.run(host, allowed_names(allow_host or ()), announce)


def _open_when_ready(host: str, port: int, url: str) -> None:
    for _ in range(300):
        try:
            socket.create_connection((host, port), timeout=1).close()
        except OSError:
            time.sleep(0.1)
        else:
            webbrowser.open(url)
            return
