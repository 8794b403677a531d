"""Labels that are proposed, and not yet in the tree."""

import json
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from htc_core.collection.database import Db
from htc_core.collection.state import StoredTexts, Text
from htc_core.collection.tree import StoredTree
from htc_core.domain.taxonomy import LabelPath

ProposalKind = Literal["new", "split"]
_SHOWN = 3


class Proposal(NamedTuple):
    path: LabelPath  # its parents may be new too
    keywords: tuple[str, ...] = ()
    ids: tuple[int, ...] = ()  # of its texts, the most typical first
    kind: ProposalKind = "new"

    def samples(self, texts: StoredTexts) -> tuple[list[Text], list[Text]]:
        """Typical texts, and borderline ones. A held-out text is never shown with a label."""
        own = (texts[number] for number in self.ids if number in texts)
        shown = list({text.fingerprint: text for text in own if not text.held_out}.values())
        return shown[:_SHOWN], shown[_SHOWN:][-_SHOWN:]


class Dismissals:
    """A dismissed proposal is known again by its texts, whatever it is called the next time."""

    def __init__(self, dismissed: Iterable[Sequence[int]]) -> None:
        self._ids = {number for ids in dismissed for number in ids}
        self._newest = max(self._ids, default=0)

    def cover(self, ids: Sequence[int]) -> bool:
        """Texts that have arrived since do not bring it back, unless they are nearly all of it."""
        earlier = [number for number in ids if number <= self._newest]
        return sum(number in self._ids for number in earlier) > max(len(earlier) / 2, len(ids) / 10)


def read_dismissals(db: Db) -> Dismissals:
    rows = db.execute("SELECT documents FROM proposals WHERE kind = 'dismissed'")
    return Dismissals(json.loads(ids) for (ids,) in rows)


def read_standing(db: Db, tree: StoredTree) -> dict[int, Proposal]:
    """Those that wait in the outline, by their rows. Each hangs on a label, and follows it through edits."""
    query = "SELECT id, parent, names, keywords, documents, kind FROM proposals WHERE kind != 'dismissed'"
    return {
        row: Proposal(
            (*tree.paths.get(parent, ()), *json.loads(names)),
            tuple(json.loads(keywords)),
            tuple(json.loads(ids)),
            kind,
        )
        for row, parent, names, keywords, ids, kind in db.execute(f"{query} ORDER BY id")
    }
