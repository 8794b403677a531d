"""From an upload to a started job."""

from pathlib import Path

import streamlit as st

from htc_core.domain.settings import MULTILINGUAL_ENCODER, Settings
from htc_core.jobs.status import duration
from htc_core.services.train import demo, training
from htc_core.services.train.command_line import command_text, train_arguments
from htc_core.services.train.estimate import training_seconds
from htc_core.services.train.inputs import TrainingInputs
from htc_core.services.train.planning import TrainingPlan, TrainRequest, final_settings, plan
from htc_core.ui.auth import policy
from htc_core.ui.pages.train import devices, file_choice, model_choice, preview
from htc_core.ui.shell import frame, ways_in
from htc_core.ui.shell.state import TrainState
from htc_core.ui.uploads import doubts, read_form, taxonomy_form
from htc_core.ui.uploads.draft import Draft

_CHECKED = {  # what bears on the checks and the splits
    *("preset", "encoder", "max_length", "seed", "paths", "dev_share", "test_share", "seen_labels_only"),
    *("epochs", "flat", "name_encoding", "generator", "positives", "message_only"),
}


@st.cache_resource(max_entries=2, show_spinner="Reading the data…", hash_funcs={TrainRequest: repr})
def _read(files: TrainRequest, parent_id: str | None) -> TrainingInputs:
    return files.read()


@st.cache_resource(
    max_entries=2, show_spinner="Checking the data…", hash_funcs={TrainRequest: repr, Settings: repr}
)
def _plan(files: TrainRequest, parent_id: str | None, settings: Settings) -> TrainingPlan:
    return plan(_read(files, parent_id), settings, files.parent())


def draw() -> None:
    draft = Draft(policy.workspace(), "train")
    if ways_in.is_new():
        ways_in.row(ways_in.LABELLED if TrainState.read().have else None)
    files, inputs, parent = file_choice.draw(draft), None, model_choice.parent(draft)
    if files is None and TrainState.read().have:
        return
    parent_id = parent.manifest.id if parent else None
    if files:
        files = files.model_copy(update={"from_run": parent.folder if parent else None})
        with frame.plain_errors():
            inputs = _read(files, parent_id)
        if isinstance(files.data, Path):
            read_form.draw(draft, files.data, inputs.data.options if inputs else None)
        if isinstance(files.taxonomy, Path):
            taxonomy_form.draw(draft, files.taxonomy)
        doubts.ask(draft, inputs.data.doubts if inputs else [])
    preview_slot = st.container()

    st.subheader("2. Model", anchor=False)
    settings, processes = model_choice.draw(draft, bool(files and files.demo), parent)
    if files is None or inputs is None:
        return
    request, planned = files.model_copy(update={"settings": settings}), None
    checked = Settings(**final_settings(request).model_dump(include=_CHECKED))
    with preview_slot, frame.plain_errors():
        planned = _plan(files, parent_id, checked)
        preview.draw(planned._replace(warnings=doubts.unasked(planned.warnings, inputs.data.doubts)))
        if planned.check.unreadable and settings.encoder != MULTILINGUAL_ENCODER and not parent:
            st.button(
                "Use the multilingual encoder",
                type="primary",
                key="multilingual",
                on_click=draft.setter(encoder=MULTILINGUAL_ENCODER),
            )
    if planned:
        _start(draft, request, inputs, processes, _estimate(settings, planned, processes))


def _estimate(settings: Settings, planned: TrainingPlan, processes: int) -> str:
    machine = devices.found(policy.workspace())
    if not (machine and machine.devices):
        return "The time can be estimated once the devices have been measured."
    seconds = training_seconds(planned, settings, machine.device(settings.device), processes)
    if seconds is None:
        return "No estimate of the time, as the encoder could not be looked up."
    return f"Estimated training time: roughly **{duration(seconds)}**, after the encoder's download."


def _start(
    draft: Draft, request: TrainRequest, inputs: TrainingInputs, processes: int, estimate: str
) -> None:
    workspace = draft.workspace
    st.subheader("3. Start", anchor=False)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = draft.field(
            st.text_input, "Run name", "name", workspace.free_name(inputs.data.stem), width=320
        )
        # The name that the browser showed: by a double click's second half, the free name has moved on.
        clicked = frame.bound_button(
            "Start training",
            "start",
            lambda: st.session_state["form_name"],
            type="primary",
            icon=":material/play_arrow:",
        )
    if clicked is not None:
        with st.spinner("Starting…"):
            if not request.demo:
                demo.pause_demo(workspace)
            run = training.start(request, clicked.strip(), workspace, processes, inputs)
        draft.set(name=None)
        TrainState.change(job=run.name)
        st.rerun()
    st.markdown(estimate)
    arguments = train_arguments(request, workspace.run_folder(name.strip()))
    st.caption("Training goes on if you close this tab. The same from a terminal:")
    st.code(command_text(arguments, processes), language="bash", wrap_lines=True)
