"""Start a run, watch it, and look after earlier ones."""

from htc_core.ui.pages.train import form, runs, sections

if sections.choose() == sections.NEW_RUN:
    form.draw()
else:
    runs.draw()
