"""Starting the dashboard, unless its sign-in is out of order."""

import sys
from collections.abc import Callable, Sequence
from functools import cache

from streamlit import config
from streamlit.web import cli

from htc_core.domain.addresses import http_url, is_loopback, reachable
from htc_core.domain.errors import UserError, printable
from htc_core.domain.resources import APP_FOLDER
from htc_core.ui.auth import policy

_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")


def exit_unless_sound() -> None:
    """For app.py, which Streamlit may start by itself."""
    try:
        policy.require_sound_sign_in()
    except UserError as error:
        print(printable(f"Error: {error.message}"), file=sys.stderr)
        sys.exit(2)


def run(host: str, other_names: Sequence[str], choose_port: Callable[[], int]) -> None:
    """For `htc app`. No port is opened before the sign-in has been checked."""

    @cache  # Streamlit reads its options again whenever config.toml changes
    def before_serving() -> None:
        policy.require_sign_in(host)
        config.set_option("server.port", choose_port())

    flags = [f"--server.address={host}", "--server.headless=true"]
    flags.append(f"--browser.serverAddress={reachable(host)}")
    if not is_loopback(host) and not other_names:
        flags.append("--server.allowedHosts=*")  # visitors may know it by any name; the sign-in guards it
    elif other_names or host not in _LOOPBACK_NAMES:
        flags += [f"--server.allowedHosts={name}" for name in (*_LOOPBACK_NAMES, host, *other_names)]
    # A proxy may put our address in the Host header. Its own name then comes only as the Origin, at any port.
    flags += [f"--server.corsAllowedOrigins={http_url(name, 80)}" for name in other_names]
    disconnect = config.on_config_parsed(before_serving)  # only then is it known where secrets.toml lies
    try:
        cli.main(["run", str(APP_FOLDER / "app.py"), *flags], prog_name="streamlit")
    finally:
        disconnect()
