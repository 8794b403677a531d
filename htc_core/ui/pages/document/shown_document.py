"""The document on the page: its report, and what the visitor has chosen in it."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from htc_core.domain.taxonomy import ROOT, LabelPath, deepest, is_within, lineage, with_ancestors
from htc_core.domain.verdicts import finder
from htc_core.explain.answer import ModelAnswer
from htc_core.explain.results import Draw, Mark
from htc_core.ui.shell.run_view import RunView
from htc_core.ui.shell.state import DocumentState
from htc_core.ui.widgets.legend import Legend
from htc_core.ui.widgets.marked_text import MarkedText

if TYPE_CHECKING:
    from htc_core.explain.keywords import WordScores
    from htc_core.explain.report import DocumentReport

_RUNNERS_UP = 2  # beside each label on a path; one where there are several paths
_CHILDREN = 3  # under the label in focus
_MOST_OPENED = 300
_MOST_QUESTIONED = 4
_MOST_PHRASES = 2


@dataclass(frozen=True)
class ShownDocument:
    view: RunView
    report: "DocumentReport"  # of the text on the page, which may be an edit
    original: ModelAnswer  # before any edit
    state: DocumentState

    @cached_property
    def removed(self) -> tuple[int, ...]:
        return tuple(sorted({place for place in self.state.removed if 0 <= place < len(self.report.spans)}))

    @cached_property
    def answer(self) -> ModelAnswer:
        """Without the words that are struck out."""
        return self.report.without([self.removed])[0]

    @property
    def edited(self) -> bool:
        return self.report.text != self.original.prediction.text

    @property
    def changed(self) -> bool:
        return self.edited or bool(self.removed)

    @cached_property
    def focus(self) -> LabelPath:
        label = self.state.label
        return label if label in self.view.taxonomy or label in with_ancestors(self.original.gold) else ()

    @property
    def source(self) -> str:
        return "gold" if self.original.gold and self.state.labels != "predicted" else "predicted"

    @property
    def gamma(self) -> float:
        return self.state.gamma or self.view.settings.gamma

    @property
    def draw(self) -> Draw | None:
        temperature = self.state.temperature or self.view.settings.gumbel_temperature
        return Draw(temperature, self.state.seed) if self.state.sample else None

    @cached_property
    def words(self) -> "WordScores":
        """For the gold or the predicted paths, whichever hold the label in focus, or else for it alone."""
        gold, predicted = self.report.answer.gold, self.report.answer.paths
        sides = (gold, predicted) if self.source == "gold" else (predicted, gold)
        paths = next((side for side in sides if any(is_within(path, self.focus) for path in side)), None)
        return self.report.words(paths or [self.focus], self.draw)

    @cached_property
    def marks(self) -> list[Mark]:
        return self.words.marks(self.gamma, self.focus)

    @property
    def marked(self) -> MarkedText:
        spans, votes = self.report.spans.tolist(), self.view.settings.votes
        return MarkedText(self.report.text, spans, self.marks, self.legend, self.words.window_end, votes)

    @cached_property
    def questioned(self) -> list[LabelPath]:
        """The labels to give reasons for: the one in focus, or else the predicted ones and then the gold."""
        answer = self.report.answer
        paths = [self.focus] if self.focus else list(dict.fromkeys([*answer.paths, *answer.gold]))
        paths.sort(key=lambda path: (path not in answer.paths, -answer.probability(path)))
        known = [path for path in paths if path in self.view.taxonomy]
        return known[:_MOST_QUESTIONED] or list(answer.paths[:1])

    @cached_property
    def _judged_marks(self) -> dict[str, LabelPath]:
        """The marked phrases that overlap the one being judged, each with its label."""
        spans, text = self.report.spans, self.report.text
        places = [match.span() for match in finder(self.state.phrase).finditer(text)]
        marked = (
            (spans[m[0].position][0], spans[m[-1].position][1], m[0].label) for m in self.marked.phrases()
        )
        return {
            text[a:b]: label for a, b, label in marked if any(a < end and start < b for start, end in places)
        }

    @property
    def judged_label(self) -> LabelPath:
        """For a verdict: the label in focus, or else the phrase's own, or else the first that is marked."""
        answer = self.report.answer
        side = answer.gold if self.source == "gold" else answer.paths
        labels = (self.focus, *self._judged_marks.values(), *side, *answer.paths)
        return next(label for label in labels if label in self.view.taxonomy)

    @property
    def phrases_around(self) -> list[str]:
        longer = (phrase for phrase in self._judged_marks if len(phrase) > len(self.state.phrase))
        return list({phrase.casefold(): phrase for phrase in longer}.values())[:_MOST_PHRASES]

    @cached_property
    def leading(self) -> list[LabelPath]:
        """The labels that have a colour. Those that a click cannot change come first, and so keep theirs."""
        paths = [*self.original.gold, *self.original.paths, *self.report.answer.paths, *self.answer.gold]
        return [label for path in (*paths, *self.answer.paths, self.focus) for label in lineage(path)]

    @cached_property
    def tree(self) -> set[LabelPath]:
        labels, answer, opened = set(self.leading), self.original, self.state.more
        shown = labels | answer.runners_up(labels, _RUNNERS_UP if len(deepest(labels)) < 3 else 1)
        shown.update(answer.likeliest(self.focus)[:_CHILDREN] if self.focus else ())
        if opened is not None and ROOT <= opened < len(self.view.taxonomy):
            parent = () if opened == ROOT else self.view.taxonomy.paths[opened]
            shown.update(answer.likeliest(parent)[:_MOST_OPENED])
        return with_ancestors(shown)

    @cached_property
    def legend(self) -> Legend:
        return Legend(self.leading, self.view.colour, self.tree, self.view.taxonomy.codes)
