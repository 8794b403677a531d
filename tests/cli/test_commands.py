import csv
import json
import subprocess
import sys

import pytest

from htc_core.explain import trust
from htc_core.runs.run import Run
from tests.support import AWKWARD_TEXTS, htc


def lines(text):
    return [json.loads(line) for line in text.splitlines()]


def test_train_prints_only_the_folder_and_its_results_are_there(encoder, data_file, workspace):
    result = htc(
        "train", data_file, "--dev", data_file, "--preset", "quick", "--encoder", encoder, "--seed", 3
    )
    assert (result.returncode, result.stdout) == (0, f"{workspace.home / 'planted'}\n")
    assert "on the dev split" in result.stderr and "so it is not used as dev" in result.stderr
    manifest = workspace.find("planted").manifest
    assert (manifest.settings.seed, manifest.data.documents) == (3, {"train": 102, "dev": 18, "test": 0})


def test_check_prints_the_contracts_json(call, tmp_path):
    (tmp_path / "a.csv").write_text("text,label\nhello,A > x\nbye,A\n")
    status, out, _ = call("check", tmp_path / "a.csv", "--json")
    report = json.loads(out)
    assert (status, report["documents"]) == (0, 2)
    assert [(label["path"], label["documents"]) for label in report["labels"]] == [
        (["A"], 2),
        (["A", "x"], 1),
    ]
    assert ": x" in report["warnings"][0]
    assert "        1    x\n" in call("check", tmp_path / "a.csv")[1]


def test_check_takes_a_taxonomy_alone_and_refuses_a_doubt_when_strict(call, tmp_path):
    (tree := tmp_path / "t.csv").write_text("id,parent,name,description\n01,,A,About it\n")
    label = json.loads(call("check", "--taxonomy", tree, "--json", "--strict")[1])["labels"][0]
    assert (label["path"], label["documents"], label["code"], label["description"]) == (
        ["A"],
        0,
        "01",
        "About it",
    )
    assert "A  [01]" in call("check", "--taxonomy", tree)[1] and call("check")[0] == 2
    (tmp_path / "a.csv").write_text("text,label\nhello,CI/CD\nbye,UI/UX\n")
    for command in ("check", "train"):
        status, _, error = call(command, tmp_path / "a.csv", "--strict")
        assert status == 2 and "--path-separator" in error


def test_predict_gives_one_result_for_each_row_in_order(call, run, tmp_path):
    (tmp_path / "in.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in AWKWARD_TEXTS))
    rows = lines(call("predict", "planted", tmp_path / "in.jsonl")[1])
    assert [row["text"] for row in rows] == AWKWARD_TEXTS
    assert rows[5] == {
        "text": "",
        "paths": [],
        "source": "model",
        "truncated": False,
        "needs_review": True,
        "out_of_scope": True,
        "familiarity": 0,
        "keywords": [],
        "columns": {"text": ""},
    }
    assert rows[-1]["truncated"] and rows[-1]["paths"][0].keys() == {"path", "code", "probability", "steps"}
    assert call("predict", run.folder, tmp_path / "in.jsonl", "--out", tmp_path / "out")[:2] == (0, "")
    assert lines((tmp_path / "out").read_text(encoding="utf-8")) == rows


def test_explain_takes_gold_labels_where_a_row_has_them(call, run, tmp_path):
    (tmp_path / "in.csv").write_text("text,label\nthe walrus,Shipping > Late\nthe walrus,\n")
    gold, predicted = lines(call("explain", "planted", tmp_path / "in.csv")[1])
    assert (gold["source"], [label["path"] for label in gold["labels"]]) == (
        "gold",
        [["Shipping"], ["Shipping", "Late"]],
    )
    assert (predicted["source"], predicted["labels"][-1]["path"]) == ("predicted", ["Billing", "Other"])
    walrus = predicted["labels"][-1]["words"][1]
    assert walrus == {"start": 4, "end": 10, "score": walrus["score"], "kept": True}


def test_explain_warns_about_the_papers_generator(call, paper_trained, data_file):
    assert "as well as chance" in call("explain", paper_trained.folder, data_file)[2]


def test_evaluate_scores_what_predict_outputs_and_names_unknown_labels(call, run, tmp_path):
    stored = json.loads(call("evaluate", "planted", "--json")[1])
    afresh = json.loads(call("evaluate", "planted", run.folder / "splits" / "test.jsonl", "--json")[1])
    assert stored == afresh | {"split": "test"} and stored["documents"] == 60
    (tmp_path / "new.csv").write_text("text,label\nthe walrus,Billing > New\n")
    _, out, err = call("evaluate", "planted", tmp_path / "new.csv", "--json")
    assert (json.loads(out)["micro_f1"], json.loads(out)["macro_f1"]) == (0.5, pytest.approx(1 / 3))
    assert "counted as missed: New in 1 document" in err


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["check", "missing.csv"], "There is no file missing.csv"),
        (["train", "{data}", "--epochs", "-1"], "epochs cannot be -1"),
        (["train", "{data}", "--out", "{run}"], "already holds a run"),
        (["train", "{data}", "--device", "cuda:99"], "no device 'cuda:99'"),
        (["train", "{data}", "--encoder", "no/such"], "'no/such' could not be fetched"),
        (["train", "{data}", "--from-run", "planted", "--preset", "paper"], "Use --preset standard"),
        (["predict", "nothing", "{data}"], "There is no run 'nothing'"),
        (["predict", "planted", "{data}", "--out", "{data}"], "is the input file"),
        (["predict", "planted", "{data}", "--precision", "95"], "such as 0.95"),
        (["predict", "planted", "{data}", "--precision=0.9", "--overall-precision=0.9"], "not both"),
        (["predict", "planted", "{data}", "--top", "0"], "Ask for 1 to 100"),
        (["predict", "planted", "{data}", "--out", "{data}.xls"], "End its name in .csv"),
        (["review", "planted", "--accept", "1"], "not in the queue"),
        (["review", "planted", "--skip", "9999"], "no training document 9999"),
        (["review", "planted", "--correct", '1=["Billing"]'], "--correct cannot be"),
        (["app", "--host", "0.0.0.0"], "needs a sign-in"),
    ],
)
def test_a_mistake_exits_with_2_and_one_message(call, run, data_file, arguments, words):
    status, out, err = call(*(word.format(data=data_file, run=run.folder) for word in arguments))
    assert (status, out) == (2, "")
    assert words in err.splitlines()[-1] and "Traceback" not in err


