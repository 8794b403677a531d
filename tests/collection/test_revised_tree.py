import json
import shlex
import warnings

import pytest
from openpyxl import Workbook

from htc_core import Collection, Document, Taxonomy, UserError
from htc_core.collection.store import Store
from htc_core.runs.workspace import Workspace
from tests import support
from tests.collection.test_edits import content

SHOP = "1 Billing, 2 Billing/Refund, 3 Billing/Other, 4 Shipping, 5 Shipping/Late, 6 Shipping/Other"


def tree(written):
    """From "code Parent/Name, ...", where a dash is no code."""
    rows = [entry.split(" ", 1) for entry in written.split(", ")]
    codes = {tuple(path.split("/")): code for code, path in rows}
    return Taxonomy(codes, codes={path: code for path, code in codes.items() if code != "-"})


def homes(collection):
    """Each text is the path that it was first given."""
    return {row["text"]: ", ".join(map("/".join, row["labels"])) for row in collection.rows()}


def asked(collection, revised, **more):
    return ["/".join(one.before) for one in collection.revise(revised, dry_run=True, **more) if one.question]


def offers(collection):
    state = Store.find(collection.name, Workspace()).state()
    return {text.text: sorted(map("/".join, state.successors(text))) for text in state.split_texts}


@pytest.fixture
def start(workspace, encoder, tmp_path):
    def collection(taxonomy=SHOP):
        """With a text for each leaf."""
        taxonomy = tree(taxonomy) if isinstance(taxonomy, str) else taxonomy
        made = Collection.create("shop", taxonomy, encoder=encoder)
        texts = [Document("/".join(path), (path,)) for path in taxonomy if not taxonomy.children(path)]
        made.add(support.write_jsonl(tmp_path / "texts.jsonl", texts))
        return made

    return collection


@pytest.fixture
def table(tmp_path):
    def write(text):
        (file := tmp_path / "table.csv").write_text(text)
        return file

    return write


@pytest.mark.parametrize(
    "revised",
    [
        "1 Billing, 2 Billing/Chargeback, 3 Billing/Refund, 4 Billing/Other, 5 Shipping, 6 Shipping/Late, "
        "7 Shipping/Other",
        "4 Billing, 5 Billing/Refund, 6 Billing/Other, 1 Shipping, 2 Shipping/Late, 3 Shipping/Other",
    ],
    ids=["renumbered", "swapped"],
)
def test_a_name_under_the_same_parent_keeps_its_texts_whatever_its_code(start, revised):
    (shop := start()).revise(tree(revised))
    assert list(homes(shop)) == list(homes(shop).values())
    assert shop.taxonomy.codes == tree(revised).codes


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("1 Late  fees", "9 LATE FEES"),
        ("1 Food & drink", "9 Food and drink."),
        ("1 Refund", "1 Refunds"),
        ("1 Café organisations", "1 Cafe organizations"),
        ("1 E-mail centres", "- Email centers"),
    ],
)
def test_a_respelling_is_no_question(start, before, after):
    (shop := start(before)).revise(tree(after))
    assert list(homes(shop).values()) == [after[2:]]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Hotels with a restaurant", "Hotels without a restaurant"),
        ("Repair of cars", "Repair of carts"),
        ("Wholesale of food and beverages", "Retail of food and beverages"),
        ("Vans up to 3.5 tonnes", "Vans up to 35 tonnes"),
        ("Aged < 18", "Aged > 18"),
        ("Stored at -10", "Stored at 10"),
        ("Books on C", "Books on C++"),
        ("Employers", "Employees"),
        ("Deserts", "Desserts"),
        ("かき", "かぎ"),
    ],
)
def test_a_code_with_another_name_is_a_question(start, before, after):
    shop, revised = start(f"1 {before}"), tree(f"1 {after}")
    question, _ = shop.revise(revised, dry_run=True)
    assert (question.texts, question.candidates, question.code_before) == ((before,), ((after,),), "1")
    with pytest.raises(UserError, match=r"nothing was changed.*send="):
        shop.revise(revised)
    assert homes(shop) == {before: before}
    shop.revise(revised, {"1": "1"})
    assert homes(shop) == {before: after}


def test_one_answer_for_a_parent_settles_the_labels_under_it(start):
    shop, revised = start(), tree(SHOP.replace("Billing", "Money"))
    assert asked(shop, revised) == ["Billing", "Billing/Other", "Billing/Refund"]
    assert asked(shop, revised, send={"Billing": None}) == ["Billing/Other", "Billing/Refund"]
    assert asked(shop, revised, send={"Refund": "2", "3": "3"}) == []
    assert shop.revise(revised, {"Billing": "Money"})[0][:4] == ("renamed", ("Billing",), ("Money",), 0)
    assert (homes(shop)["Billing/Other"], homes(shop)["Billing/Refund"]) == ("Money/Other", "Money/Refund")


