"""One tree, in the layouts, languages and code styles in which publishers ship their classifications."""

import random

import pytest

from htc_core import ReadOptions, UserError, read_dataset
from htc_core.domain.messages import for_terminal
from tests.files.saving import labels, table, workbook

# Each label's depth and name, in tree order.
OUTLINE = [
    (1, "Boats and their parts"),
    (2, "Hulls"),
    (3, "Hulls of wood, carvel or clinker"),
    (3, "Other"),
    (2, "Rigging; sails"),
    (3, "Masts"),
    (3, "Ropes"),
    (3, "Other"),
    (1, "Harbour services"),
    (2, "Mooring"),
    (3, "Mooring"),
    (2, "Repairs on land"),
    (3, "Painting"),
    (3, "Engine work"),
]
CODES = {
    "dotted": "01 01.1 01.1.1 01.1.9 01.2 01.2.1 01.2.2 01.2.9 02 02.1 02.1.0 02.2 02.2.1 02.2.2",
    "digits": "1 11 111 119 12 121 122 129 2 21 210 22 221 222",
    "sections": "A 01 01.1 01.9 02 02.1 02.2 02.9 B 05 05.0 06 06.1 06.2",
    "lettered": "C C1 C11 C19 C2 C21 C22 C29 D D1 D11 D2 D21 D22",
    "checked": "03000000-1 03100000-2 03110000-5 03190000-7 03200000-3 03210000-6 03220000-9 03290000-0 "
    "30000000-9 30100000-0 30110000-3 30200000-1 30210000-4 30220000-7",
    "pairs": "10000000 10100000 10101500 10101600 10110000 10111500 10112000 10112100 "
    "11000000 11100000 11101500 11110000 11111500 11111600",
    "ranges": "A00-B99 A00-A09 A00 A09 B00-B19 B00 B01 B19 C00-D48 C00-C14 C00 C15-C26 C15 C16",
    "unrelated": "t:71 t:12 t:95 t:31 t:48 t:27 t:66 t:83 t:54 t:19 t:41 t:38 t:76 t:22",
}
HEADINGS = [
    ("Code", "Libellé", "Code parent", "Niveau", "Note explicative", "Ordre", "Section Division Groupe"),
    ("Kode", "Navn", "Overordnet", "Trin", "Omfatter", "Nr.", "Afsnit Hovedgruppe Gruppe"),
    ("Schlüssel", "Titel", "Oberbegriff", "Ebene", "Erläuterung", "Lfd. Nr.", "Abschnitt Abteilung Gruppe"),
    ("代码", "名称", "上级", "层级", "说明", "序号", "门类 大类 中类"),
    ("CODE", "FR", "UP", "LVL", "REMARKS", "SEQ", "L1 L2 L3"),
    ("2022 Boat Code", "2022 Boat Title", "Part of", "Digits", "Includes", "Seq. No.", "Major Minor Unit"),
]
LAYOUTS = ("codes", "parents", "row numbers", "depths", "steps", "filled steps", "named steps", "levels")


def lineages(outline):
    """For each label, the places of its ancestors and its own."""
    found = [()]
    for place, (depth, _) in enumerate(outline):
        found.append((*found[-1][: depth - 1], place))
    return found[1:]


