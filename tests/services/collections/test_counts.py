import csv
import json
import re
from collections import Counter

import pandas as pd
import pytest

from htc_core import Collection, Document, UserError
from htc_core.domain.taxonomy import with_ancestors
from tests.support import planted_documents, write_jsonl

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
FIRST, MORE = planted_documents(60), planted_documents(240, seed=3)
TRUTH = {document.text: document.labels for document in FIRST + MORE}
TRUE = Counter(label for labels in TRUTH.values() for label in with_ancestors(labels))
ACCOUNT = ("Account",)


def answer(collection, rows):
    collection.label({"id": row["id"], "labels": TRUTH[row["text"]]} for row in rows)


def by_path(found):
    return {tuple(label["path"]): label for label in found["labels"]}


@pytest.fixture
def pile(tickets):
    """300 texts. The last 240 have a date, and a shop that is <b>north</b> for nearly all of Account."""
    shops = ["<b>north</b>" if d.labels == (ACCOUNT,) or n % 9 == 0 else "=south" for n, d in enumerate(MORE)]
    days = [f"2024-0{1 + n % 3}-15" for n in range(240)]
    tickets.add(pd.DataFrame({"text": [d.text for d in MORE], "shop": shops, "day": days}), labels=False)
    return tickets


def test_a_random_sample_gives_intervals_and_chosen_answers_do_not(pile, call):
    answer(pile, pile.next(100, search="meteor"))
    guess = pile.counts()
    assert (guess["basis"], guess["random"], guess["accuracy"]) == ("guess", 0, None)
    assert {(label["low"], label["high"]) for label in guess["labels"]} == {(None, None)}

    _, out, _ = call("collection", "next", "tickets", "--random", "--count", 90)
    drawn = [json.loads(line) for line in out.splitlines()]
    assert len(drawn) == 90 and not any(row["candidates"] for row in drawn)
    answer(pile, drawn)
    status, out, said = call("collection", "counts", "tickets", "--json")
    found = json.loads(out)
    assert (status, found["texts"], found["basis"]) == (0, 300, "sample") and found["random"] >= 90
    assert f"--random --count {found['more']}" in said
    for path, label in by_path(found).items():
        children = [child["count"] for below, child in by_path(found).items() if below[:-1] == path]
        assert label["answered"] <= label["low"] <= label["count"] <= label["high"]
        assert label["count"] == label["own"] + sum(children)
    held = [path for path, label in by_path(found).items() if label["low"] <= TRUE[path] <= label["high"]]
    assert ACCOUNT in held and len(held) >= 6  # of 8, in one draw
    assert by_path(found)[ACCOUNT]["count"] <= TRUE[ACCOUNT] + 3  # the search has left none to estimate

    answer(pile, pile.next(1000, random=True))
    exact = by_path(pile.counts())
    assert {path: (one["low"], one["count"], one["high"]) for path, one in exact.items()} == {
        path: (size,) * 3 for path, size in TRUE.items()
    }


def test_a_model_is_never_judged_on_texts_that_it_has_learned(pile):
    """With labels that have nothing to do with the texts, it is right half of the time."""
    drawn = pile.next(150, random=True)
    pile.label({"id": row["id"], "labels": [["Account", "Refund"][row["id"] % 2]]} for row in drawn)
    assert pile.counts()["accuracy"]["value"] < 0.65


def test_skipped_and_later_texts_are_gaps_and_labelled_files_are_no_sample(pile, tmp_path):
    pile.add(write_jsonl(tmp_path / "known.jsonl", planted_documents(150, seed=5)))
    drawn = pile.next(80, random=True)
    answer(pile, drawn[:10] + drawn[12:])
    pile.label([{"id": drawn[10]["id"], "labels": [], "state": "skipped"}])
    found = pile.counts()
    assert [found[key] for key in ("texts", "random", "gaps", "skipped")] == [450, 78, 2, 1]
    assert [pile.next(1, **{queue: True})[0]["id"] for queue in ("skipped", "random")] == [
        drawn[10]["id"],
        drawn[11]["id"],
    ]
    pile.add(write_jsonl(tmp_path / "later.jsonl", [Document(f"meteor {n}") for n in range(100)]))
    later = by_path(pile.counts())[ACCOUNT]
    assert later["high"] >= TRUE[ACCOUNT] + 100 + sum(
        d.labels == (ACCOUNT,) for d in planted_documents(150, 5)
    )
    assert sum(row["text"] not in TRUTH for row in pile.next(15, random=True)) >= 14


