"""The cause of each answer: on logits that are set by hand, and over whole held-out splits."""

import re
from collections import Counter

import numpy as np
import pytest

from htc_core.domain.prediction import Prediction
from htc_core.domain.taxonomy import Taxonomy, is_within, lineage, with_ancestors
from htc_core.explain.answer import ModelAnswer
from htc_core.explain.causes import causes, reason, worth_explaining
from htc_core.explain.report import reports
from htc_core.inference.predictor import Predictor
from htc_core.runs.run import Run
from htc_core.scoring.calibration import Calibration
from htc_core.scoring.decoding import Logits, Rule, decode
from htc_core.scoring.earlier_rules import EarlierRule
from tests import deep_tree

A, AX, AY, B, BX, BY = ("A",), ("A", "x"), ("A", "y"), ("B",), ("B", "x"), ("B", "y")
TREE = Taxonomy([AX, AY, BX, BY])


def decoded(logits, tree, rule, gold):
    record = decode(logits, tree, rule)
    prediction = Prediction("", record.scored_paths(tree)[0], False)
    return ModelAnswer(tree, rule, prediction, record.probabilities[0], logits, tuple(gold))


def answer(odds, gold=(), mode="best_path", endings=(AX, AY, BX), **rule):
    """With one path, the endings share the probability in proportion to their odds."""
    rule = Rule(mode=mode, endings=tuple(map(TREE.index, endings)), **rule)
    return decoded(Logits(np.log([odds]), np.zeros((1, 6))), TREE, rule, gold)


def said(found, label):
    return reason(found, label, "".join)


@pytest.mark.parametrize(
    ("label", "sentences"),
    [
        (AX, "Ax is the likeliest path, with 60%."),
        (AY, "Ay is the 3rd likeliest path, with 15%, while the answer has 60%."),
        (A, "A lies on the predicted path to Ax."),
        (
            B,
            "The likeliest path through B ends at Bx. Bx is the 2nd likeliest path, with 25%, while the "
            "answer has 60%. The two paths part at level 1, where B has 25% and A has 75%.",
        ),
        (BY, "This model cannot answer By, as it only gives paths that it was trained on."),
        (("A", "new"), "Anew is not in this model's tree."),
    ],
)
def test_with_one_path_a_label_has_its_rank_among_whole_paths(label, sentences):
    assert said(answer([1, 60, 15, 1, 25, 99], [AY]), label) == sentences


def test_a_branch_that_is_ahead_is_not_said_to_have_lost():
    assert said(answer([1, 33, 27, 1, 40, 1], [AX]), AX) == (
        "Ax is the 2nd likeliest path, with 33%, while the answer has 40%. At level 1, A leads B by 60% to "
        "40%, but that is spread over several paths, and the model gives the likeliest single one."
    )


def test_close_figures_get_the_decimals_that_tell_them_apart():
    assert "with 40.1%, while the answer has 40.3%." in said(answer([1, 403, 401, 1, 196, 1], [AY]), AY)
    assert "with under 1%, while the answer has over 99%." in said(answer([1, 999, 0.9, 1, 0.1, 1], [AY]), AY)
    assert "exactly as likely as the answer" in said(answer([1, 2, 2, 1, 1, 1], [AY]), AY)


def test_stopping_at_an_inner_label_competes_as_a_path():
    found = answer([1, 6, 2, 1, 3, 1], [A], endings=(A, AX, AY, BX), stops={0: np.log(1 / 2)})  # odds of 4
    assert said(found, A) == "Stopping at A is the 2nd likeliest path, with 27%, while the answer has 40%."
    found = answer([1, 3, 1, 1, 4, 1], [AX], endings=(A, AX, AY, BX), stops={0: np.log(3)})  # odds of 12
    assert said(found, AX) == "Ax is the 3rd likeliest path, with 15%, while stopping at the answer has 60%."
    assert said(answer([1, 3, 1, 1, 2, 1], [A]), A).startswith("This model cannot stop at A")


def test_a_likelier_label_is_missed_and_a_rarer_one_given_by_their_own_cut_offs():
    rarity = (0, 0, np.log(6), 0, 0, 0)  # odds of 1.5 become 0.25
    rule = {"threshold": 0.6, "rarity": rarity, "rarity_weight": 1}
    found = answer([9, 11 / 9, 1 / 3, 9, 4, 1], [AX, BX], "threshold", **rule)
    assert found.outcomes == {BX: "right", AX: "missed", AY: "extra"} and worth_explaining(found) == [AX, AY]
    assert said(found, AX) == "Ax has 55%, which does not pass its cut-off of 60%."
    assert said(found, AY) == "Ay has 25%, which passes its cut-off of 20%."


def test_a_label_that_is_given_under_its_cut_off_says_why_even_when_it_is_right():
    found = answer([9, 3 / 7, 1 / 4, 9, 2 / 3, 1], [AX, BX], "threshold")
    assert worth_explaining(found) == [BX, AX]
    assert said(found, BX).endswith(
        "50%. It is given all the same, as the model always gives the likeliest path."
    )
    assert said(found, AX).endswith("as the likeliest path through A, which passes its cut-off.")