def published(layout, outline, codes, rng):
    """A table's rows, with its columns in any order that keeps the levels side by side."""
    code, name, parent, depth, note, order, levels = rng.choice(HEADINGS)
    names, rows = [name for _, name in outline], lineages(outline)
    levels = list(enumerate([*levels.split(), "Extra"][: max(map(len, rows))]))
    if layout == "levels":
        inner = {place for row in rows for place in row[:-1]}
        rows = [row for row in rows if row[-1] not in inner]

    def column(heading, cell):
        return [heading, *map(cell, rows)]

    def stepped(cells, filled):
        return [
            column(
                heading, lambda row, n=n: cells[row[n]] if n == len(row) - 1 or (filled and row[n:]) else ""
            )
            for n, heading in levels
        ]

    own_code, own_name = column(code, lambda row: codes[row[-1]]), column(name, lambda row: names[row[-1]])
    numbers = column(order, lambda row: row[-1] + 1)
    pairs = [
        [[f"{cells[0]} {code}", *cells[1:]], [f"{words[0]} {name}", *words[1:]]]
        for cells, words in zip(stepped(codes, True), stepped(names, True), strict=True)
    ]
    turn = rng.choice([1, -1])
    groups = {
        "codes": [[own_code], [own_name]],
        "parents": [[own_code], [own_name], [column(parent, lambda row: codes[row[-2]] if row[1:] else "")]],
        "row numbers": [[own_code], [own_name], [column(parent, lambda row: row[-2] + 1 if row[1:] else "")]],
        "depths": [[own_code], [own_name], [column(depth, len)]],
        "steps": [stepped(codes, False), [own_name]],
        "filled steps": [stepped(codes, True), [own_name]],
        "named steps": [stepped(names, rng.random() < 0.5), [own_code]],
        "levels": [[one for pair in pairs for one in pair[::turn]]],
    }[layout]
    remarks = column(
        note, lambda row: f"Kind {row[-1]} takes in all that is sold as {names[row[-1]]}, new or used."
    )
    extras = [[remarks], [column("2024", lambda row: "2024-01-01")]]
    groups += [group for group in extras if rng.random() < 0.4]
    rng.shuffle(groups)
    if layout == "row numbers" or (layout != "levels" and rng.random() < 0.3):
        groups.insert(0, [numbers])
    columns = [one for group in groups for one in group if one[0] != "2024"]
    columns += [["Gültig ab", *one[1:]] for group in groups for one in group if one[0] == "2024"]
    return [list(row) for row in zip(*columns, strict=True)]


def saved(rows, rng):
    titles = rng.choice([[], [], [["Boat classification, 2nd edition"], []], [["Valid from:", "spring"]]])
    separator = rng.choice([",", ";", "\t", "|", "xlsx"])
    if separator == "xlsx":
        return workbook({"Tree": titles + rows}), "tree.xlsx"
    return table(titles + rows, delimiter=separator), "tree.csv"


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("style", CODES)
def test_every_dress_gives_the_names_and_the_codes_with_no_doubt(save, layout, style):
    if (layout, style) == ("codes", "unrelated"):
        layout = "parents"
    codes, rng = CODES[style].split(), random.Random(f"{layout} {style}")
    expected = {tuple(OUTLINE[at][1] for at in row): codes[row[-1]] for row in lineages(OUTLINE)}
    for _ in range(4):
        rows = published(layout, OUTLINE, codes, rng)
        tree = read_dataset(None, save(*saved(rows, rng)))
        assert (tree.taxonomy.codes, tree.warnings) == (expected, []), rows[:3]


NACE = """Section,Division,Class,Activity,Activité,ISIC
A,,,Boats,Bateaux,
,01,,Hulls,Coques,
,,01.1,Wooden hulls,Coques en bois,0111
,,01.2,Steel hulls,Coques en acier,0112
B,,,Harbours,Ports,
,05,,Mooring,Amarrage,
"""


def test_two_columns_of_names_are_a_doubt_that_a_flag_settles(save):
    tree = read_dataset(None, file := save(NACE))
    assert tree.taxonomy.codes[("Boats", "Hulls", "Steel hulls")] == "01.2"
    assert "--taxonomy-name-column 'Activité'" in for_terminal(str(tree.doubts[0]))
    chosen = read_dataset(None, file, ReadOptions(taxonomy_name_column="activité", strict=True))
    assert chosen.taxonomy.codes[("Ports", "Amarrage")] == "05"
    assert "not used: Activity, ISIC" in chosen.reading[-1]


