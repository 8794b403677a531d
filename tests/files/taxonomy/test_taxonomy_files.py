import json

import pytest

from htc_core import ReadOptions, UserError, read_dataset
from tests.support import read_taxonomy

PATHS = (("Money",), ("Money", "Card"), ("Money", "Card", "Lost, stolen"), ("Post",), ("Post", "Late"))
TABLE = """id,parent,name,description
1,,Money,
2,1,Card,Plastic
03,2,"Lost, stolen",
4,,Post,
5,4,Late,
"""
MONEY = {"name": "Money", "id": 1, "children": [{"name": "Card", "children": [{"name": "Lost, stolen"}]}]}
FORMS = {
    "table.csv": TABLE,
    "floats.csv": TABLE.replace(",1,", ",1.0,"),
    "hiagm.taxonomy": "Root\tMoney\tPost\nMoney\tCard\nCard\tLost, stolen\nPost\tLate\n",
    "pairs.txt": "Money\tCard\nCard\tLost, stolen\nPost\tLate\n",
    "pairs.csv": 'parent,child\nMoney,Card\nCard,"Lost, stolen"\nPost,Late\n',
    "paths.txt": "Money > Card > Lost, stolen\nPost > Late\n",
    "ids.txt": "# Version 1\n7 - Money > Card > Lost, stolen\n8 - Post > Late\n",
    "levels.csv": "Level 1;Level 2;Level 3\nMoney;Card;Lost, stolen\nPost;Late;\n",
    "two-headers.tsv": "System\t\t\tTiers\nUnique ID\tParent\tName\tTier 1\r\n"
    + "a\t\tMoney\t\nb\ta\tCard\t\nc\tb\tLost, stolen\t\nd\t\tPost\t\ne\td\tLate\t\n",
    "nested.json": json.dumps({"Money": {"Card": ["Lost, stolen"]}, "Post": ["Late"]}),
    "lists.json": json.dumps(PATHS),
    "own-parent.csv": 'id,parent_id,title\n1,1,Money\n2,1,Card\n3,2,"Lost, stolen"\n4,4,Post\n5,4,Late\n',
    "no-names.csv": "id;parent\nMoney;\nCard;Money\nLost, stolen;Card\nPost;\nLate;Post\n",
    "tariff.tsv": "cncode\tdescription\tparent\n"
    + "1\tMoney\tALL\n2\tCard\t1\n3\tLost, stolen\t2\n4\tPost\tALL\n5\tLate\t4\n",
    "belongs.csv": 'name,belongs to\nMoney,\nCard,Money\n"Lost, stolen",Card\nPost,\nLate,Post\n',
    "sections.csv": "section;code;description;parent\nI;TOTAL;All goods;TOTAL\n"
    + "I;1;Money;TOTAL\nI;2;Card;1\nI;3;Lost, stolen;2\nII;4;Post;TOTAL\nII;5;Late;4\n",
    "id-paths.csv": "id;name;path\n1;Money;1\n2;Card;1/2\n3;Lost, stolen;1/2/3\n4;Post;4\n5;Late;4/5\n",
    "no-header.csv": TABLE.split("\n", 1)[1].replace("Plastic", ""),
    "named.csv": "Area;Category;Subcategory;Notes\nMoney;Card;Lost, stolen;Gone\nPost;Late;;Slow\n",
    "stairs.csv": 'L1,L2,L3\nMoney,,\n,Card,\n,,"Lost, stolen"\nPost,Late,\n',
    "level-codes.csv": "Segment Code;Segment Title;Family Code;Family Title;Class Code;Class Title\n"
    + "1;Money;5;Card;9;Lost, stolen\n2;Post;6;Late;;\n",
    "bare-levels.tsv": "Money\tCard\nMoney\tCard\tLost, stolen\nPost\tLate\n",
    "depths.csv": 'level,name\n1,Money\n2,Card\n3,"Lost, stolen"\n1,Post\n2,Late\n',
    "slashes.txt": "/Money\n/Money/Card\n/Money/Card/Lost, stolen\n/Post\n/Post/Late\n",
    "described.txt": "Money > Card > Lost, stolen\tThe card is gone\nPost > Late\tSlow\n",
    "tabs.txt": "Money\n\tCard\n\t\tLost, stolen\nPost\n\tLate\n",
    "bullets.md": "# Money\n## Card\n- Lost, stolen: the card is gone\n# Post\n* Late - it has not come\n",
    "drawn.txt": "Money\n└── Card\n    └── Lost, stolen\nPost\n└── Late\n",
    "keys.yaml": "Money:\n  Card:\n    - Lost, stolen\nPost:\n  - Late\n",
    "numbered.txt": "1. Money\n1.1 Card\n1.1.1 Lost, stolen\n2. Post\n2.1 Late\n",
    "shop.txt": "# Ids\n"
    + "".join(f"gid://shop/Category/c-{n}  : {' > '.join(p)}\n" for n, p in enumerate(PATHS)),
    "children.json": json.dumps({"version": 2, "tree": [MONEY, {"name": "Post", "children": ["Late"]}]}),
    "root.json": json.dumps(
        {"name": "root", "subcategories": [MONEY, {"label": "Post", "kinds": [{"label": "Late"}]}]}
    ),
    "keys.json": json.dumps(
        {
            "Money": {"description": "Cash", "children": {"Card": ["Lost, stolen"]}},
            "Post": {"Late": "It has not come"},
        }
    ),
    "rows.jsonl": "\n".join(
        json.dumps({"id": "/".join(p), "parent": "/".join(p[:-1]), "name": p[-1]}) for p in PATHS
    ),
    **{
        f"codes-{codes[2]}.csv": "NAICS Code;NAICS Title\n"
        + "".join(f"{c};{p[-1]}\n" for c, p in zip(codes, PATHS, strict=True))
        for codes in map(
            str.split,
            (
                "1 11 111 2 21",
                "A A.1 A.1.10 B B.1",
                "X1 X1-1 X1-1-2 X10 X10-1",
                "01 01.1 01.11 02 02.1",
                "100000 101100 101110 110000 111000",
                "11-0000 11-1000 11-1010 13-0000 13-1000",
                "A 01 011 B 05",
                "31-33 321 3211 42 423",
            ),
        )
    },
}


