import json

import pytest

import htc_core
from htc_core import Collection, ReadOptions, Taxonomy, UserError
from htc_core.collection.store import Store
from htc_core.datasets.coding_index import CodingIndex, IndexEntry
from htc_core.runs.run import Run
from htc_core.services.index_file import read_index
from tests.support import PLANTED, dataset, planted_documents

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
REFUND, LATE, ACCOUNT = ("Billing", "Refund"), ("Shipping", "Late"), ("Account",)
TREE = Taxonomy(PLANTED, codes={REFUND: "01.10", LATE: "02.1", ACCOUNT: "3"})


def written(folder, content, name="index.csv"):
    (folder / name).write_text(content, encoding="utf-8")
    return folder / name


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("usual.csv", "phrase,code\nBlé dur,01.10\nRiz,02.1\n"),
        ("turned.csv", "Kode;Navn;Tekst\n01.10;Refund;Blé dur\n02.1;Late;Riz\n"),
        ("spaced.csv", "phrase, code\nBlé dur, 01.10\nRiz, 02.1\n"),
        ("bare.csv", "Blé dur,01.10\nRiz,02.1\n"),
        ("bare-names.csv", "Blé dur,Refund\nRiz,Late\n"),
        ("numbered.csv", "no,entry,label\n3,Blé dur,Billing > Refund\n4,Riz,Shipping > Late\n"),
        ("excel.csv", "phrase,code\nBlé dur,1.1\n,\nRiz,2.1\nRIZ,02.1\n"),
        (
            "lines.jsonl",
            '{"text": "Blé dur", "labels": [["Billing", "Refund"]]}\n{"text": "Riz", "labels": ["Late"]}',
        ),
    ],
)
def test_the_columns_are_known_by_what_they_hold(tmp_path, name, content):
    index, _, warnings = read_index(written(tmp_path, content, name), TREE, ReadOptions())
    assert [index.find(text) for text in (" BLE-dur.", "riz", "riz dur")] == [
        ("Blé dur", REFUND),
        ("Riz", LATE),
        None,
    ]
    assert (len(index), warnings) == (2, [])


def test_two_codes_and_unknown_codes_are_reported_and_decide_nothing(tmp_path):
    file = written(tmp_path, "phrase,code\nRiz,02.1\nPâte,01.10\npate,3\nSel,9.9\nSucre,\n")
    index, _, (twice, unknown, blank) = read_index(file, TREE, ReadOptions())
    assert [*index.phrases.values()] == ["Riz"]
    assert (
        "'Pâte' has 01.10 (row 3) and 3 (row 4)" in twice and "'9.9' in row 5" in unknown and "row 6" in blank
    )
    with pytest.raises(UserError, match="no coding index for this tree"):
        read_index(written(tmp_path, "phrase,code\nRiz,77\n"), TREE, ReadOptions())


def test_every_label_gives_examples_before_any_gives_more():
    index = CodingIndex.of([*(IndexEntry(f"a{n}", REFUND) for n in range(9)), IndexEntry("b", LATE)])
    assert {document.labels for document in index.examples(2)} == {(REFUND,), (LATE,)}


@pytest.mark.parametrize("size", [30, 120], ids=["cross-validation", "carved"])
def test_a_run_obeys_its_index_and_is_not_scored_on_it(workspace, quick, tmp_path, call, size):
    documents = planted_documents(size)
    entries = [f"{d.text.upper()},{' > '.join(d.labels[0])}" for d in documents[1:15]]
    wrong = next(path for path in (REFUND, ACCOUNT) if path not in documents[0].labels)
    file = written(tmp_path, "\n".join(["phrase,label", f"{documents[0].text},{wrong[-1]}", *entries]))
    with pytest.warns(UserWarning, match="contradicts a person's label for 1 phrase"):
        model = htc_core.train(dataset(documents), quick, index=file)
    run, phrases = Run(model.folder), {document.text for document in documents[:15]}
    assert phrases.isdisjoint(run.splits().held_out_texts)
    assert (
        model.evaluate(dataset(planted_documents(size + 12)[:15] + planted_documents(12, 5))).documents == 12
    )
    assert model.evaluate().documents == (15 if size == 30 else len(run.documents("test")))
    texts = written(tmp_path, f"text\n{documents[0].text.title()}!\n{documents[20].text}\n", "in.csv")
    _, out, _ = call("predict", run.folder, texts, "--precision=0.9999", "--min-depth=3", "--top=2")
    first, second = map(json.loads, out.splitlines())
    assert (first["source"], first["needs_review"], first["index_entry"]) == (
        "index",
        False,
        documents[0].text,
    )
    assert [entry["path"] for entry in first["paths"] + first["candidates"]] == [list(wrong)] * 2
    assert (second["source"], second["needs_review"]) == ("model", True)
    assert len(Store.find(Collection.create("copy", from_run=run.folder).name, workspace).tree().index) == 15


def test_the_phrases_alone_teach_the_model(workspace, quick, tmp_path, tickets):
    lines = [f"{d.text},{' > '.join(d.labels[0])}" for d in planted_documents(120, 3)]
    file, unseen = written(tmp_path, "\n".join(["phrase,label", *lines])), planted_documents(60)

    def right(answers):
        return sum(answer == document.labels for answer, document in zip(answers, unseen, strict=True))

    def filled():
        return right(tuple(map(tuple, row["labels"])) for row in tickets.rows(fill=True))

    def trained(**given):
        model = htc_core.train(None, quick, taxonomy=TREE, **given)
        return right(found.labels for found in model.predict([document.text for document in unseen]))

    assert trained(index=file) > 30 > 2 * trained()
    before = filled()
    tickets.index(file)
    assert filled() > 30 > 2 * before and len(Run(tickets.train(quick).folder).index) == 120


def test_a_collections_index_follows_its_labels_and_can_be_undone(tickets, workspace, tmp_path):
    def entries():
        index = Store.find("tickets", workspace).tree().index
        return {index.phrases[key]: label[-1] for key, label in index.labels.items()}

    first, second = (row["text"] for row in tickets.rows()[:2])
    tickets.label([{"id": 2, "labels": ["Account"]}])
    with pytest.warns(UserWarning, match="is 00 in the index and labelled 05"):
        said = tickets.index(written(tmp_path, f"phrase,code\n{first},02\n{second},00\n"))
    assert said == "The coding index has 2 phrases (2 new, 0 removed), and matches 2 texts."
    assert len(batch := tickets.next(100)) == 58 and first not in [row["text"] for row in batch]
    with pytest.warns(UserWarning, match="contradicts"):
        tickets.label([{"id": 1, "labels": ["Account"]}])
    tickets.index(written(tmp_path, "phrase,code\nriz,05\n"))
    tickets.rename("Refund", "Money back")
    tickets.merge("Late", "Account")
    assert entries() == {first: "Account", second: "Money back", "riz": "Account"}
    with pytest.warns(UserWarning, match="index lost 2 phrases"):
        tickets.remove("Account")
    tickets.undo()
    tickets.index(written(tmp_path, "phrase,code\nsel,00\n"), replace=True)
    assert entries() == {"sel": "Money back"}
    tickets.undo()
    assert len(entries()) == 3
