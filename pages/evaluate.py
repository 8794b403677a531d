"""How good the model is, where it fails, and which training labels are likely wrong."""

from htc_core.ui.pages.evaluate import page
from htc_core.ui.shell import first_run

view = first_run.model()
if view.ready:
    page.draw(view)