def write(folder, name, text):
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_tree_and_no_warning(tmp_path, name):
    tree, warnings = read_taxonomy(write(tmp_path, name, FORMS[name]))
    assert (tree.paths, warnings) == (PATHS, [])


@pytest.mark.parametrize(
    "text",
    [
        "name,description\nMoney,Cards and cash\nPost,Parcels\n",
        "id,description\nMoney,Cards and cash\nPost,Parcels\n",
        "Money\tCards and cash\nPost\tAll that has to do with our parcels\n",
        "Money: Cards and cash\nPost: Parcels and letters\n",
        '{"Money": "Cards and cash", "Post": "All that has to do with our parcels"}',
        '[{"label": "Money", "definition": "Cards and cash"}, {"label": "Post"}]',
    ],
)
def test_a_description_never_becomes_a_label(tmp_path, text):
    tree = read_taxonomy(write(tmp_path, "tree", text), ReadOptions(strict=True))[0]
    assert (tree.paths, tree.descriptions[("Money",)]) == ((("Money",), ("Post",)), "Cards and cash")


@pytest.mark.parametrize(
    ("prefix", "above", "depth"), [("", [], 1), ("IAB", [], 1), ("http://x.test/p", [], 1), ("1.", ["1"], 2)]
)
def test_the_tenth_of_a_list_is_no_child_of_the_first(tmp_path, prefix, above, depth):
    codes = [*above, *(f"{prefix}{n}" for n in range(1, 13))]
    text = "code,name\n" + "".join(f"{code},Name {n}\n" for n, code in enumerate(codes))
    assert read_taxonomy(write(tmp_path, "t.csv", text), ReadOptions(strict=True))[0].depth == depth


@pytest.mark.parametrize("header", ["Subcategory,Category", "intent,domain"])
def test_level_columns_may_come_finest_first(tmp_path, header):
    tree = read_taxonomy(write(tmp_path, "t.csv", f"{header}\nCard,Money\nFee,Money\nLate,Post\n"))[0]
    assert tree.children() == [("Money",), ("Post",)]


def test_unknown_headings_over_a_few_words_are_a_doubt(tmp_path):
    tree, warnings = read_taxonomy(
        write(tmp_path, "t.csv", "Bereich,Sorte\nMoney,Card\nMoney,Fee\nPost,Late\n")
    )
    assert tree.children() == [("Money",), ("Post",)] and "taxonomy_header_row=0" in warnings[0]


def test_a_column_of_names_for_each_language_is_a_choice(tmp_path):
    file = write(tmp_path, "t.csv", "uri,label_fi,label_en\nhttp://x.test/1,vene,boat\n")
    tree, warnings = read_taxonomy(file)
    assert tree.paths == (("boat",),) and "ReadOptions(language='fi')" in warnings[0]
    assert read_taxonomy(file, ReadOptions(language="fi", strict=True))[0].paths == (("vene",),)


def test_the_names_in_a_language_may_repeat_under_several_parents(tmp_path):
    rows = "1,Card,Kortti\n11,Other,Muu\n2,Post,Posti\n21,Other,Muu\n22,Card,Kortti\n"
    tree = read_taxonomy(write(tmp_path, "t.csv", f"code,label_en,label_fi\n{rows}"))[0]
    assert tree.paths == (("Card",), ("Card", "Other"), ("Post",), ("Post", "Card"), ("Post", "Other"))


