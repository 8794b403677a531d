"""What other tools export gives the same documents."""

import io
import json
import zipfile

import pandas as pd
import pyarrow
import pyarrow.parquet
import pytest

from htc_core import ReadOptions, UserError, read_dataset
from htc_core.files.read import read_like, read_texts
from htc_core.services.train.inputs import DataRequest, read_inputs
from tests.files.saving import cells, labels, lines, table, workbook

STRICT = ReadOptions(strict=True)
NAMES = ["Engine", "Sails", "Hull"]
SETS = [
    ("The motor stalls when it is cold", ["Engine"]),
    ("A tear runs along the main seam", ["Sails"]),
    ("Water comes in below the mast", ["Hull"]),
    ("Oil seeps through a cracked plank", ["Engine", "Hull"]),
    ("Soot from the exhaust stains the jib", ["Sails", "Engine"]),
    ("The boom has gouged the deck", ["Hull", "Sails"]),
]
PATHS = [
    ("The motor stalls when it is cold", ("Engine", "Starting")),
    ("Black smoke comes out at the stern", ("Engine", "Exhaust")),
    ("A tear runs along the main seam", ("Sails", "Cloth")),
    ("The halyard jams half way up", ("Sails", "Ropes")),
    ("Nothing happens when I turn the key", ("Engine", "Starting")),
    ("The pipe behind the motor rattles", ("Engine", "Exhaust")),
    ("The jib has gone green with mould", ("Sails", "Cloth")),
    ("One sheet is frayed at its end", ("Sails", "Ropes")),
]
LEAVES = sorted({path[1] for _, path in PATHS})


def column(spell, heading="labels"):
    return table(
        [["id", "text", heading], *([n, text, spell(names)] for n, (text, names) in enumerate(SETS))]
    )


def parquet(columns, features):
    metadata = {"huggingface": json.dumps({"info": {"features": features}})}
    pyarrow.parquet.write_table(pyarrow.table(columns, metadata=metadata), content := io.BytesIO())
    return content.getvalue()


def task(text, value, **more):
    annotation = {"result": [{"from_name": "fault", "type": next(iter(value)), "value": value}], **more}
    return {"id": 1, "data": {"report": text}, "annotations": [annotation], "predictions": []}


CLASSES = {"feature": {"names": NAMES, "_type": "ClassLabel"}, "_type": "Sequence"}
SEVERAL = {
    "hashes.csv": column("#".join, "label"),
    "bars.csv": column(" | ".join, "tags"),
    "bare.csv": column(lambda names: f"[{', '.join(names)}]"),
    "tuples.csv": column(tuple),
    "sets.csv": column(set),
    "postgres.csv": column(lambda names: "{" + ",".join(names) + "}"),
    "choices.csv": column(
        lambda names: json.dumps({"choices": names}) if names[1:] else names[0], "fault_type"
    ),
    "ones.csv": table(
        [["Report", *NAMES], *([text, *(int(n in names) for n in NAMES)] for text, names in SETS)]
    ),
    "dummies.csv": table(
        [
            ["text", *(f"label_{n}" for n in NAMES)],
            *([text, *(n in names for n in NAMES)] for text, names in SETS),
        ]
    ),
    "crosses.xlsx": workbook(
        {"S": [["text", *NAMES], *([t, *("x" if n in names else "" for n in NAMES)] for t, names in SETS)]}
    ),
    "long.csv": table(
        [
            ["doc_id", "text", "tag"],
            *([n, text, name] for n, (text, names) in enumerate(SETS) for name in names),
        ]
    ),
    "fast.train": "".join(" ".join(f"__label__{n}" for n in names) + f" {text}\n" for text, names in SETS),
    "fast-last.txt": "".join(
        f"{text}\t" + " ".join(f"__label__{n}" for n in names) + "\n" for text, names in SETS
    ),
    "doccano.jsonl": lines({"id": 1, "data": text, "label": names, "Comments": []} for text, names in SETS),
    "spacy.jsonl": lines({"text": text, "cats": {n: n in names for n in NAMES}} for text, names in SETS),
    "spacy.json": json.dumps(
        [[text, {"cats": {n: float(n in names) for n in NAMES}}] for text, names in SETS]
    ),
    "github.json": json.dumps(
        [{"body": t, "labels": [{"id": 3, "name": n} for n in names]} for t, names in SETS]
    ),
    "studio.json": json.dumps(
        [task("Skipped by all of us", {"choices": ["Hull"]}, was_cancelled=True)]
        + [task(text, {"choices": names}) for text, names in SETS]
    ),
    "prodigy.jsonl": lines(
        {"text": text, "options": [{"id": i, "text": n} for i, n in enumerate(NAMES)], "answer": answer}
        | {"accept": [NAMES.index(name) for name in names]}
        for answer, rows in (("reject", [("Not a boat at all", ["Hull"])]), ("accept", SETS))
        for text, names in rows
    ),
    "prodigy-binary.jsonl": lines(
        {"text": text, "_input_hash": n, "label": name, "answer": "accept" if name in names else "reject"}
        for n, (text, names) in enumerate(SETS)
        for name in NAMES
    ),
    "classes.parquet": parquet(
        {"text": [text for text, _ in SETS], "faults": [list(map(NAMES.index, names)) for _, names in SETS]},
        {"faults": CLASSES},
    ),
}