def test_resume_finishes_a_failed_run_once_its_cause_is_mended(call, encoder, data_file, tmp_path):
    out = tmp_path / "run"
    assert (
        call("train", data_file, "--preset=quick", "--encoder", encoder, "--device=cuda:99", "--out", out)[0]
        == 2
    )
    assert call("resume", out, "--device=cpu")[:2] == (0, f"{out}\n")
    assert Run(out).job.status().state == "finished"


def test_predict_keeps_the_files_columns_and_backs_off(call, run, tmp_path):
    usual = next(document.text for document in run.documents("train") if "walrus" in document.text)
    (tmp_path / "in.csv").write_text(f"id,text,probability\n007,{usual},x\n2,,y\n")
    assert (
        call("predict", "planted", tmp_path / "in.csv", "--precision=0.6", "--out", tmp_path / "out.csv")[0]
        == 0
    )
    first, blank = csv.DictReader((tmp_path / "out.csv").read_text(encoding="utf-8-sig").splitlines())
    assert (first["id"], first["probability"], first["predicted_level_1"]) == ("007", "x", "Billing")
    assert float(first["probability_new"]) >= 0.6 and first["keywords"].startswith("walrus")
    assert (first["needs_review"], blank["needs_review"], blank["id"]) == ("False", "True", "2")
    _, out, err = call("predict", "planted", tmp_path / "in.csv", "--precision=0.9999")
    assert "out of this model's reach" in err and lines(out)[0]["paths"] == []
    assert lines(out)[0]["best_guess"][0]["path"] == ["Billing", "Other"]


def test_the_version_is_printed(call):
    assert call("--version")[:2] == (0, "htc 0.2.0\n")


def test_evaluate_prints_the_baseline_and_writes_a_report(call, run, tmp_path):
    out = call("evaluate", "planted", "--report", tmp_path / "report.html")[1]
    assert "SVM baseline" in out and "Exact-path accuracy" in out and "Needs review" in out
    assert "Billing › Refund" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert json.loads(call("evaluate", "planted", "--json", "--no-baseline")[1])["baseline"] is None


def test_faithfulness_is_printed_and_stored(call, run):
    result = json.loads(call("faithfulness", "planted", "--documents=12", "--json")[1])
    assert (result["documents"], result["shares"], result["beats_random"]) == (
        12,
        [0.01, 0.05, 0.1, 0.2, 0.5],
        True,
    )
    assert list(trust.stored(run).methods) == ["generator", "integrated_gradients", "random"]
    assert "Comprehensiveness" in call("faithfulness", "planted", "--documents=10")[1]


def test_a_reviewed_label_reaches_the_export_and_a_new_run_that_can_be_compared(
    call, run, workspace, tmp_path
):
    assert (
        call(
            "review", "planted", "--correct", '2=[["Billing", "New"]]', "--export", tmp_path / "mended.jsonl"
        )[0]
        == 0
    )
    assert lines((tmp_path / "mended.jsonl").read_text())[1]["labels"] == [["Billing", "New"]]
    assert call("review", "planted", "--train")[1] == f"{workspace.home / 'planted-mended'}\n"
    mended = workspace.find("planted-mended")
    changed = [
        new.labels
        for old, new in zip(run.documents("train"), mended.documents("train"), strict=True)
        if old != new
    ]
    assert changed == [(("Billing", "New"),)] and mended.documents("test") == run.documents("test")
    result = json.loads(call("compare", "planted-mended", "planted", "--json")[1])
    assert (result["documents"], result["labels_added"], list(result["settings"])) == (
        60,
        [["Billing", "New"]],
        ["data"],
    )
    assert "Only planted-mended has Billing › New" in call("compare", "planted-mended", "planted")[1]


def test_importing_the_package_and_checking_a_file_load_no_heavy_library(data_file, encoder):
    script = (
        "import sys, htc_core, htc_core.cli\n"
        f"htc_core.cli.app(['check', {str(data_file)!r}, '--encoder', {encoder!r}], standalone_mode=False)\n"
        "print({'torch', 'streamlit', 'transformers', 'fastapi'} & set(sys.modules))"
    )
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert "reads every text whole" in output and output.endswith("set()\n")