def test_a_name_repeated_down_a_chain_means_the_deepest(tmp_path):
    tree = write(tmp_path, "t.csv", "name,parent\nFood,\nRice,Food\nRice,Rice\n")
    data = read_dataset(write(tmp_path, "d.csv", "text,label\nhello,Rice\n"), tree)
    assert data.documents[0].labels == (("Food", "Rice", "Rice"),)


def test_two_parents_make_one_concept_with_one_code_but_two_others_stay_two(tmp_path):
    text = "id,parent,name\n1,,A\n2,,B\n3,1,x\n3,2,x\n4,1,Other\n5,2,Other\n"
    stored = json.dumps(read_taxonomy(write(tmp_path, "t.csv", text))[0].to_json())
    tree = read_taxonomy(write(tmp_path, "t.json", stored))[0]
    assert [(path, tree.codes[path]) for path in tree.twins(("B", "x"))] == [
        (("A", "x"), "3"),
        (("B", "x"), "3"),
    ]
    assert tree.twins(("B", "Other")) == [("B", "Other")]


def test_a_runs_own_taxonomy_file_reads_back(tmp_path):
    tree = read_taxonomy(write(tmp_path, "a.csv", TABLE))[0]
    again = read_taxonomy(write(tmp_path, "taxonomy.json", json.dumps(tree.to_json())))[0]
    assert (again.paths, again.codes, again.descriptions) == (
        PATHS,
        tree.codes,
        {("Money", "Card"): "Plastic"},
    )


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("03", [PATHS[2]]),
        ("late", [PATHS[4]]),
        ("2; 5", [PATHS[1], PATHS[4]]),
        ("['Money', 'Post', 'Late', 'Card']", [PATHS[4], PATHS[1]]),
    ],
)
def test_names_and_codes_are_looked_up_and_unused_labels_stay(tmp_path, cell, expected):
    data = read_dataset(
        write(tmp_path, "d.csv", f'text,label\nhello,"{cell}"\n'), write(tmp_path, "t.csv", TABLE)
    )
    assert list(data.documents[0].labels) == expected
    assert data.taxonomy.paths == PATHS


def test_an_unknown_name_is_refused_by_row(tmp_path):
    with pytest.raises(UserError, match="row 3: 'Nope' is not in the taxonomy"):
        read_dataset(
            write(tmp_path, "d.csv", "text,label\na,Late\nb,Nope\n"), write(tmp_path, "t.csv", TABLE)
        )


def test_a_name_that_two_labels_share_needs_its_parent(tmp_path):
    tree = write(tmp_path, "t.txt", "A > Other\nB > Other\n")
    with pytest.raises(UserError, match="row 2: 'Other' could be A › Other or B › Other"):
        read_dataset(write(tmp_path, "d.csv", "text,label\nhello,Other\n"), tree)
    data = read_dataset(write(tmp_path, "d.jsonl", '{"text": "a", "labels": ["Other", "B"]}'), tree)
    assert data.documents[0].labels == (("B", "Other"),)


def test_a_label_with_two_parents_stands_at_each_path(tmp_path):
    data = read_dataset(
        write(tmp_path, "d.csv", "text,label\nhello,y\n"), write(tmp_path, "t", "A\tx\nB\tx\nx\ty\n")
    )
    assert set(data.documents[0].labels) == {("A", "x", "y"), ("B", "x", "y")}
    assert "several parents" in data.warnings[0] and "'x'" in data.warnings[0]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Root\tA\nA\tB\nB\tC\nC\tA\n", "cycle: A > B > C > A"),
        ("id,parent,name\n1,,A\n2,9,B\n", "row 3: the parent '9' has no row"),
        ("id,parent,name\n1,,A\n1,,B\n", "row 3: the id is missing or used twice"),
        ("text,label\nIt is late,Post\nIt is lost,Post\n", "not a taxonomy"),
        ("The parcel has not come.\nMy card was taken from me.\n", "not a taxonomy"),
        ("- name: Money\n  children:\n  - name: Card\n", "not a taxonomy"),
        ('[{"heading": "Money", "children": [{"heading": "Card"}]}]', "has no name"),
        ('<tree><node name="Money"/></tree>', "no SKOS concepts|not valid RDF/XML"),
        ('{"@context": "http://127.0.0.1:1/c", "@graph": []}', "JSON-LD"),
    ],
)
def test_a_broken_taxonomy_is_refused(tmp_path, text, words):
    with pytest.raises(UserError, match=words):
        read_taxonomy(write(tmp_path, "tree.txt", text))
