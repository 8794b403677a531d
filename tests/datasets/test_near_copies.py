import random
from collections import Counter
from itertools import combinations, pairwise

import pytest

from htc_core.datasets.near_copies import copy_groups, copy_key, has_copy


def words(chance, size):
    return [f"w{chance.randrange(10**6)}" for _ in range(size)]


def edited(chance, text, changes):
    places = chance.sample(range(len(text)), changes)
    return [words(chance, 1)[0] if place in places else word for place, word in enumerate(text)]


def joined(texts):
    return [" ".join(text) for text in texts]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Where is my parcel?", " where IS my\tparcel !!"),
        ("Crème brûlée", "CREME BRULEE"),
        ("Żółty ser, masło", "zolty ser maslo"),
        ("e-mail", "E mail"),
        ("don\u2019t", "dont"),
        ("Straße", "STRASSE"),
        ("IŞIK İzmir", "\u0131ş\u0131k izmir"),
        ("Milk 1,5 l", "milk 1.5l."),
        ("3,2 %", "3.2%"),
        ("COVID-19", "covid 19"),
        ("ticket #12", "ticket 12"),
        ("Lego™ set", "lego set"),
        ("\uff21\uff22\uff23\uff11", "abc1"),
        ("soft\xadware\u200b", "software"),
        ("我的包裹在哪里\uff1f", "我的 包裹 在哪里。"),
        ("كَتَبَ", "كتب"),
        ("यह किताब है।", "यह किताब है"),
        ("? ?", "??"),
        ("❤\ufe0f", "❤!"),
        ("half \ud83d", "Half \ud83d."),
    ],
)
def test_these_are_near_copies(one, other):
    assert copy_key(one) == copy_key(other)
    assert copy_groups([one, "another", other]) == [0, 1, 0]
    assert has_copy([one, "another"], [other]) == [True, False]


@pytest.mark.parametrize(
    "texts",
    [
        ["1.5", "15", "1/5", "1-5", "-15", ".15", "15%", "$15", "€15"],
        ["C", "C++", "C#"],
        ["", "?", "!", "...", ":)", ":(", "👍", "👎"],
        ["fine 👍", "fine 👎", "fine"],
        ["कल", "काल", "कुल", "किला"],
        ["ปา", "ป่า", "ป้า", "ปู"],
        ["かき", "かぎ"],
        ["мой", "мои"],
        ["x = 1", "x ≠ 1", "x < 1"],
        ["please block my credit card at once today", "please block my debit card at once today"],
    ],
)
def test_these_all_differ(texts):
    assert copy_groups(texts) == list(range(len(texts)))


def test_a_key_worked_out_on_paper():
    assert copy_key(" Łosoś wędzony, 1,5 kg (20%)! ") == "lososwedzony1.5kg20%"


def test_no_texts():
    assert (copy_groups([]), has_copy([], ["a"]), has_copy(["a"], [])) == ([], [], [False])


@pytest.mark.parametrize(("changes", "alike"), [(1, True), (7, True), (8, False)])
def test_seven_words_in_a_hundred_may_differ(changes, alike):
    """Of 99 pairs each, 7 changes leave 85 of 113 shared, which is 0.752. 8 leave 83 of 115."""
    text = [f"word{n}" for n in range(100)]
    other = [f"new{n}" if n % 10 == 5 and n < 10 * changes else word for n, word in enumerate(text)]
    assert has_copy(joined([other]), joined([text])) == [alike]


def test_chinese_needs_no_spaces():
    chance = random.Random(0)
    one, other = ("".join(chr(0x4E00 + chance.randrange(3000)) for _ in range(80)) for _ in range(2))
    assert copy_groups([one, other, one[:40] + "的" + one[42:]]) == [0, 1, 0]


@pytest.mark.parametrize("seed", range(5))
def test_groups_hold_what_comparing_all_pairs_finds_in_any_order(seed):
    chance, texts = random.Random(seed), []
    for _ in range(40):
        text = words(chance, chance.randrange(20, 150))
        texts += [edited(chance, text, chance.randrange(8)) for _ in range(chance.randrange(1, 5))]
    chance.shuffle(texts)
    pairs = [set(pairwise(text)) for text in texts]
    alike = [
        (i, j)
        for i, j in combinations(range(len(texts)), 2)
        if len(pairs[i] & pairs[j]) >= 0.75 * len(pairs[i] | pairs[j])
    ]
    texts = joined(texts)
    groups = copy_groups(texts)
    assert alike and all(groups[i] == groups[j] for i, j in alike)
    assert all(pairs[position] & pairs[first] for position, first in enumerate(groups))
    assert has_copy(texts[50:], texts[:50]) == [
        any((i, j) in alike for i in range(50)) for j in range(50, len(texts))
    ]

    def partition(texts):
        groups = copy_groups(texts)
        return {frozenset(t for t, g in zip(texts, groups, strict=True) if g == first) for first in groups}

    assert partition(texts) == partition(chance.sample(texts, len(texts)))


def test_a_chain_does_not_swallow_the_data():
    stream = words(random.Random(0), 2100)
    texts = joined(stream[start : start + 100] for start in range(0, 2000, 4))
    sizes = Counter(copy_groups(texts)).values()
    assert 5 < max(sizes) < 60


def test_texts_that_fill_in_a_template_go_by_what_is_filled_in():
    chance = random.Random(0)
    templates = [words(chance, 120) for _ in range(5)]
    texts = [templates[n % 5] + words(chance, 8) for n in range(400)]
    assert copy_groups(joined([*texts, texts[7][1:]])) == [*range(400), 7]


def test_a_form_letter_is_one_group_unless_it_is_most_of_the_data():
    chance = random.Random(0)
    letter = words(chance, 60)
    letters = joined([*letter[:30], f"no{n}", *letter[30:]] for n in range(300))
    others = joined(words(chance, 40) for _ in range(400))
    assert copy_groups(letters + others) == [0] * 300 + list(range(300, 700))
    assert copy_groups(letters) == list(range(300))
