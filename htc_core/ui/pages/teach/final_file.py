"""The final file: which model fills it in, how sure that must be, and who coded how much."""

from contextlib import suppress

import streamlit as st

from htc_core.collection.export import write_labels
from htc_core.collection.sheet import write_sheet
from htc_core.collection.state import CollectionState
from htc_core.domain.errors import UserError, count
from htc_core.domain.prediction import Prediction, Requirement
from htc_core.domain.progress import Tick
from htc_core.runs.run import Run
from htc_core.services.collections import final_file, next_texts
from htc_core.ui.auth import policy
from htc_core.ui.pages.teach.open_collection import OpenCollection
from htc_core.ui.shell import frame, messages
from htc_core.ui.shell.run_view import RunView, open_view
from htc_core.ui.shell.state import TeachState
from htc_core.ui.widgets import downloads, precision

_OWN = "-"  # no run can have this name
_FILLED = "filled"
_SOURCES = {
    "person": "By people",
    "index": "By the index",
    "model": "By the model",
    "needs_review": "Need review",
}


def draw(collection: OpenCollection) -> None:
    st.subheader("The final file", anchor=False)
    st.caption(
        "Every row in its order, with your own columns, its code and who gave it. A person's answer always "
        "wins, then the index's, then the model's."
    )
    view, required = _choose_model(collection), Requirement()
    if view:
        _, required = precision.choose(view, optional=True)
    else:
        st.caption("Its probabilities are not calibrated. To choose a precision, press Train above first.")
    if TeachState.read().group != _FILLED:
        st.button(
            "Fill in the rest",
            key="fill",
            type="primary",
            on_click=TeachState.change,
            kwargs={"group": _FILLED},
        )
        return
    state, answers = _run_answers(collection, view) if view else _own_answers(collection)
    filled = final_file.fill(state, answers, required, notices := frame.Notices())
    frame.warnings(notices.warnings)
    with st.container(horizontal=True):
        for source, texts in final_file.tally(state, filled).items():
            st.metric(_SOURCES[source], f"{texts:,}")
    store, texts_of = collection.store, (text.text for text in state.texts.values())
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        downloads.offer(
            f"{store.name}-final", lambda out: write_labels(store, out, filled), texts_of, len(state.texts)
        )
        if rest := next_texts.review_rows(state, answers, filled):
            downloads.button(
                f"A sheet of the {count(len(rest), 'text')} to review",
                f"{store.name}-review.xlsx",
                lambda out: write_sheet(store, rest, out),
                "download_review",
                help="For colleagues. A text that comes several times is in it once.",
            )


def _choose_model(collection: OpenCollection) -> RunView | None:
    """Any run that has labels of this tree. At first it is the collection's latest."""
    runs, facts, own = dict[str, Run](), collection.store.facts, []
    for run in policy.workspace().runs():
        with suppress(UserError):
            if run.has_results and any(path in collection.tree.ids for path in run.taxonomy):
                runs[run.name] = run
                if (run.manifest.data.collection or {}).get(
                    "id"
                ) == facts.id or run.manifest.id == facts.from_run:
                    own.append((run.manifest.created, run.name))
    if (chosen := TeachState.read().model) not in (_OWN, *runs):
        chosen = max(own)[1] if own else _OWN
    frame.controlled(
        st.selectbox,
        messages.TITLES["run"],
        "fill_model",
        chosen,
        lambda name: TeachState.change(model=name),
        options=[_OWN, *runs],
        format_func=lambda name: (
            "The collection's own model, as it is now" if name == _OWN else f"The run {name}"
        ),
        width=360,
    )
    return open_view(runs[chosen]) if chosen in runs else None


@st.cache_resource(max_entries=2, show_spinner=False)
def _known_answers(model: str) -> dict[str, Prediction]:
    """By text, so that a change to the collection does not run the model again."""
    return {}


class _Progress(frame.Notices):
    def __init__(self, tick: Tick) -> None:
        super().__init__()
        self._tick = tick

    def report(self, activity: str, share: float, seconds_left: float | None = None) -> None:
        self._tick(share)


def _run_answers(collection: OpenCollection, view: RunView) -> tuple[CollectionState, dict[str, Prediction]]:
    state, answers = collection.store.state(), _known_answers(view.card.id)
    if new := [text for text in final_file.unanswered(state) if text.text not in answers]:
        view.predictor()
        with frame.progress(f"Classifying {count(len(new), 'text')}…") as tick:
            answers |= final_file.run_answers(view.model, new, _Progress(tick))
    return state, answers


def _own_answers(collection: OpenCollection) -> tuple[CollectionState, dict[str, Prediction]]:
    with st.spinner("Fitting the model, and classifying the texts…"):
        fitted = collection.refitter.freshly_fitted()
        state, fit = fitted.state, fitted.fit
        if not fitted.is_whole:  # the refitter does not wait for every labelled text to be encoded
            fit = fit.with_examples(list(state.labelled_in("train", "dev").values()))
        answers = _known_answers(f"{collection.store.facts.key} {state.revision}")
        answers |= final_file.fit_answers(
            fit, (t for t in final_file.unanswered(state) if t.text not in answers)
        )
    return state, answers
