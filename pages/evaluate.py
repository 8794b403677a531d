"""How good the model is, where it fails, and which training labels are likely wrong."""

from htc_core.ui import first_run, picker
from htc_core.ui.evaluate import page

view = picker.current() or first_run.wait_for_model()
if view.ready:
    page.draw(view)
