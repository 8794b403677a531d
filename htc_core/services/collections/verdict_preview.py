"""Trying a verdict on a keyword, without storing it."""

from htc_core.collection.tree import Named
from htc_core.collection.tree_edits import checked_verdict
from htc_core.domain.verdicts import VerdictKind
from htc_core.services.collections.editor import Editor
from htc_core.services.collections.fast_fit import fit_now
from htc_core.teaching.verdict_effect import VerdictEffect, effect_of


def preview_verdict(
    editor: Editor, phrase: str, kind: VerdictKind, label: Named | None, device: str = "auto"
) -> VerdictEffect:
    verdict = checked_verdict(editor.store.tree(), phrase, kind, label)
    return effect_of(verdict, fit_now(editor.store, device, editor.listener))