def test_a_label_moves_with_its_name_and_code_unless_its_parent_gives_it_its_meaning(start):
    shop = start(f"{SHOP}, 7 Shipping/Late/Other")
    moved = "1 Billing, 2 Billing/Refund, 3 Billing/Other, 4 Shipping, 5 Billing/Late, 8 Billing/Late/Other"
    assert asked(shop, tree(f"{moved}, 6 Post/Other")) == ["Shipping/Other"]
    assert "Shipping/Late/Other" in asked(shop, tree(moved.replace("5 ", "9 ")))
    shop.revise(tree(moved), {"6": None})
    assert homes(shop)["Shipping/Late/Other"] == "Billing/Late/Other"


def test_the_only_catch_all_does_not_follow_its_code(start):
    shop = start("1 Billing, 2 Shipping, 3 Billing/Other")
    assert asked(shop, tree("1 Billing, 2 Shipping, 3 Shipping/Other")) == ["Billing/Other"]


def test_a_name_that_is_only_a_code_is_matched_by_a_table_alone(start, table):
    shop, revised = start(ours := "- K/64, - K/65"), tree("- K/64, - K/65, - K/66")
    assert shop.revise(tree(ours)) == []
    assert asked(shop, revised) == ["K/64", "K/65"] == asked(shop, revised, send={"K": "K"})
    shop.revise(revised, correspondence=table("64,65\n65,66\n"))
    assert homes(shop) == {"K/64": "K/65", "K/65": "K/66"}


def test_verdicts_and_descriptions_do_not_pass_to_a_reused_code(start):
    shop = start("1 Kept")
    for name, code in (("Judged", "2"), ("Described", "3"), ("Bare", "4"), ("Gone", "5")):
        shop.add_label(name, "Ours" if name == "Described" else None, code)
    shop.keyword("fee", "for", "Judged")
    shop.keyword("toll", "against", "Gone")
    revised = tree("1 Kept, 2 Two, 3 Three, 4 Four")
    assert asked(shop, revised) == ["Described", "Judged"]
    lost = [one.lost_verdicts for one in shop.revise(revised, {"Judged": "Two", "Described": None})]
    assert [*filter(None, lost)] == [("'toll' speaks against 5 Gone",)]
    assert shop.history()[0].summary.endswith("Withdrew 1 verdict: 'toll' speaks against 5 Gone.")
    assert (shop.taxonomy.verdicts, shop.taxonomy.descriptions) == ((("fee", "for", ("Two",)),), {})


def test_a_merge_and_a_removal_name_the_verdicts_that_go(start):
    (shop := start()).keyword("fee", "for", "Refund")
    shop.keyword("fee", "against", "Late")
    assert shop.merge("Refund", "Late").endswith("1 verdict: 'fee' speaks for 2 Refund.")
    assert shop.remove("Shipping").endswith("1 verdict: 'fee' speaks against 5 Late.")


def test_a_file_that_says_less_leaves_ours_alone(start):
    a, b = ("Fees",), ("Tolls",)
    shop = start(Taxonomy([a, b], {a: "Ours"}, {a: "1", b: "2"}, {a: ["Dues"]}, {a: a, b: a}, {a: "urn:a"}))
    before = shop.taxonomy.to_json()
    assert shop.revise(Taxonomy([a, b])) == [] and shop.taxonomy.to_json() == before
    shop.revise(tree("- Fees, - Tolls, 2 Fines"))
    assert (shop.taxonomy.codes, shop.taxonomy.descriptions) == ({a: "1", ("Fines",): "2"}, {a: "Ours"})


def test_a_label_that_stays_cannot_be_sent_elsewhere(start):
    with pytest.raises(UserError, match="does not retire Billing › Refund"):
        start().revise(tree(SHOP), {"2": "5"})


OLD, NEW = "1 Banks, 2 Shops, 3 Post", "1 Telecoms, 2 Finance, 3 Shops, 4 Web shops, 5 Post"


