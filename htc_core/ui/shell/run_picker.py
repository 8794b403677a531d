"""The model picker. The chosen run follows the visitor from page to page."""

import streamlit as st

from htc_core.domain.errors import UserError, count
from htc_core.runs.records import UNCALIBRATED
from htc_core.runs.run import Run
from htc_core.ui.auth import policy
from htc_core.ui.shell import frame
from htc_core.ui.shell.run_view import RunView, open_view
from htc_core.ui.shell.state import PageState
from htc_core.ui.widgets.text import literal


def is_sound(run: Run) -> bool:
    try:
        return bool(run.manifest and run.job.status())
    except UserError:
        return False


def choose(name: str | None) -> None:
    st.session_state["chosen_run"] = name
    PageState.change(run=name)


def trained_runs() -> dict[str, Run]:
    return {run.name: run for run in policy.workspace().runs() if run.has_results and is_sound(run)}


def wanted() -> str:
    return PageState.read().run or st.session_state.get("chosen_run") or ""


def draw(teaching: bool) -> None:
    """A run that is wanted stays wanted, even once it is gone: no other takes its place."""
    runs = trained_runs()
    name = wanted() or next(iter(runs), "")
    st.session_state.update(chosen_run=name, current_run=(run := runs.get(name)))
    PageState.settle(run=name)
    if not runs:
        st.sidebar.selectbox("Model", [], placeholder="None is trained yet", disabled=True, key="no_model")
        return
    frame.controlled(
        st.sidebar.selectbox,
        "Model",
        "model",
        name if run else None,
        choose,
        options=list(runs),
        index=0 if run else None,
        placeholder="Choose a model",
    )
    if teaching:
        st.sidebar.caption(
            "This model is for the other pages. A collection has a model and a score of its own."
        )
    elif run:
        _summary(run)


def say_gone(name: str) -> None:
    st.warning(
        literal(f"There is no run named {name!r} now. It may have been deleted or renamed."),
        icon=":material/warning:",
    )


def _summary(run: Run) -> None:
    status, data, settings = run.job.status(), run.manifest.data, run.manifest.settings
    with st.sidebar:
        if score := run.score():
            micro, macro = st.columns(2)
            where = f"Measured {data.scored_on}, with {count(data.scored_documents, 'document')}."
            micro.metric("Micro-F1", f"{score.micro_f1:.3f}", help=f"Each decision counts alike. {where}")
            macro.metric("Macro-F1", f"{score.macro_f1:.3f}", help=f"Each label counts alike. {where}")
            if (exact := score.exact_path_accuracy) is not None:
                meaning = f"The share of texts with all their paths right, and no others. {where}"
                st.metric("Exactly right", f"{exact:.1%}", help=meaning)
        facts = [f"{settings.preset} preset", settings.encoder.replace("\\", "/").rpartition("/")[2]]
        facts.append(count(data.documents["train"], "training document"))
        if data.no_score:
            few = f" from only {count(data.scored_documents, 'held-out text')}" if data.scored else ""
            facts.append(f"no score{few}")
        elif data.held_out == "dev":
            facts.append("scored on dev, which it was tuned on")
        elif data.held_out == "train":
            facts.append("scored by cross-validation")
        if UNCALIBRATED in run.caveats():
            facts.append("probabilities are uncalibrated")
        if status.state != "finished":
            facts.append("not fully trained")
        st.caption(literal(" · ".join(facts)))


def current() -> RunView | None:
    """None where a model has yet to be trained. Stops the page where the wanted run is gone."""
    if run := st.session_state["current_run"]:
        view = open_view(run)
        with st.sidebar:
            frame.warnings(view.notices.warnings)
            if verdicts := view.taxonomy.verdicts:
                with st.expander(f"Obeys {count(len(verdicts), 'keyword verdict')}"):
                    sentences = (verdict.sentence(view.taxonomy.names.short) for verdict in verdicts)
                    st.caption("\n".join(f"- {literal(sentence)}" for sentence in sentences))
        return view
    if name := wanted():
        _require(name)
    return None


def _require(name: str) -> None:
    run = next((run for run in policy.workspace().runs() if run.name == name), None)
    if run is None:
        say_gone(name)
    with frame.plain_errors():
        if run and run.manifest and run.job.status():
            return
    label = "Open the newest model" if trained_runs() else "Go on without it"
    st.button(label, key="forget_run", on_click=choose, args=(None,))
    st.stop()
