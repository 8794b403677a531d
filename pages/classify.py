"""Apply the model to a new file."""

from htc_core.ui.pages.classify import page, serving
from htc_core.ui.shell import first_run

view = first_run.model()
if view.ready:
    page.draw(view)
    serving.draw(view)
