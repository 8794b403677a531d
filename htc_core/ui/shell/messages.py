"""Messages on a page, where an option goes by the title of its control."""

from htc_core.domain.messages import Action, Argument, Reference, rendered
from htc_core.domain.options import About, declarations
from htc_core.domain.read_options import ReadOptions, word_for_separator
from htc_core.domain.settings import Settings
from htc_core.ui.widgets.text import literal

# The controls that stand for neither a setting nor a reading option.
TITLES: dict[Argument | Action, str] = {
    "taxonomy": "Taxonomy file",
    "dev": "Dev split",
    "test": "Test split",
    "pool": "Pool",
    "index": "Coding index",
    "run": "Filled in by",
    "date_order": "Dates begin with",
    "unlabelled": "Unlabelled text",
    "from_run": "Start from a run",
    "out": "Run name",
    "new_labels": "Add labels that the tree lacks",
    "train": "Start training",
    "resume": "Resume",
    "doctor": "Try the devices",
}
_ABOUT = {name: About(title, "") for name, title in TITLES.items()} | {
    name: declared.about
    for record in (Settings, ReadOptions)
    for name, declared in declarations(record).items()
}


def _control(name: str, value: object) -> str:
    about = _ABOUT.get(name, About(name, ""))
    if value is None or value is True:
        return f"“{about.title}”"
    shown = ", ".join(value) if isinstance(value, list) else word_for_separator(str(value))
    return f"“{about.title}: {about.choices.get(shown, shown)}”"


def _as_controls(reference: Reference) -> str:
    if reference.kind == "action":
        return f"{_control(next(iter(reference.values)), None)} on the Train page"
    return " and ".join(_control(name, value) for name, value in reference.values.items())


def for_page(message: str) -> str:
    return rendered(message, _as_controls)


def markdown(message: str) -> str:
    """An error, a warning or a notice, ready for anything that reads Markdown."""
    return literal(for_page(message))
