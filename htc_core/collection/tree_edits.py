"""Editing the tree, and the verdicts that hang on it."""

import json
from collections.abc import Container, Mapping, Sequence

from htc_core.collection import index_edits, proposal_edits
from htc_core.collection.changes import Change
from htc_core.collection.database import Db
from htc_core.collection.state import read_answers, read_verdicts
from htc_core.collection.text_edits import write_answer
from htc_core.collection.tree import Named, StoredTree, as_path, checked_name
from htc_core.domain.documents import text_key
from htc_core.domain.errors import UserError, clipped, count
from htc_core.domain.taxonomy import LabelPath, is_within, show_path
from htc_core.domain.verdicts import Verdict, VerdictKind
from htc_core.files import limits

_LONGEST_PHRASE = 200
_NAMED_VERDICTS = 20


def _shown(change: Change, label: int) -> str:
    """Reading the tree also checks it."""
    limits.enforce_labels("The collection", len(change.tree.ids))
    limits.enforce_path("The collection", max(change.tree.ids, key=len))
    limits.enforce_path("The collection", change.tree.paths[label])
    return repr(change.tree.taxonomy.names.short(change.tree.paths[label]))


def add(change: Change, named: Named, description: str | None = None, code: str | None = None) -> None:
    *above, name = as_path(named) or ("",)
    if code and (owner := next((p for p, used in change.tree.taxonomy.codes.items() if used == code), None)):
        raise UserError(f"{show_path(owner)!r} has the code {code!r} already. Choose another.")
    parent = change.tree.find(above) if above else None
    label = change.insert(
        "labels", parent=parent, name=checked_name(name), description=description, code=code
    )
    change.summary = f"Added the label {_shown(change, label)}."


def rename(change: Change, named: Named, name: str) -> None:
    before = _shown(change, label := change.tree.find(named))
    change.update("labels", label, name=checked_name(name))
    change.summary = f"Renamed {before} to {_shown(change, label)}."


def describe(change: Change, named: Named, description: str) -> None:
    label = change.tree.find(named)
    if (description.strip() or None) != change.tree.labels[label].description:
        change.update("labels", label, description=description.strip() or None)
    change.summary = f"Described {_shown(change, label)} as {clipped(description.strip())!r}."


def move(change: Change, named: Named, parent: Named | None) -> None:
    """With its descendants; to the top level for no `parent`."""
    before = _shown(change, label := change.tree.find(named))
    change.update("labels", label, parent=change.tree.find(parent) if parent else None)
    _shown(change, label)
    above = change.tree.labels[label].parent
    change.summary = f"Moved {before} {f'under {_shown(change, above)}' if above else 'to the top level'}."


def pending_successors(db: Db) -> dict[int, list[int]]:
    """For each text whose label was split, the labels that a person has yet to choose from."""
    rows = db.execute("SELECT id, successors FROM documents WHERE successors IS NOT NULL")
    return {number: json.loads(labels) for number, labels in rows}


def retire(change: Change, heirs: Mapping[int, Sequence[int]]) -> int:
    """Labels go, and a single heir takes their documents and verdicts. Returns how many documents had them.

    With several heirs, the documents wait for a person to choose. A label that is among its heirs stays.
    """
    answers = {
        n: answer
        for n, answer in read_answers(change.db).items()
        if any(map(heirs.__contains__, answer.labels))
    }
    pending = pending_successors(change.db)
    offers = {
        n: [heir for label in labels for heir in heirs.get(label, [label])] for n, labels in pending.items()
    }
    for number, before in answers.items():
        labels: list[int] = []
        for theirs in (heirs.get(label, [label]) for label in before.labels):
            if len(theirs) > 1:
                offers.setdefault(number, []).extend(theirs)
            else:
                labels += theirs
        write_answer(change, number, before, "labelled" if labels else "open", labels)
    for number, offered in offers.items():
        if (offered := list(dict.fromkeys(offered))) != pending.get(number):
            change.update("documents", number, successors=json.dumps(offered) if offered else None)
    going = {
        label: theirs[0] if len(theirs) == 1 else None
        for label, theirs in heirs.items()
        if label not in theirs
    }
    verdicts = change.db.execute("SELECT id, phrase, label FROM verdicts ORDER BY phrase, kind").fetchall()
    said = {(text_key(phrase), label) for _, phrase, label in verdicts}
    for row, phrase, label in verdicts:
        if going.get(label) and (key := (text_key(phrase), going[label])) not in said:
            said.add(key)
            change.update("verdicts", row, label=going[label])
        elif label in going:
            change.delete("verdicts", row)
    index_edits.hand_on(change, heirs)
    proposal_edits.hand_on(change, going)
    for label in going:
        change.delete("labels", label)
    return len(answers)


