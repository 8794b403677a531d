"""What to copy, to call the chosen run from another program."""

import json
import shlex
from urllib.parse import quote

import streamlit as st

from htc_core.domain.addresses import http_url
from htc_core.services.serving.serve import USUAL_PORT, served_name
from htc_core.services.train.command_line import command_text
from htc_core.ui.auth import policy
from htc_core.ui.shell.run_view import RunView

_QUESTION = json.dumps({"texts": ["Your text here"], "top": 3})


def draw(view: RunView) -> None:
    name, server = served_name(view.run.folder), http_url("127.0.0.1", USUAL_PORT)
    url = f"{server}/runs/{quote(name)}/predict"
    with st.expander("Call this model from another program", icon=":material/api:"):
        st.caption("Start the server in a terminal. It keeps the model loaded, and follows a retrained run.")
        run = name if policy.read_only() else str(view.run.folder)  # visitors need not know this machine
        st.code(command_text(["serve", run]), language="bash", wrap_lines=True)
        st.caption("Then call it with curl, or from Python.")
        st.code(
            f"curl {url} \\\n  -H 'Content-Type: application/json' \\\n  -d {shlex.quote(_QUESTION)}",
            language="bash",
        )
        st.code(
            f'import requests\n\nurl = "{url}"\nanswer = requests.post(url, json={_QUESTION})\n'
            'answer.raise_for_status()\nprint(answer.json()["results"][0]["paths"])',
            language="python",
        )
        st.caption(
            f"`{server}/docs` then lists every route, with those for Annif, Hugging Face and Label Studio."
        )
