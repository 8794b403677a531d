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
from htc_core.domain.addresses import http_url, is_loopback, reachable
from htc_core.domain.resources import APP_FOLDER
from htc_core.ui.auth import policy

FIRST_PORT = 8501
_PORTS_TRIED = 100


def serve(
    port: Annotated[
        int | None, Option(min=1, max=65535, help="Default: the first free one from 8501.")
    ] = None,
    host: Annotated[
        str, Option(help="The address to listen on. Beyond loopback, it needs a sign-in.")
    ] = "127.0.0.1",
    no_browser: Annotated[bool, Option("--no-browser", help="Do not open a browser.")] = False,
    read_only: Annotated[
        bool, Option("--read-only", help="Show results, and let nobody train or delete.")
    ] = False,
) -> None:
    """Open the dashboard."""
    if not is_loopback(host):  # before any port is opened; each page asks again
        policy.require_sign_in(host)
    with listen(host, [port] if port else range(FIRST_PORT, FIRST_PORT + _PORTS_TRIED)) as free:
        port = int(free.getsockname()[1])
    shown, url = reachable(host), http_url(host, port)
    if read_only:
        os.environ[policy.READ_ONLY] = "1"
    flags = [f"--server.address={host}", f"--server.port={port}", f"--browser.serverAddress={shown}"]
    flags += ["--server.headless=true"]
    if not is_loopback(host):
        flags.append("--server.allowedHosts=*")  # visitors may know it by any name; the sign-in guards it
    if not no_browser:
        threading.Thread(target=_open_when_ready, args=(shown, port, url), daemon=True).start()
    say(f"HTC Lens is at {url}. Ctrl-C closes it; training goes on.")
    policy.run_streamlit(["run", str(APP_FOLDER / "app.py"), *flags])


def _open_when_ready(host: str, port: int, url: str) -> None:
    for _ in range(300):
        try:
            socket.create_connection((host, port), timeout=1).close()
        except OSError:
            time.sleep(0.1)
        else:
            webbrowser.open(url)
            return
