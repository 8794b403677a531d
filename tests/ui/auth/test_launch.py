"""Real servers, in which Streamlit's look-ups of this machine's address are replaced first."""

import socket
import subprocess
import sys

import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from htc_core.domain.resources import APP_FOLDER
from tests.support import wait_until

START = """
import runpy, sys
from streamlit import net_util
net_util.get_external_ip = net_util.get_internal_ip = lambda: print("looked up", flush=True)
runpy.run_module(sys.argv.pop(1), run_name="__main__")
"""


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@pytest.fixture
def start(tmp_path):
    processes = []

    def go(*arguments):
        output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        processes.append(subprocess.Popen([sys.executable, "-c", START, *arguments], cwd=tmp_path, **output))
        return processes[-1]

    yield go
    for process in processes:
        process.kill()
        process.wait()


@pytest.mark.parametrize("command", ["htc", "streamlit"])
def test_neither_command_starts_with_broken_secrets(start, port, tmp_path, command):
    (tmp_path / ".streamlit").mkdir()
    (tmp_path / ".streamlit" / "secrets.toml").write_text("[auth")
    if command == "htc":
        process = start("htc_core", "app", "--no-browser", f"--port={port}")
    else:
        flags = ["--server.address=127.0.0.1", f"--server.port={port}", "--server.headless=true"]
        process = start("streamlit", "run", APP_FOLDER / "app.py", *flags)
    said = process.communicate(timeout=120)[0]
    assert process.returncode == 2 and "Error: secrets.toml cannot be read" in said
    assert "Traceback" not in said and "looked up" not in said


def test_a_proxys_name_is_allowed_and_no_other_is_looked_up(start, port):
    def listening():
        with socket.socket() as client:
            return client.connect_ex(("127.0.0.1", port)) == 0

    def opens(host, origin):
        with socket.create_connection(("127.0.0.1", port)) as connection:
            try:
                with connect(f"ws://{host}/_stcore/stream", sock=connection, origin=origin, open_timeout=120):
                    return True
            except InvalidStatus:
                return False

    process = start("htc_core", "app", "--no-browser", f"--port={port}", "--allow-host=https://Lens.test/")
    wait_until(listening)
    here = f"127.0.0.1:{port}"
    assert opens(here, f"http://{here}") and opens("lens.test", "https://lens.test")
    assert opens(here, "https://lens.test:8443")  # from a proxy that does not pass the Host header on
    assert not opens(here, "https://other.test") and not opens("other.test", "http://other.test")
    process.kill()
    said = process.communicate()[0]
    assert "There is no sign-in" in said and "looked up" not in said and "config option" not in said
