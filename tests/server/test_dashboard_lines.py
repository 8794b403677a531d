import json
import shlex

import requests
from streamlit.testing.v1 import AppTest

from htc_core.services.serving.serve import USUAL_PORT


def page(folder):
    from htc_core.runs.run import Run
    from htc_core.ui.pages.classify import serving
    from htc_core.ui.shell.run_view import RunView

    serving.draw(RunView(Run(folder)))


def test_the_lines_to_copy_work_whatever_the_runs_name(run, start, capsys):
    folder = run.folder.rename(run.folder.with_name("it's $HOME #2"))
    command, curl, python = (
        code.value for code in AppTest.from_function(page, args=[folder]).run(timeout=60).code
    )
    assert shlex.split(command) == ["htc", "serve", str(folder)]
    usual, server = f"http://127.0.0.1:{USUAL_PORT}/", start(folder)
    assert usual in curl and usual in python
    _, url, _, header, _, body = shlex.split(curl.replace("\\\n", "").replace(usual, f"{server.url}/"))
    answer = requests.post(url, body, headers=dict([header.split(": ")]))
    assert answer.json()["results"][0]["text"] == json.loads(body)["texts"][0]
    exec(python.replace(usual, f"{server.url}/"), {})
    assert capsys.readouterr().out == f"{answer.json()['results'][0]['paths']}\n"