def test_repeated_rows_fits_none_and_the_index_are_counted(tickets, tmp_path):
    rows = pd.DataFrame({"text": ["n/a"] * 90 + ["my login"] * 5, "row": range(95)})
    tickets.add(rows, labels=False)
    tickets.index(pd.DataFrame({"phrase": ["My login"], "label": ["Account"]}))
    drawn = tickets.next(1000, random=True)
    assert len(drawn) == 61 and "n/a" in [row["text"] for row in drawn[:8]]
    tickets.label(
        {
            "id": row["id"],
            "labels": TRUTH.get(row["text"], []),
            "state": None if row["text"] in TRUTH else "none",
        }
        for row in drawn[:30]
    )
    found = tickets.counts()
    assert found["sources"] == {"person": 119, "index": 5, "model": 31}
    assert found["random"] == 29 and found["fits_none"]["high"] <= 96
    assert found["fits_none"]["low"] == found["fits_none"]["answered"] == 90
    assert (
        sum(one["count"] for one in found["labels"] if len(one["path"]) == 1) + found["fits_none"]["count"]
        == 155
    )
    assert [row["labels"] for row in tickets.texts("Fits none")] == [[]] * 90
    listed = tickets.texts("Account")
    assert [row["source"] for row in listed].count("index") == 5
    assert all("meteor" in row["keywords"] for row in listed if row["source"] == "person")


def test_fits_none_is_asked_again_once_a_label_has_been_added(tickets):
    tickets.label(
        {"id": n, "labels": ["Account"] * (n > 5), "state": None if n > 5 else "none"} for n in range(1, 61)
    )
    assert tickets.counts()["fits_none"]["low"] == 5
    tickets.add_label("Luggage")
    luggage = by_path(tickets.counts())[("Luggage",)]
    assert (luggage["low"], luggage["high"]) == (0, 5)
    assert {row["id"] for row in tickets.next(random=True)} == {1, 2, 3, 4, 5}
    tickets.label({"id": n, "labels": [], "state": "none"} for n in range(1, 6))
    assert tickets.counts()["fits_none"]["low"] == 5 and tickets.next(random=True) == []


def test_a_split_and_its_reports(pile, call, tmp_path):
    answer(pile, pile.next(200, random=True))
    page, table = tmp_path / "findings.html", tmp_path / "counts.csv"
    status, out, _ = call(
        "collection", "counts", "tickets", "--by", "shop", "--report", page, "--report", table
    )
    assert status == 0 and "shop: =south" in out and "higher" in out
    assert re.search(r"Account +\d+ +\d+ to \d+ +[\d.]+%", out)  # an interval stands beside its count
    html, quoted = (
        page.read_text(encoding="utf-8"),
        [t for t in TRUTH if t in page.read_text(encoding="utf-8")],
    )
    assert "&lt;b&gt;north" in html and "<b>north" not in html and "<script" not in html
    assert len(quoted) >= 15 and '<mark dir="auto">meteor</mark>' in html and "of the randomly drawn" in html
    rows = list(csv.DictReader(table.read_text(encoding="utf-8-sig").splitlines()))
    marks = {row["group"]: row["difference"] for row in rows if row["label"] == "Account"}
    assert marks == {"(all)": "", "<b>north</b>": "higher", "'=south": "lower", "(blank)": ""}

    found = pile.counts("day", report=page, period="month", quotations=False)
    assert [(group["value"], group["texts"]) for group in found["groups"]] == [
        *((f"2024-0{month}", 80) for month in (1, 2, 3)),
        ("(no date)", 60),
    ]
    assert (
        sum(by_path(group)[ACCOUNT]["count"] for group in found["groups"]) == by_path(found)[ACCOUNT]["count"]
    )
    assert not any(text in page.read_text(encoding="utf-8") for text in TRUTH)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "text"}, "Choose one of these: shop, day"),
        ({"period": "week"}, "Name a column of dates"),
        ({"report": "findings.pdf"}, "in .html for the report"),
    ],
)
def test_a_bad_request_is_refused(pile, options, message):
    with pytest.raises(UserError, match=message):
        pile.counts(**options)


def test_a_collection_without_texts_has_nothing_to_count(tickets, encoder):
    with pytest.raises(UserError, match="no texts to count"):
        Collection.create("empty", tickets.taxonomy, encoder=encoder).counts()