def test_flags_read_a_table_whose_cells_tell_nothing(save):
    file = save("one,two,three,four\nhull,Boats,,afloat\nmast,Spars,hull,aloft\nkeel,Fins,hull,below\n")
    columns = {"code": "one", "name": "two", "parent": "three", "description": "four"}
    options = {f"taxonomy_{role}_column": heading for role, heading in columns.items()}
    tree = read_dataset(None, file, ReadOptions(**options, strict=True)).taxonomy
    assert tree.codes == {("Boats",): "hull", ("Boats", "Spars"): "mast", ("Boats", "Fins"): "keel"}
    assert tree.descriptions[("Boats", "Fins")] == "below"
    flat = ReadOptions(**options | {"taxonomy_parent_column": ""}, strict=True)
    assert read_dataset(None, file, flat).taxonomy.paths == (("Boats",), ("Fins",), ("Spars",))
    levels = ReadOptions(taxonomy_level_columns=("four", "two"), taxonomy_header_row=1, strict=True)
    assert ("aloft", "Spars") in read_dataset(None, file, levels).taxonomy
    with pytest.raises(UserError, match="no column 'five'\\. Choose from one, two, three, four"):
        read_dataset(None, file, ReadOptions(taxonomy_name_column="five"))


def test_names_are_taken_in_one_language_with_its_definitions(save):
    header = ["URI", "Level1/Code", "Level2/Code", "Name (fr)", "Definition (fr)", "Name (en-GB)"]
    rows = [
        [*header, "Definition (en-GB)"],
        ["http://x.test/1", "t:1", "", "Bateaux", "Tout ce qui flotte", "Boats", "All that floats"],
        ["http://x.test/2", "", "t:2", "Mâts", "Ce qui porte la voile", "Masts", "What holds a sail"],
    ]
    file = save(workbook({"Topics": rows}), "a.xlsx")
    assert read_dataset(None, file).taxonomy.descriptions[("Boats", "Masts")] == "What holds a sail"
    french = read_dataset(None, file, ReadOptions(language="fr", strict=True)).taxonomy
    assert (french.descriptions[("Bateaux",)], french.codes[("Bateaux",)]) == ("Tout ce qui flotte", "t:1")


def test_words_that_are_left_unused_beside_bare_codes_are_a_doubt(save):
    tree = read_dataset(None, save("Kode;Navn\n1;Boats\n11;\n12;\n2;\n21;\n22;\n"))
    assert "--taxonomy-name-column Navn" in for_terminal(str(tree.doubts[0]))


def test_a_tree_with_more_labels_than_cells_is_a_doubt(save):
    links = [
        f"{a}{n}\t{b}{n + 1}\n" for n in range(6) for a in ("left ", "right ") for b in ("left ", "right ")
    ]
    assert "makes 254 labels of 48 cells" in str(read_dataset(None, save("".join(links))).doubts[-1])


@pytest.mark.parametrize(
    "text",
    [
        "Boat classes\n1 Boats\n11 Hulls\n12 Masts\n2 Ports\n21 Quays\n",
        "Classes of boats,,\n1,Boats,\n,11,Hulls\n,12,Masts\n2,Ports,\n,21,Quays\n",
        "Kode,Navn\n1,Boats\n11,Hulls\n12,Masts\n2,Ports\n21,Quays\nSource: the harbour office,\n",
        "1;Boats\n11;Hulls\n12;Masts\n2;Ports\n21;Quays\n",
    ],
    ids=["one column", "indented pairs", "footnote", "no header"],
)
def test_titles_and_footnotes_are_no_labels(save, text):
    tree = read_dataset(None, save(text), ReadOptions(strict=True)).taxonomy
    assert [tree.codes[path] for path in tree] == ["1", "11", "12", "2", "21"] and ("Ports", "Quays") in tree


def test_numbers_that_start_again_in_each_branch_are_joined(save):
    text = "Afsnit,Gruppe,Navn\n1,,Boats\n1,1,Hulls\n1,2,Masts\n2,,Ports\n2,1,Quays\n"
    assert read_dataset(None, save(text)).taxonomy.codes[("Ports", "Quays")] == "2.1"


def test_past_two_digits_each_digit_is_a_level_even_without_a_leading_zero(save):
    codes = [3000000, 3100000, 3110000, 3111000, 30000000, 30100000, 31000000, 31100000]
    file = save(workbook({"CPV": [["Code", "DE"], *([code, f"Ware {code}"] for code in codes)]}), "a.xlsx")
    tree = read_dataset(None, file).taxonomy
    assert {int(code): len(path) for path, code in tree.codes.items()} == dict(
        zip(codes, [1, 2, 3, 4, 1, 2, 1, 2], strict=True)
    )


