"""Apply the model to a new file."""

from htc_core.ui.pages.classify import page, serving
from htc_core.ui.shell import first_run, run_picker

view = run_picker.current() or first_run.wait_for_model()
if view.ready:
    page.draw(view)
    serving.draw(view)