@pytest.mark.parametrize("name", SEVERAL)
def test_several_labels_read_the_same_and_leave_no_doubt(save, name):
    data = read_dataset(save(SEVERAL[name], name), options=STRICT)
    assert [(d.text, set(d.labels)) for d in data.documents] == [
        (t, {(n,) for n in names}) for t, names in SETS
    ]


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def levels(header, cells_of):
    return table([header, *(cells_of(n, text, *path) for n, (text, path) in enumerate(PATHS))])


FILES = {f"{'/'.join(path)}/{n}.txt": f"{text}\n" for n, (text, path) in enumerate(PATHS)}
NESTED = {
    **{
        f"mark-{n}.csv": levels(["text", "label"], lambda _, text, *path, mark=mark: [text, mark.join(path)])
        for n, mark in enumerate(["--", " -- ", "##", "/", ":"])
    },
    "with-ancestors.csv": levels(
        ["text", "label"], lambda _, text, top, leaf: [text, f"{top}#{top}##{leaf}"]
    ),
    "scenario.csv": levels(
        ["id", "intent", "utt", "scenario"], lambda n, text, top, leaf: [n, leaf, text, top]
    ),
    "own-words.csv": levels(
        ["Nr", "Teil", "Meldung", "Baugruppe"], lambda n, t, top, leaf: [n, leaf, t, top]
    ),
    "replies.csv": levels(
        ["split", "prompt", "department", "intent", "answer"],
        lambda n, text, top, leaf: [
            n % 2 * "dev" or "train",
            text,
            top,
            leaf,
            f"We will look at it {n} " * 9,
        ],
    ),
    "one-hot.csv": levels(
        ["text", *sorted({" > ".join(path) for _, path in PATHS})],
        lambda _, text, *path: [text, *(int(p == path) for p in sorted({p for _, p in PATHS}))],
    ),
    "studio.json": json.dumps([task(text, {"taxonomy": [path]}) for text, path in PATHS]),
    "studio-min.json": json.dumps(
        [{"text": text, "taxonomy": [{"taxonomy": [path]}]} for text, path in PATHS]
    ),
    "folders.zip": zipped({f"boats/{name}": text for name, text in FILES.items()} | {"__MACOSX/._x": "\0"}),
    "one-file.zip": zipped({"a.csv": levels(["text", "l1", "l2"], lambda _, *row: row)}),
    "splits.json": json.dumps({"test": [["Held out", "x", "y"]], "train": [[t, *path] for t, path in PATHS]}),
}


@pytest.mark.parametrize("name", NESTED)
def test_two_levels_read_the_same_and_leave_no_doubt(save, name):
    data = read_dataset(save(NESTED[name], name), options=STRICT)
    assert sorted((d.text, *d.labels) for d in data.documents) == sorted(PATHS)


def test_a_folder_for_each_class_may_come_in_splits(tmp_path):
    others = {"train/.DS_Store": "\0", "train/Engine/a.png": "", "test/Sails/Cloth/1.txt": "Held out"}
    for name, text in ({f"train/{name}": text for name, text in FILES.items()} | others).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    data, dev, test, *_ = read_inputs(DataRequest(data=tmp_path))
    assert sorted((d.text, *d.labels) for d in data.documents) == sorted(PATHS)
    assert (dev, labels(test)) == (None, [[("Sails", "Cloth")]])
    assert [warning.split(": ")[-1] for warning in data.warnings] == ["train/Engine/a.png."]


def test_split_keys_serve_as_dev_and_test_and_are_named_where_they_are_not_read(save):
    rows = [{"text": text, "label": path[1]} for text, path in PATHS]
    file = save(json.dumps({"validation": rows[:1], "train": rows[1:6], "test": rows[6:]}), "a.json")
    assert [len(split.documents) for split in read_inputs(DataRequest(data=file))[:3]] == [5, 1, 2]
    data = read_dataset(file)
    assert "not 'validation', 'test'" in data.warnings[0]
    assert len(read_like(file, data.taxonomy).documents) == 2
    assert len(read_texts(file).documents) == 8


