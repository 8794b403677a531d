"""Taxonomies whose cells hold more than a name: a code before it, or dashes for its depth."""

import pytest

from htc_core import ReadOptions, read_dataset
from tests.files.saving import labels, table

GARDEN = [
    (("01", "Plants"), ("01.1", "Roses")),
    (("01", "Plants"), ("01.2", "Bulbs, dormant")),
    (("01", "Plants"), ("01.9", "Other")),
    (("02", "Tools"), ("02.1", "Spades")),
    (("02", "Tools"), ("02.2", "Shears and saws")),
    (("02", "Tools"), ("02.9", "Other")),
]
CODES = {(top[1],): top[0] for top, _ in GARDEN} | {(top[1], leaf[1]): leaf[0] for top, leaf in GARDEN}
LINES = sorted((code, path[-1]) for path, code in CODES.items())


def cells(form="{} {}"):
    return [[form.format(*label) for label in row] for row in GARDEN]


def tree_of(save, rows, **options):
    return read_dataset(None, save(table(rows), "tree.csv"), ReadOptions(**options)).taxonomy


@pytest.mark.parametrize("form", ["{} {}", "{} - {}", "{}. {}", "{}: {}"])
def test_a_levels_cell_is_split_into_code_and_name(save, form):
    assert dict(tree_of(save, [["Division", "Groupe"], *cells(form)]).codes) == CODES


def test_one_level_may_have_codes_where_another_has_none(save):
    tree = tree_of(save, [["level1", "level2"], *([" ".join(top), leaf[1]] for top, leaf in GARDEN)])
    assert set(tree) == set(CODES) and dict(tree.codes) == {("Plants",): "01", ("Tools",): "02"}


@pytest.mark.parametrize(
    "names",
    [
        ("3D printers", "4K Screens"),
        ("10 mm", "12 mm"),
        ("2023 Budget", "2024 Forecast"),
        ("1 bedroom", "2 bedrooms"),
        ("01 Roses", "Tulips"),
    ],
)
def test_a_name_that_begins_with_a_number_stays_whole(save, names):
    rows = [["Shop", names[0]], ["Shop", names[1]]]
    tree = tree_of(save, [["level1", "level2"], *rows])
    assert set(tree) == {("Shop",), *map(tuple, rows)} and not tree.codes


def test_with_no_code_column_asked_for_the_cells_stay_whole(save):
    tree = tree_of(save, [["level1", "level2"], *cells()], taxonomy_code_column="")
    assert ("01 Plants", "01.1 Roses") in tree and not tree.codes


@pytest.mark.parametrize("layout", ["levels", "path", "cell", "code"])
def test_data_may_give_its_labels_as_the_taxonomys_cells_do(save, layout):
    rows = [*cells(), ["02 Tools", "02.8 Other"]]
    tree = save(table([["level1", "level2"], *rows]), "tree.csv")
    given = {
        "levels": [["level1", "level2"], *rows],
        "path": [["label"], *([" > ".join(row)] for row in rows)],
        "cell": [["label"], *(row[1:] for row in rows)],
        "code": [["label"], *([row[1].split()[0]] for row in rows)],
    }[layout]
    texts = ["text", *(f"a thing for the garden, number {n}" for n in range(len(rows)))]
    data = read_dataset(save(table([[text, *row] for text, row in zip(texts, given, strict=True)])), tree)
    assert labels(data) == [
        *([(top[1], leaf[1])] for top, leaf in GARDEN[:-1]),
        [("Tools", "Other (02.9)")],
        [("Tools", "Other (02.8)")],
    ]
    assert len(data.taxonomy) == len(CODES) + 1


@pytest.mark.parametrize("end", [["", "All rights reserved"], ["Source : the garden office"]])
def test_a_footnote_does_not_cost_a_list_its_codes(save, end):
    lines = ["Garden goods", "", *(f"{code} - {name}" for code, name in LINES), *end]
    data = read_dataset(None, save("\n".join(lines), "tree.txt"))
    assert dict(data.taxonomy.codes) == CODES
    assert any(f"left out row {len(lines)}" in warning for warning in data.warnings)


def test_dashes_that_show_the_depth_are_no_part_of_a_name(save):
    rows = [[code, "- " * code.count(".") + name] for code, name in LINES]
    assert dict(tree_of(save, [["code", "name"], *rows]).codes) == CODES


def test_a_tree_is_listed_in_the_order_of_its_codes(save):
    tree = tree_of(save, [["code", "name"], *LINES])
    assert [tree.codes[path] for path in tree.in_code_order()] == [code for code, _ in LINES]
