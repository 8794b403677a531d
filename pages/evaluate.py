"""How good the model is, where it fails, and which training labels are likely wrong."""

from htc_core.ui.pages.evaluate import page
from htc_core.ui.shell import first_run, run_picker

view = run_picker.current() or first_run.wait_for_model()
if view.ready:
    page.draw(view)