def test_siblings_of_one_name_are_told_apart_by_their_codes(save):
    tree = read_dataset(None, save("id,parent,name\n1,,Boats\n2,1,Other\n3,1,Other\n"))
    assert tree.taxonomy.children(("Boats",)) == [("Boats", "Other (2)"), ("Boats", "Other (3)")]
    assert "'Other (2)'" in tree.warnings[0]


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (b"%PDF-1.7\n\xe2\xe3\x00 stream", "a PDF file"),
        (
            b'<?xml version="1.0"?>\n<!DOCTYPE ClaML SYSTEM "ClaML.dtd">\n<ClaML version="2.0.0">',
            "a ClaML file",
        ),
        (b'<ClaML version="2.0.0"><Class code="A00"/></ClaML>', "a ClaML file"),
        (b"format-version: 1.2\n\n[Term]\nid: X:1\nname: hull\n", "an OBO file"),
        (b"ontology: boats\n\n[Term]\nid: X:1\nname: hull\n", "an OBO file"),
    ],
)
def test_other_formats_of_classifications_are_refused_by_name(save, content, kind):
    for arguments in ([save(content)], [None, save(content)]):
        with pytest.raises(UserError, match=f"data.csv is {kind}"):
            read_dataset(*arguments)


@pytest.mark.parametrize("heading", ["label", "Bezeichnung"])
@pytest.mark.parametrize(("name", "doubtful"), [("HULLS OF ANY KIND", False), ("Quays", True)])
def test_codes_decide_unless_a_name_beside_one_is_another_labels(save, heading, name, doubtful):
    tree = save("code,name\n1,Boats\n11,Hulls\n12,Masts\n2,Ports\n21,Quays\n", "tree.csv")
    rows = [["11", "Hulls"], ["12", "Masts"], ["21", "Quays"]] * 2 + [["11", name]]
    content = table([["text", "nace", heading], *([f"item {n}", *row] for n, row in enumerate(rows))])
    data = read_dataset(save(content), tree)
    assert bool(data.doubts) == doubtful
    if not doubtful:
        assert labels(data)[-1] == [("Boats", "Hulls")]


def test_long_names_beside_their_codes_are_neither_the_text_nor_a_level(save):
    names = {str(code): f"Boats of the kind numbered {code}, and their parts" for code in range(110, 125)}
    tree = save(table([["code", "name"], *names.items()]), "tree.csv")
    rows = [[f"a small boat no. {n}", code, names[code]] for n, code in enumerate([*names, *[*names][:5]])]
    rows[0][2] = "Boats, reworded"
    data = read_dataset(save(table([["Ware", "Code", "category"], *rows])), tree, ReadOptions(strict=True))
    assert [(d.text, *d.labels) for d in data.documents] == [(row[0], (names[row[1]],)) for row in rows]


def test_a_quoted_empty_line_is_no_label(save):
    assert read_dataset(None, save('name\n""\nBoats\n')).taxonomy.paths == (("Boats",),)


@pytest.mark.parametrize("cell", ["Hulls; Masts", "['Hulls', 'Masts']"])
def test_one_code_does_not_stand_for_several_names(save, cell):
    tree = save("code,name\n01,Hulls\n02,Masts\n", "tree.csv")
    rows = [["text", "code", "label"], ["a", "01", "Hulls"], ["b", "02", "Masts"], ["c", "01", cell]]
    assert labels(read_dataset(save(table(rows)), tree))[2] == [("Hulls",), ("Masts",)]


def test_numbered_texts_in_place_of_the_tree_are_warned_of(save):
    file = save("ticket,text\nT1,Where is my parcel?\nT2,I was charged twice\nT3,The lamp came broken\n")
    (warning,) = read_dataset(taxonomy=file).warnings
    assert "may be a file of texts" in warning
    assert not read_dataset(taxonomy=file, options=ReadOptions(taxonomy_name_column="text")).warnings
