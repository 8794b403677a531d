"""The document on the page: its report, and what the visitor has chosen in it."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from htc_core.domain.taxonomy import ROOT, LabelPath, deepest, is_within, with_ancestors
from htc_core.domain.verdicts import finder
from htc_core.explain.answer import ModelAnswer
from htc_core.explain.path_marks import near_misses, path_marks
from htc_core.explain.results import Draw, Mark
from htc_core.ui.shell.run_view import RunView
from htc_core.ui.shell.state import DocumentState
from htc_core.ui.widgets.legend import Legend, answer_legend
from htc_core.ui.widgets.marked_text import MarkedText

if TYPE_CHECKING:
    from htc_core.explain.keywords import WordScores
    from htc_core.explain.report import DocumentReport

_MOST_OPENED = 300
_MOST_QUESTIONED = 4  # unless more labels than that are missed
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
    def gamma(self) -> float:
        return self.state.gamma or self.view.settings.gamma

    @property
    def draw(self) -> Draw | None:
        temperature = self.state.temperature or self.view.settings.gumbel_temperature
        return Draw(temperature, self.state.seed) if self.state.sample else None

    def role(self, label: LabelPath) -> str:
        """Such as "gold and predicted", for the text as it now stands. Empty for any other label."""
        roles = ["gold"] if label in with_ancestors(self.answer.gold) else []
        if label in with_ancestors(self.answer.paths):
            roles.append("predicted")
        elif label in with_ancestors([*self.report.answer.paths, *self.original.paths]):
            roles.append("predicted before the change")
        return " and ".join(roles)

    @cached_property
    def marked_paths(self) -> list[LabelPath]:
        """Whose words are marked. An answer that a strike has ended keeps its marks, as they show why."""
        if self.focus:
            return [self.focus]
        sides = {"gold": self.answer.gold, "predicted": self.answer.paths}
        every = [*self.answer.gold, *self.answer.paths, *self.report.answer.paths]
        return list(dict.fromkeys(sides.get(self.state.labels) or every))

    @cached_property
    def words(self) -> "WordScores":
        return self.report.words(self.marked_paths, self.draw)

    @cached_property
    def marks(self) -> list[Mark]:
        if self.focus:
            return self.words.marks(self.gamma, self.focus)
        return path_marks(self.words, self.gamma)

    @cached_property
    def wordless(self) -> dict[LabelPath, list[Mark]]:
        """The marked labels that keep no word, each with its strongest ones."""
        known = (path for path in self.marked_paths if path in self.view.taxonomy)
        found = {path: near_misses(self.words, path, self.gamma) for path in known}
        return {path: marks for path, marks in found.items() if marks is not None}

    @property
    def marked(self) -> MarkedText:
        return MarkedText(
            self.report.text,
            self.report.spans.tolist(),
            self.marks,
            self.legend,
            window_end=self.words.window_end,
            faint=[mark for marks in self.wordless.values() for mark in marks],
            dims_gaps=self.report.passes_over,
        )

    @cached_property
    def questioned(self) -> list[LabelPath]:
        """The labels to give reasons for: the one in focus, or else the mistakes before the right ones."""
        answer, taxonomy = self.report.answer, self.view.taxonomy
        if self.focus in taxonomy:
            return [self.focus]
        missed = [path for path in answer.gold if path in taxonomy and path not in answer.paths]
        given = sorted(dict.fromkeys([*answer.paths, *self.answer.paths]), key=answer.gold.__contains__)
        given = [path for path in given if path not in missed][: max(1, _MOST_QUESTIONED - len(missed))]
        return sorted([*given, *missed], key=lambda path: path in answer.gold and path not in missed)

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
        labels = (self.focus, *self._judged_marks.values(), *self.marked_paths, *self.report.answer.paths)
        return next(label for label in labels if label in self.view.taxonomy)

    @property
    def phrases_around(self) -> list[str]:
        longer = (phrase for phrase in self._judged_marks if len(phrase) > len(self.state.phrase))
        return list({phrase.casefold(): phrase for phrase in longer}.values())[:_MOST_PHRASES]

    @cached_property
    def _paths(self) -> list[LabelPath]:
        """Gold and predicted. Those that a click cannot change come first, and so keep their colours."""
        answers = (self.original, self.report.answer, self.answer)
        return list(dict.fromkeys(path for answer in answers for path in (*answer.gold, *answer.paths)))

    @cached_property
    def tree(self) -> set[LabelPath]:
        shown, opened = with_ancestors([*self._paths, self.focus]), self.state.more
        most = 2 if len(deepest(self._paths)) < 3 else 1
        shown |= self.original.rivals(shown, most) | self.answer.rivals(shown, most)
        if self.focus:
            shown.update(self.answer.likely_children(self.focus)[:3])
        if opened is not None and ROOT <= opened < len(self.view.taxonomy):
            parent = () if opened == ROOT else self.view.taxonomy.paths[opened]
            shown.update(self.original.likeliest(parent)[:_MOST_OPENED])
        return with_ancestors(shown)

    @cached_property
    def legend(self) -> Legend:
        rival = not any(is_within(path, self.focus) for path in self._paths)
        return answer_legend(self.view.taxonomy, self.original.gold, self._paths, self.focus if rival else ())