@pytest.mark.parametrize(
    "rows",
    [
        "1,2\n2,3\n2,4\n",
        "NACE Rev. 2;NACE Rev. 2.1\n1;2\n2;3\n2;4\n2;4\n",
        "Title,,,\nCode,Name,Code,Name\n1,Banks,2,Finance\n2,Shops,3,Shops\n2,Shops,4,Web shops\n",
        "new,old\n2,1\n3,2\n4,2\n",
    ],
)
@pytest.mark.parametrize("workbook", [False, True])
def test_a_table_sends_texts_to_one_successor_or_to_a_queue(start, table, rows, workbook):
    shop, file = start(OLD), table(rows)
    if workbook:
        book = Workbook()
        for line in range(9):
            book.active.append([f"Note {line}"])
        sheet = book.create_sheet()
        for row in rows.replace(";", ",").splitlines():
            sheet.append([int(cell) if cell.isdigit() else cell for cell in row.split(",")])
        book.save(file := file.with_suffix(".xlsx"))
    shop.describe("Shops", "Ours")
    before = content(store := Store.find("shop", Workspace()))
    shop.revise(tree(NEW), correspondence=file)
    assert homes(shop) == {"Banks": "Finance", "Post": "Post", "Shops": ""}
    assert offers(shop) == {"Shops": ["Shops", "Web shops"]}
    assert shop.taxonomy.descriptions == {("Shops",): "Ours"}
    with pytest.raises(UserError, match="revised one already"):
        shop.revise(tree(NEW), correspondence=file)
    after = content(store)
    shop.undo()
    assert content(store) == before
    shop.redo()
    assert content(store) == after


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1,2\n2,3\n2,44\n", r"revised taxonomy has no code '44' \(row 3\)"),
        ("1,2\n2,3\n22,4\n", r"collection has no code '22' \(row 3\)"),
        ("1,2\n2,3\n,4\n", "row 3: there is no old code"),
        ("a,b\nc,d\n", "no column of the collection's codes"),
        ("1,1,2\n2,3,3\n", "more than two columns"),
        ("1,2\n10.1,3\n10.11,4\n", r"lost zeros: '10.1' for '10.10' \(row 2\)"),
    ],
)
def test_a_bad_table_is_refused(start, table, rows, message):
    with pytest.raises(UserError, match=message):
        start(f"{OLD}, 10.1 Meat, 10.10 Meat/Raw, 10.11 Meat/Cured").revise(
            tree(NEW), correspondence=table(rows)
        )


@pytest.mark.filterwarnings("ignore:This replaced an earlier answer")
def test_pending_successors_follow_later_edits(start):
    (shop := start(OLD)).label([{"id": 3, "labels": ["Shops", "Post"]}])
    shop.revise(tree("2 Stalls, 3 Kiosks, 4 Malls, 5 Post"), {"Banks": None, "Shops": {"2", "3", "4"}})
    assert homes(shop)["Shops"] == "Post"
    revised = tree("2 Carts, 6 Vans, 3 Kiosks, 4 Malls, 5 Post")
    assert asked(shop, revised) == ["Stalls"] and shop.revise(revised, dry_run=True)[0].texts == ("Shops",)
    shop.revise(revised, {"Stalls": {"Carts", "Vans"}})
    shop.merge("Kiosks", "Post")
    shop.remove("Malls")
    assert offers(shop) == {"Shops": ["Carts", "Post", "Vans"]}


def test_the_command_changes_nothing_until_it_is_answered_as_it_says(start, call, tmp_path):
    shop = start("- Tom's => Ann's, 2 Post, 1 Banks")
    (file := tmp_path / "new.csv").write_text("id,parent,name\n1,,Telecoms\n2,,Post\n3,2,Parcels\n")
    history = shop.history()
    status, out, said = call("collection", "revise", "shop", file)
    assert (status, shop.history()) == (2, history)
    line = json.loads(out.splitlines()[0])
    assert (line["code_before"], line["documents"], line["candidates"]) == ("1", 1, [["Telecoms"]])
    answer = shlex.split(said.split(" makes it 1 Telecoms")[0].splitlines()[-1])
    assert call("collection", "revise", "shop", file, *answer)[0] == 2
    answer += shlex.split(said.split(" removes it")[-2].split(", and ")[-1])
    assert call("collection", "revise", "shop", file, *answer)[0] == 0
    assert homes(shop) == {"Banks": "Telecoms", "Post": "Post", "Tom's => Ann's": ""}


@pytest.mark.parametrize(
    ("header", "heir", "warned"), [("2025,2020", "Z", 0), ("v1,v2", "Y", 0), ("x,y", "Y", 1)]
)
def test_a_table_that_fits_either_way_round_goes_by_its_headings_or_warns(
    workspace, tmp_path, header, heir, warned
):
    old, new = ({(name,): f"c{n}" for n, name in enumerate(names)} for names in ("ABC", "XYZ"))
    collection = Collection.create("desk", Taxonomy(old, codes=old))
    (texts := tmp_path / "a.csv").write_text("text,label\none,A\n")
    collection.add(texts)
    (table := tmp_path / "table.csv").write_text(f"{header}\nc0,c1\nc1,c2\nc2,c0\n")
    with warnings.catch_warnings(record=True, action="always") as heard:
        collection.revise(Taxonomy(new, codes=new), correspondence=table)
    assert collection.rows()[0]["labels"] == [[heir]]
    assert len({str(one.message) for one in heard if "either way round" in str(one.message)}) == warned