def lost_verdicts(
    verdicts: Sequence[Verdict], heirs: Mapping[LabelPath, LabelPath | None], staying: Container[LabelPath]
) -> list[Verdict]:
    """Those whose label has no heir, or whose heir is told otherwise of the same phrase."""
    said: dict[tuple[str, LabelPath], VerdictKind] = {}
    lost = []
    for verdict in sorted(verdicts, key=lambda verdict: verdict.label not in staying):
        heir = heirs.get(verdict.label, verdict.label)
        if heir is None or said.setdefault((text_key(verdict.phrase), heir), verdict.kind) != verdict.kind:
            lost.append(verdict)
    return lost


def withdrawn(verdicts: Sequence[str]) -> str:
    """The end of a summary."""
    if not verdicts:
        return ""
    more = f" and {len(verdicts) - _NAMED_VERDICTS:,} more" if len(verdicts) > _NAMED_VERDICTS else ""
    named = "; ".join(verdicts[:_NAMED_VERDICTS])
    return f" Withdrew {count(len(verdicts), 'verdict')}: {named}{more}."


def merge(change: Change, named: Named, into: Named) -> None:
    """Its children move along, and those that meet one of the same name merge in turn."""
    tree, heirs = change.tree, {}
    source, target = tree.find(named), tree.find(into)
    if target in tree.branch(source):
        raise UserError("A label cannot be merged into itself or its descendant. Merge the other way round.")
    names, waiting = f"{_shown(change, source)} into {_shown(change, target)}", [(source, target)]
    for old, new in waiting:
        heirs[old] = [new]
        for child in tree.taxonomy.children(tree.paths[old]):
            if (twin := tree.ids.get((*tree.paths[new], child[-1]))) and twin not in heirs:
                waiting.append((tree.ids[child], twin))
            else:
                change.update("labels", tree.ids[child], parent=new)
    paths = {tree.paths[old]: tree.paths[new] for old, (new,) in heirs.items()}
    lost = lost_verdicts(read_verdicts(change.db, tree), paths, tree.ids.keys() - paths.keys())
    sentences = [verdict.sentence(tree.taxonomy.names.short) for verdict in lost]
    moved = retire(change, heirs)
    _shown(change, target)
    change.summary = f"Merged {names}, with {count(moved, 'document')}.{withdrawn(sentences)}"


def remove(change: Change, named: Named) -> None:
    """With its descendants. Their documents lose those labels, and wait to be labelled again."""
    name = _shown(change, label := change.tree.find(named))
    if len(branch := change.tree.branch(label)) == len(change.tree.ids):
        raise UserError("The tree would be empty. Add another label first.")
    path = change.tree.paths[label]
    verdicts = [
        verdict.sentence(change.tree.taxonomy.names.short)
        for verdict in read_verdicts(change.db, change.tree)
        if is_within(verdict.label, path)
    ]
    lost = retire(change, dict.fromkeys(branch, ()))
    below = f" and {count(len(branch) - 1, 'label')} under it" if len(branch) > 1 else ""
    change.summary = (
        f"Removed {name}{below}, and took that off {count(lost, 'document')}.{withdrawn(verdicts)}"
    )


def checked_verdict(tree: StoredTree, phrase: str, kind: VerdictKind, named: Named | None) -> Verdict:
    label = tree.paths[tree.find(named)] if named else ()
    if kind not in ("for", "against", "ignore"):
        raise UserError(f"A verdict cannot be {kind!r}. Use for, against or ignore.")
    if not 0 < len(phrase := " ".join(phrase.split())) <= _LONGEST_PHRASE:
        raise UserError(f"Give a word or phrase of up to {_LONGEST_PHRASE} characters.")
    if kind != "ignore" and not label:
        raise UserError(f"Name the label that {clipped(phrase)!r} speaks {kind}.")
    return Verdict(phrase, kind, label)


def judge(change: Change, phrase: str, kind: VerdictKind | None, named: Named | None = None) -> None:
    """Replaces what was said of the phrase for that label. With no `kind`, that is only withdrawn."""
    verdict = checked_verdict(change.tree, phrase, kind or "ignore", named)
    label = change.tree.ids.get(verdict.label)
    rows = change.db.execute("SELECT id, phrase, kind FROM verdicts WHERE label IS ?", (label,)).fetchall()
    before = next((row for row in rows if text_key(row["phrase"]) == text_key(phrase)), None)
    sentence = verdict.sentence(change.tree.taxonomy.names.short)
    change.summary = f"{sentence}." if kind else f"Withdrew the verdict on {verdict.phrase!r}."
    if not (before or kind):
        raise UserError(f"There is no verdict on {verdict.phrase!r} for that label. Check both.")
    if not before:
        change.insert("verdicts", phrase=verdict.phrase, kind=kind, label=label)
    elif not kind:
        change.delete("verdicts", before["id"])
    elif kind != before["kind"]:
        change.update("verdicts", before["id"], kind=kind)
