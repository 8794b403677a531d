"""A job may end at any moment, also while its page is being drawn."""

import pytest

from htc_core.jobs.status import Status
from htc_core.runs.layout import ORDER
from htc_core.services import background
from htc_core.services.inspect.classify import ClassifyRequest
from htc_core.services.inspect.evaluate import EvaluateRequest
from htc_core.ui.widgets import tasks


@pytest.mark.parametrize(("page", "kind"), [("classify", ClassifyRequest), ("evaluate", EvaluateRequest)])
def test_results_show_when_the_job_ends_just_after_the_page_looked(
    page, kind, run, data_file, visit, monkeypatch
):
    task = background.task_for(run, kind(source=data_file))
    task.folder.mkdir(parents=True)
    task.write_record(task.folder / ORDER, task.order)
    task.write_status(Status())
    offer = tasks.offer

    def end_then_offer(*arguments, **named):
        if not task.finished:
            background.carry_out(task)
        offer(*arguments, **named)

    monkeypatch.setattr(tasks, "offer", end_then_offer)
    app = visit(page, task=task.key)
    buttons = [button.label for button in app.button]
    assert "Start again" not in buttons
    assert "Remove these results" in buttons
    assert app.get("download_button")
