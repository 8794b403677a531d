"""The answer in one sentence, and the cause of each mistake. Several paths are listed, each with its own."""

from collections import Counter
from collections.abc import Iterable

from htc_core.domain.errors import count
from htc_core.domain.taxonomy import LabelPath
from htc_core.evaluation.label_health import FEWEST_EXAMPLES
from htc_core.explain import causes
from htc_core.explain.answer import ModelAnswer
from htc_core.explain.results import Outcome
from htc_core.ui.pages.document.shown_document import ShownDocument
from htc_core.ui.widgets import html_buttons, labels
from htc_core.ui.widgets.bars import percent, percent_html
from htc_core.ui.widgets.text import in_a_list, isolated

_SIGNS = {"right": "✓", "missed": "○", "extra": "✗", "predicted": "●"}
_OUT_OF_SCOPE = "<b>This text may fit no label.</b> It is unlike the texts that the model knows."


def badge(outcome: Outcome) -> str:
    return f'<span class="htc-badge {outcome}">{_SIGNS[outcome]} <span>{outcome}</span></span>'


def figure(case: ShownDocument, label: LabelPath) -> str:
    """A label's probability, after what it was if the visitor's change has moved it."""
    if label not in case.view.taxonomy:
        return "new"
    now, was = case.answer.probability(label), case.original.probability(label)
    if percent(was) == percent(now):
        return percent_html(now)
    return f'<span class="htc-muted">{percent_html(was)} →</span> <b>{percent_html(now)}</b>'


def reason(case: ShownDocument, label: LabelPath) -> str:
    """Why it is given, or why not."""
    if not case.answer.paths:
        return ""
    view = case.view

    def name(path: LabelPath) -> str:
        return f"<b>{labels.html(view.taxonomy, path)}</b>"

    said, examples = causes.reason(case.answer, label, name), view.training_counts[label]
    if view.training_counts and examples < FEWEST_EXAMPLES and not case.answer.gives(label):
        number = f"only {count(examples, 'training example')}" if examples else "no training examples"
        said += f" {name(label)} has {number}."
    return said


def _paths(case: ShownDocument, answer: ModelAnswer, paths: Iterable[LabelPath]) -> str:
    def one(path: LabelPath) -> str:
        probability = f" ({percent_html(answer.probability(path))})" if path in answer.taxonomy else ""
        return f"<b>{case.legend.html(path)}</b>{probability}"

    return in_a_list(map(one, paths))


def _grade(answer: ModelAnswer) -> str:
    if not (answer.gold and answer.paths):
        return ""
    partly = "right" in answer.outcomes.values()
    kind, text = ("partly", "◐ Partly right") if partly else ("extra", "✗ Wrong")
    kind, text = ("right", "✓ Right") if answer.is_right else (kind, text)
    return f'<span class="htc-badge {kind}">{text}</span> '


def _one_path(case: ShownDocument) -> str:
    answer = case.answer
    said = f"The model answers {_paths(case, answer, answer.paths)}"
    if answer.is_right:
        return f"{said}, as the gold label says."
    return (
        f"{said}, but the gold label is {_paths(case, answer, answer.gold)}." if answer.gold else f"{said}."
    )


def _tally(answer: ModelAnswer) -> str:
    if answer.is_right or not answer.gold:
        said = f"The model answers with {count(len(answer.paths), 'label')}"
        return f"{said}, as the gold labels say." if answer.gold else f"{said}."
    tally = Counter(answer.outcomes.values())
    faults = {"gives": (tally["extra"], "extra label"), "misses": (tally["missed"], "gold label")}
    said = " and ".join(f"{verb} {count(*fault)}" for verb, fault in faults.items() if fault[0])
    return f"The model {said}."


def _after_change(case: ShownDocument, listed: bool) -> str:
    now, before = case.answer, case.original
    changes = ["as edited"] if case.edited else []
    words = {case.words.word(position).casefold() for position in case.removed}
    if len(words) == 1:
        struck = case.words.word(case.removed[0])
        everywhere = next(places for places in case.report.places.values() if case.removed[0] in places)
        some = (
            f" in {len(case.removed)} of its {len(everywhere)} places" if case.removed != everywhere else ""
        )
        changes.append(f"without <i>{isolated(struck)}</i>{some}")
    elif words:
        changes.append(f"without {count(len(words), 'word')}")
    how = " and ".join(changes)
    how = how[0].upper() + how[1:]
    if not now.paths:
        return f"{how}, no text is left."
    if set(now.paths) == set(before.paths):
        if listed:
            return f"{how}, the answer stays the same."
        was = percent_html(before.probability(now.paths[0]))
        return f"{how}, the model still answers {_paths(case, now, now.paths)}; it was {was}."
    added = [path for path in now.paths if path not in before.paths]
    dropped = [path for path in before.paths if path not in now.paths]
    if len(now.paths) == len(before.paths) == 1:
        return (
            f"{how}, the answer changes to {_paths(case, now, added)} from {_paths(case, before, dropped)}."
        )
    moves = (("adds", added), ("drops", dropped))
    said = ", and ".join(f"{verb} {_paths(case, now, paths)}" for verb, paths in moves if paths)
    return f"{how}, the answer changes: it {said}."


def _list(case: ShownDocument, every_reason: bool) -> str:
    def row(path: LabelPath, outcome: Outcome) -> str:
        opened = path == case.focus
        button = html_buttons.button(
            f'{badge(outcome)}<span class="htc-name">{case.legend.html(path)}</span>'
            f'<span class="htc-number">{figure(case, path)}</span>'
            '<span class="htc-why htc-choices">why</span>',
            {"label": None if opened else path},
            path,
            "htc-outcome",
            opened,
        )
        why = f'<p class="htc-line">{reason(case, path)}</p>' if opened or every_reason else ""
        return f"<li>{button}{why}</li>"

    return f'<ul class="htc-outcomes">{"".join(row(*one) for one in case.answer.outcomes.items())}</ul>'


def _index_entry(case: ShownDocument) -> str:
    if not (entry := case.view.run.index.find(case.answer.prediction.text)):
        return ""
    return (
        f'<p class="htc-decided">The coding index decides this text: its entry “{isolated(entry.phrase)}” '
        f"gives <b>{labels.html(case.view.taxonomy, entry.label)}</b>. Below is what the model alone would "
        "say.</p>"
    )


def html(case: ShownDocument, every_reason: bool = False) -> str:
    answer = case.answer
    listed = bool(answer.paths) and max(len(answer.paths), len(answer.gold)) > 1
    said = _after_change(case, listed) if case.changed else _tally(answer) if listed else _one_path(case)
    explained = [] if listed or not answer.paths else causes.worth_explaining(answer)
    if case.focus and not (listed and case.focus in answer.outcomes):
        explained.append(case.focus)
    notes = [reason(case, label) for label in dict.fromkeys(explained)] if answer.paths else []
    if answer.paths and answer.prediction.out_of_scope:
        notes.insert(0, _OUT_OF_SCOPE)
    return (
        f'{_index_entry(case)}<div class="htc-answer" role="status"><p>{_grade(answer)}{said}</p>'
        + (_list(case, every_reason) if listed else "")
        + "".join(f'<p class="htc-line">{note}</p>' for note in notes)
        + "</div>"
    )
