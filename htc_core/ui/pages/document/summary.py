"""The answer in one sentence, and a sentence for the cause of each mistake."""

from collections.abc import Sequence

from htc_core.domain.errors import count
from htc_core.domain.taxonomy import LabelPath, show_path, with_ancestors
from htc_core.evaluation.label_health import FEWEST_EXAMPLES
from htc_core.explain.answer import Cause, ModelAnswer
from htc_core.ui.pages.document.shown_document import ShownDocument
from htc_core.ui.pages.document.tree import badge
from htc_core.ui.widgets.bars import percent_html
from htc_core.ui.widgets.legend import Legend
from htc_core.ui.widgets.text import in_a_list, isolated

_WHOLE_PATH = 56  # characters; a longer one is left to the tree


def _paths(answer: ModelAnswer, paths: Sequence[LabelPath], legend: Legend) -> str:
    def one(path: LabelPath) -> str:
        whole = len(show_path(path)) <= _WHOLE_PATH
        figure = f" ({percent_html(answer.probability(path))})" if path in answer.taxonomy else ""
        return f"<b>{legend.html(path, sample=True, whole=whole)}</b>{figure}"

    return in_a_list(map(one, paths))


def _outcome(answer: ModelAnswer) -> str:
    if not answer.gold:
        return ""
    given, wanted = set(answer.paths), set(answer.gold)
    kind, text = ("partly", "◐ Partly right") if given & wanted else ("extra", "✗ Wrong")
    kind, text = ("right", "✓ Right") if given == wanted else (kind, text)
    return f'<span class="htc-badge {kind}">{text}</span> '


def _sentence(answer: ModelAnswer, legend: Legend) -> str:
    said = f"{_outcome(answer)}The model answers {_paths(answer, answer.paths, legend)}"
    if not answer.gold:
        return f"{said}."
    if set(answer.gold) == set(answer.paths):
        return f"{said}, as the gold {'labels say' if len(answer.gold) > 1 else 'label says'}."
    missed = [path for path in answer.gold if path not in answer.paths]
    if len(missed) == len(answer.gold):
        gold = "labels are" if len(missed) > 1 else "label is"
        return f"{said}, but the gold {gold} {_paths(answer, missed, legend)}."
    if missed:
        return f"{said}, but misses {_paths(answer, missed, legend)}."
    extra = " and ".join(legend.html(path) for path in answer.paths if path not in answer.gold)
    return f"{said}, but the gold labels leave out {extra}."


def _after_change(case: ShownDocument) -> str:
    now, before = case.answer, case.original
    changes = ["as edited"] if case.edited else []
    words = {case.words.word(position).casefold() for position in case.removed}
    if len(words) == 1:
        changes.append(f"without <i>{isolated(case.words.word(case.removed[0]))}</i>")
    elif words:
        changes.append(f"without {count(len(words), 'word')}")
    how = " and ".join(changes)
    how = how[0].upper() + how[1:]
    if not now.paths:
        return f"{how}, no text is left."
    said = _paths(now, now.paths, case.legend)
    if set(now.paths) == set(before.paths):
        was = " and ".join(percent_html(before.probability(path)) for path in now.paths)
        return f"{_outcome(now)}{how}, the model still answers {said}; it was {was}."
    was = _paths(before, before.paths, case.legend)
    return f"{_outcome(now)}{how}, the answer changes to {said} from {was}."


def _distance(answer: ModelAnswer, label: LabelPath, passed: bool) -> str:
    probability, cut_off = answer.probability(label), answer.cut_off(label) or 0
    has, needs = percent_html(probability), percent_html(cut_off)
    if passed and probability < cut_off:
        return f"passes its cut-off of {needs}, though its parent holds it down to {has}"
    points = round(100 * probability) - round(100 * cut_off)
    gap = count(abs(points), "point") if points else "just"
    return f"has {has}, {gap} {'over' if passed else 'short of'} its cut-off of {needs}"


def _cause(case: ShownDocument, cause: Cause) -> str:
    answer, (kind, label, other) = case.answer, cause
    name, rival = (f"<b>{case.legend.html(path)}</b>" if path else "" for path in (label, other))
    has, rival_has = (percent_html(answer.probability(path)) for path in (label, other))
    examples, few = case.view.training_counts[label], ""
    if case.view.training_counts and examples < FEWEST_EXAMPLES:
        number = f"only {count(examples, 'training example')}" if examples else "no training examples"
        few = f" It has {number}."
    match kind:
        case "unknown":
            return f"{name} is not in this model's tree: it had no training examples."
        case "unreachable":
            return f"{name} has no training examples, so this model cannot answer it."
        case "one_path":
            return f"{name} cannot be given too: this model answers one path for each text."
        case "lost" if answer.probability(label) >= answer.probability(other):
            return f"{name} matches {rival} at level {len(label)}, but its share is split among its children."
        case "lost":
            return f"{name} lost at level {len(label)} to {rival}, {has} against {rival_has}.{few}"
        case "stopped":
            return f"The answer stops at {rival}: ending there is likelier than {name}, at {has}.{few}"
        case "overshot":
            return f"The gold path ends at {rival}, but the model goes on to {name}."
        case "under":
            return f"{name} {_distance(answer, label, passed=False)}.{few}"
        case "over":
            return f"{name} {_distance(answer, label, passed=True)}."
    need = f"under {rival}, which passed" if other else "where no label passed"
    return f"{name} {_distance(answer, label, passed=False)}, but was taken as the likeliest {need}."


def _fault(answer: ModelAnswer, cause: Cause) -> str:
    """Where a text has several paths, its notes can be of either kind, or about no mistake."""
    if answer.rule.mode == "best_path" or not answer.gold:
        return ""
    if cause not in answer.mistakes:
        return f"{badge('right')} " if cause.label in answer.paths else ""
    return badge("extra" if cause.kind in ("over", "filled") else "missed") + " "


def html(case: ShownDocument) -> str:
    answer, focus = case.answer, case.focus
    causes = list(answer.mistakes)
    if focus and answer.paths and focus not in with_ancestors(answer.paths):
        causes.append(answer.why_not(focus))
    if answer.rule.mode == "threshold":  # or a label under its cut-off would be a riddle, even when right
        causes += [cause for cause in map(answer.why, answer.paths) if cause.kind == "filled"]
    notes = [_fault(answer, cause) + _cause(case, cause) for cause in dict.fromkeys(causes)]
    if case.report.answer.prediction.out_of_scope:
        notes.insert(0, "<b>This text may fit no label.</b> It is unlike the texts that the model knows.")
    said = _after_change(case) if case.changed else _sentence(answer, case.legend)
    listed = f"<ul>{''.join(f'<li>{note}</li>' for note in notes)}</ul>" if notes else ""
    return f'<div class="htc-answer" role="status"><p>{said}</p>{listed}</div>'
