"""What a visitor has entered in a form. It is a file named in the URL, so the entries outlast a reload."""

import json
import os
import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import streamlit as st
from rich.filesize import decimal

from htc_core.domain.options import Declaration
from htc_core.files import limits
from htc_core.runs.leftovers import clear_leftovers
from htc_core.runs.workspace import Workspace
from htc_core.services import uploads
from htc_core.storage import atomic
from htc_core.ui.auth import policy
from htc_core.ui.shell import frame
from htc_core.ui.shell.state import FormState
from htc_core.ui.uploads import file_kinds


def _keep(file: Path) -> None:
    """Drafts and uploads are cleared some days after their last use."""
    with suppress(OSError):
        os.utime(file)


def clear_stale() -> None:
    if not (workspace := policy.workspace()).read_only:
        _clear_once(workspace.home)


@st.cache_resource(show_spinner=False)
def _clear_once(home: Path) -> None:
    clear_leftovers(Workspace(home))


class Draft:
    """Holds only what the visitor changed, so that all else follows the preset and the file."""

    def __init__(self, workspace: Workspace, form: str, part: str = "") -> None:
        """Each `part` of a page has entries of its own, under the one name in the URL."""
        name = FormState.read().draft
        if name in ("", "new"):
            name = st.session_state.get(f"{form}_draft") or uuid.uuid4().hex[:12]
        st.session_state[f"{form}_draft"] = name
        FormState.settle(draft=name)
        self.workspace = workspace
        self._file = workspace.own_folder("drafts") / f"{name}{part}.json"
        self._values: dict[str, Any] = self._read()
        _keep(self._file)

    def _read(self) -> dict[str, Any]:
        return json.loads(self._file.read_bytes()) if self._file.exists() else {}

    def get(self, name: str, default: Any = None) -> Any:
        return self._values.get(name, default)

    def set(self, **values: Any) -> None:
        """None removes a value."""
        self.workspace.require_writable()
        self._values = {name: value for name, value in (self._read() | values).items() if value is not None}
        atomic.write_text(self._file, json.dumps(self._values))

    def setter(self, **values: Any) -> Callable[[], None]:
        return frame.callback(lambda: self.set(**values))

    def field(
        self,
        widget: Callable[..., Any],
        label: str,
        name: str,
        default: Any,
        resets: tuple[str, ...] = (),
        **options: Any,
    ) -> Any:
        """A widget for one value. Changing it forgets the values that it `resets`."""
        value = self.get(name, default)
        if (choices := options.get("options")) is not None:
            wanted = value if isinstance(value, list) else [value]
            value = value if all(item in choices for item in wanted) else default
        return frame.controlled(
            widget,
            label,
            f"form_{name}",
            value,
            lambda new: self.set(**dict.fromkeys(resets), **{name: new}),
            **options,
        )

    def option(
        self,
        widget: Callable[..., Any],
        declared: Declaration,
        default: Any,
        resets: tuple[str, ...] = (),
        **options: Any,
    ) -> Any:
        """The field for a setting or a reading option, with the title, help and choices that it declares."""
        about = declared.about
        if about.choices:
            options |= {"options": list(about.choices), "format_func": about.choices.get}
        return self.field(widget, about.title, declared.name, default, resets, help=about.help, **options)

    def upload(self, label: str, name: str, kind: file_kinds.FileKind) -> Path | None:
        """A file, stored in the workspace as soon as it arrives."""
        stored = Path(self.get(name)) if self.get(name) else None
        if stored and stored.exists():
            _keep(stored)
            st.caption(label)
            with st.container(horizontal=True, vertical_alignment="center", border=True):
                st.text(f"{stored.name} ({decimal(stored.stat().st_size)})", width="stretch")
                st.button("Remove", key=f"remove_{name}", on_click=self.setter(**{name: None}))
            return stored

        def store(file_name: str, content: bytes | memoryview) -> None:
            self.set(**{name: str(uploads.store_upload(file_name, content, self.workspace))})
            FormState.change()  # tells Streamlit of the draft's name

        def arrived() -> None:
            if file := st.session_state[f"upload_{name}"]:
                store(file.name, file.getbuffer())

        most, example = limits.TAXONOMY_BYTES if name == "taxonomy" else limits.FILE_BYTES, kind.example
        with st.container(gap="xsmall"):
            st.file_uploader(
                label,
                key=f"upload_{name}",
                on_change=frame.callback(arrived),
                max_upload_size=most // limits.MEGABYTE,
            )
            use = frame.callback(lambda: store(example.name, example.read_bytes())) if example else None
            file_kinds.describe(kind, name, use)
        return None
