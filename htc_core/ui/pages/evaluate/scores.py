"""The scores, beside the baseline's."""

import streamlit as st

from htc_core.evaluation import tables
from htc_core.evaluation.html_report import table_html
from htc_core.evaluation.report import describe_score
from htc_core.scoring.intervals import HEADLINE_SCORES
from htc_core.services.background import task_for
from htc_core.services.inspect.evaluate import EvaluateRequest
from htc_core.ui.shell.run_view import Scored
from htc_core.ui.widgets import tasks

_QUICK_BASELINE = 5_000_000  # training documents times labels, up to which it starts unasked


def draw(scored: Scored) -> None:
    view, result = scored.view, scored.result
    if result.too_few:
        st.info(result.too_few)
        return
    for column, key in zip(st.columns(3), HEADLINE_SCORES, strict=True):
        name, meaning = describe_score(key)
        value = result.scores[key].value
        lead = f"{value - result.baseline[key].value:+.3f} against the baseline" if result.baseline else None
        column.metric(name, f"{value:.3f}", lead, help=meaning, border=True)
    if result.baseline:
        st.markdown(tables.against_baseline(result))
    elif view.run.manifest.data.documents["train"]:
        quick = view.run.manifest.data.documents["train"] * len(view.taxonomy) <= _QUICK_BASELINE
        tasks.offer(task_for(view.run, EvaluateRequest()), "Train the baseline", unasked=quick)
    st.html(table_html(tables.score_rows(result)))
    st.caption(
        f"The scores are on {result.scope}. They are of exactly what the model outputs, and the intervals "
        "come from resampling the documents. The baseline is a linear SVM on words, word pairs and "
        "character n-grams, which learns from the model's training texts."
    )