def test_an_earlier_model_quotes_the_figures_that_it_chose_by_where_calibration_would_mislead():
    halved = EarlierRule(slopes=(1, 1), shifts=(np.log(1 / 2), np.log(1 / 2)))  # A's 60% is shown as 43%
    assert said(answer([3 / 2, 9, 1 / 9, 2 / 3, 1, 1], [BX], earlier=halved), BX) == (
        "Bx is the 2nd likeliest path, with 40%, while the answer has 54%. The two paths part at level 1, "
        "where B has 40% and A has 60%. These are the figures before calibration, by which this run chooses."
    )


def check(found, label):
    """Holds each cause against the answer and the probabilities, and returns the kinds."""
    steps, tree, rule = causes(found, label), found.taxonomy, found.rule
    if uncalibrated := steps[-1].kind == "uncalibrated":
        rule = rule.model_copy(update={"earlier": rule.earlier.model_copy(update={"slopes": ()})})
    record = decode(found.logits, tree, rule)
    chance = dict(zip(tree, record.probabilities[0], strict=True))
    whole = {path: record.ends[0, tree.index(path)] if tree.children(path) else chance[path] for path in tree}
    cut_off = dict(zip(tree, rule.cut_offs(tree), strict=True))
    assert uncalibrated or all(
        chance[path] == pytest.approx(found.probability(path)) for path in lineage(label)
    )
    endings = [tree.paths[index] for index in rule.endings]
    for kind, one, other, has, needs, rank in steps:
        match kind:
            case "likeliest" | "best_of_all":
                assert one in found.paths and whole[one] == max(map(whole.get, endings))
            case "outranked":
                assert (has, needs) == pytest.approx((whole[one], whole[other])) and has < needs
                assert found.paths == (other,) and rank == 1 + sum(whole[p] > whole[one] for p in endings)
            case "ahead" | "behind":
                assert (has, needs) == (chance[one], chance[other]) and (has > needs) == (kind == "ahead")
                assert one[:-1] == other[:-1] and found.gives(other) and not found.gives(one)
                assert kind == "behind" or sum(is_within(end, one) for end in endings) > 1
            case "best_within":
                assert whole[other] == max(whole[end] for end in endings if is_within(end, one))
            case "over" | "under":
                assert (has, needs) == (chance[one], cut_off[one]) and (has > needs) == (kind == "over")
                assert found.gives(one) == (kind == "over" or steps[-1 - uncalibrated].kind != "under")
            case "best_below":
                assert chance[other] > cut_off[other] and is_within(one, other)
                assert whole[one] == max(whole[end] for end in endings if is_within(end, other))
            case "stepped_below" | "stepped_from_top" | "best_top":
                assert chance[other] > cut_off[other] if other else all(chance[p] <= cut_off[p] for p in tree)
                for step in lineage(one)[len(other) :] if kind != "best_top" else ():
                    assert chance[step] == max(map(chance.get, tree.children(step[:-1])))
            case "on_path":
                assert other in found.paths and is_within(other, one)
            case "unreachable":
                assert one not in with_ancestors(endings)
    figures = re.findall(r"(?:under |over )?[\d.]+%", reason(found, label, lambda _: "it"))
    assert all(one != other for one, other in zip(figures[::2], figures[1::2], strict=False))  # no false tie
    return [step.kind for step in steps]


EARLIER = EarlierRule(child_weight=0.5, slopes=(0.8, 1, 1.2, 1.3), shifts=(-0.8, 0.4, 0.5, 0.5))
SEVERAL = {"mode": "threshold", "threshold": 0.4, "calibration": Calibration(slope=0.8, shift=0.3)}


@pytest.mark.parametrize(
    ("changes", "kinds"),
    [
        ({}, {"likeliest", "outranked", "ahead", "behind", "best_within", "on_path"}),
        ({"earlier": EARLIER}, {"outranked", "ahead", "behind", "uncalibrated"}),
        (SEVERAL, {"over", "under", "best_of_all", "best_below"}),
        (SEVERAL | {"earlier": EARLIER}, {"over", "stepped_below", "stepped_from_top", "uncalibrated"}),
        (SEVERAL | {"mode": "paper", "threshold": 0.9}, {"over", "under", "best_top"}),
    ],
)
def test_every_cause_is_true_over_a_held_out_split(deep_trained, changes, kinds):
    """The model is too sure of itself to make every kind of mistake, so noise is added to its logits."""
    run, random, seen = Run(deep_trained.folder), np.random.default_rng(0), Counter()
    predictor = Predictor.open(run, "cpu")
    rule = predictor.rule.model_copy(update=changes)
    for report in reports(predictor, [*run.documents("test"), *deep_tree.documents(10, 2, most_paths=3)]):
        blended = report.answer.logits.blend(rule)
        noisy = 0.15 * blended - 0.5 + random.normal(size=blended.shape)
        plain = rule.model_copy(update={"vote_weight": 0, "spelling_weight": 0})
        found = decoded(Logits(noisy, 0 * noisy), run.taxonomy, plain, report.document.labels)
        seen.update(kind for label in run.taxonomy for kind in check(found, label))
        for path in report.answer.outcomes:
            check(report.answer, path)
    assert kinds <= set(seen)


def test_an_explanation_has_the_cause_of_each_gold_and_predicted_path(deep_trained):
    missed, extra = deep_trained.explain([deep_tree.MISTAKE])[0].to_json()["paths"]
    assert {path["code"]: path["outcome"] for path in (missed, extra)} == {"4225": "missed", "4214": "extra"}
    assert missed["cause"].startswith(f"4225 {deep_tree.NAMES['4225']} is the 2nd likeliest path")