@pytest.mark.parametrize(
    "content",
    [
        parquet(
            {"text": [*(t for t, _ in PATHS), "None"], "y": [*(LEAVES.index(p[1]) for _, p in PATHS), -1]},
            {"y": {"names": LEAVES, "_type": "ClassLabel"}},
        ),
        levels(["text", "label", "label_name"], lambda _, text, top, leaf: [text, LEAVES.index(leaf), leaf]),
        levels(
            ["id", "title", "text", "kind"], lambda n, text, top, leaf: [n // 2, f"On {n % 7}", text, leaf]
        ),
        json.dumps({leaf: [text for text, path in PATHS if path[1] == leaf] for leaf in LEAVES}),
    ],
    ids=["ClassLabel", "label_name", "title and id", "a list for each label"],
)
def test_flat_labels_go_by_their_names(save, content):
    data = read_dataset(save(content, "data"), options=STRICT)
    assert sorted((d.text, *d.labels) for d in data.documents) == sorted((t, p[1:]) for t, p in PATHS)


def test_deep_levels_with_rare_names_are_kept_where_no_heading_tells(save):
    paths = [(f"Top {n % 2}", f"Mid {n % 4}", f"Rare name {n}")[: 2 + n % 2] for n in range(60)]
    rows = [
        [*[*path, ""][:3], f"The story number {n} runs on for quite a while"] for n, path in enumerate(paths)
    ]
    data = read_dataset(save(table(rows)))
    assert labels(data) == [[path] for path in paths] and len(data.doubts) == 1


def test_a_title_is_no_level_even_with_no_header(save):
    rows = [
        [n % 4 + 1, f"Headline number {n % 390}", f"The story {n} runs on for a while."] for n in range(400)
    ]
    assert read_dataset(save(table(rows))).taxonomy.paths == (("1",), ("2",), ("3",), ("4",))


@pytest.mark.parametrize(
    "spell", [str, lambda bits: str(bits).replace(",", ""), lambda b: " ".join(map(str, b))]
)
def test_a_vector_names_its_labels_by_place(save, spell):
    data = read_dataset(save(cells(*map(spell, ([0, 1, 0], [1, 0, 1])))))
    assert labels(data) == [[("1",)], [("0",), ("2",)]]


def test_annifs_addresses_are_looked_up_in_its_vocabulary(save):
    vocabulary = "".join(f"<http://x.test/p{n}>\t{name}\t{n}0\n" for n, name in enumerate(NAMES))
    corpus = "".join(
        f"{t}\t{' '.join(f'<http://x.test/p{NAMES.index(n)}>' for n in names)}\n" for t, names in SETS
    )
    data = read_dataset(save(corpus, "a.tsv"), save(vocabulary, "v.tsv"), STRICT)
    assert labels(data) == [[(name,) for name in names] for _, names in SETS]
    assert data.taxonomy.codes[("Hull",)] == "20"


def test_label_studio_takes_the_ground_truth_and_names_disputes(save):
    first, second = (
        task(SETS[0][0], {"choices": ["Engine"]}, ground_truth=True),
        task(SETS[1][0], {"choices": ["Hull"]}),
    )
    for one in (first, second):
        one["annotations"] += task("", {"choices": ["Sails"]})["annotations"]
    data = read_dataset(save(json.dumps([first, second]), "a.json"))
    assert labels(data) == [[("Engine",)], [("Sails",)]]
    assert "differ on 1 task, and the last annotation was taken: row 2" in data.warnings[0]


@pytest.mark.parametrize(
    "record",
    [
        {"text": "Ann sails", "label": [[0, 3, "PERSON"]]},
        {"text": "Ann sails", "labels": [{"start": 0, "end": 3, "label": "PERSON"}]},
        task("Ann sails", {"labels": ["PERSON"], "start": 0, "end": 3}),
    ],
)
def test_spans_are_refused(save, record):
    with pytest.raises(UserError, match=r"[Ss]pans"):
        read_dataset(save(lines([record, record]), "a.jsonl"))


def test_a_slip_in_a_one_hot_column_is_named_and_drops_no_label(save):
    with pytest.raises(UserError, match="row 2: Engine is neither 1 nor 0"):
        read_dataset(save(SEVERAL["ones.csv"].replace(",1,", ",?,", 1)))


def test_a_data_frames_tuples_and_dummies_are_read():
    frame = pd.DataFrame({"text": [text for text, _ in PATHS], "label": [path for _, path in PATHS]})
    assert labels(read_dataset(frame)) == [[path] for _, path in PATHS]
    dummies = pd.get_dummies(frame.assign(label=[path[1] for _, path in PATHS]), columns=["label"])
    assert labels(read_dataset(dummies)) == [[path[1:]] for _, path in PATHS]
