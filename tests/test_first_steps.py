"""The README's and the tutorial's examples, run as they are written, and the files that they use."""

import csv
import platform
import re
import shlex
from pathlib import Path

import pytest

import htc_core
from htc_core.domain.resources import APP_FOLDER, EXAMPLES
from htc_core.domain.settings import DEFAULT_ENCODER
from scripts import check_system
from tests.cli.command_lines import parse

SERVERS = ("app", "serve")  # which would never end


def table(file):
    with Path(file).open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def rows_of(workbook):
    from python_calamine import CalamineWorkbook

    header, *rows = CalamineWorkbook.from_path(workbook).get_sheet_by_index(0).to_python()
    return [dict(zip(header, row, strict=True)) for row in rows]


def column(rows, name):
    return [row[name] for row in rows]


@pytest.fixture
def follow(call, capsys, quick, workspace, tmp_path, monkeypatch):
    """Runs a page's examples in an empty folder, and returns what its Python printed."""
    monkeypatch.chdir(tmp_path)
    (tiny := Path(DEFAULT_ENCODER)).parent.mkdir()
    tiny.symlink_to(quick.encoder)  # a folder comes before the hub's model of that name

    def run_line(line):
        command, _, redirected = line.partition(" > ")
        _, *arguments = shlex.split(command, comments=True)
        if arguments[0] in SERVERS:
            assert parse(command)
            return
        status, out, errors = call(*arguments)
        assert status == 0, f"{line}\n{errors}"
        if redirected:
            Path(redirected).write_text(out, encoding="utf-8")

    def run_page(page):
        printed = ""
        text = (APP_FOLDER / page).read_text(encoding="utf-8")
        for language, code in re.findall(r"^```(\w+)\n(.*?)^```", text, re.S | re.M):
            if language == "python":
                exec(code, {})
                printed += capsys.readouterr().out
            for line in re.findall("^htc .*", code, re.M):
                run_line(line)
        return printed

    return run_page


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_readme(follow, workspace):
    printed = follow("README.md")
    assert column(rows_of("done.xlsx"), "ticket") == column(table(EXAMPLES / "inbox.csv"), "ticket")
    assert {run.name for run in workspace.runs() if run.has_results} == {"tickets", "tree"}
    assert printed == f"{htc_core.load('tickets').predict('I was charged twice')[0].labels}\n"


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_tutorial(follow):
    printed = follow("docs/tutorial.md")
    tickets, answers = column(table(EXAMPLES / "inbox.csv"), "ticket"), table(EXAMPLES / "answers.csv")
    assert column(rows_of("sheet.xlsx"), "ticket") == column(answers, "ticket")  # they are the random sample
    given = {row["ticket"]: row["answer"].replace("fits none", "") for row in answers}
    for coded in (rows_of("coded.xlsx"), table("coded.csv")):
        assert column(coded, "ticket") == tickets
        assert {row["ticket"]: row["codes"] for row in coded if row["source"] == "person"} == given
        assert sum(row["source"] == "model" and bool(row["codes"]) for row in coded) == 173
    assert "2025-12" in Path("findings.html").read_text(encoding="utf-8")
    counts = {code: [*map(int, figures)] for code, *figures in map(str.split, printed.splitlines())}
    assert set(counts) == set(column(table(EXAMPLES / "tree.csv"), "code"))
    assert all(low <= size <= high for size, low, high in counts.values())
    assert htc_core.Collection("pile").taxonomy.depth == 2
    assert column(rows_of("classified.xlsx"), "ticket") == tickets


def test_the_examples_read_with_no_doubt_and_share_one_tree():
    strict = htc_core.ReadOptions(strict=True)
    tickets = htc_core.read_dataset(EXAMPLES / "tickets.csv", None, strict)
    tree = htc_core.read_dataset(None, EXAMPLES / "tree.csv", strict).taxonomy
    assert len(tickets.documents) == 227 and set(tickets.taxonomy) == set(tree)
    assert len(tree) == len(tree.codes) == len(tree.descriptions) == 20


def test_copying_the_examples_replaces_nothing(call, tmp_path):
    (tmp_path / "tree.csv").write_text("mine")
    status, out, errors = call("examples", tmp_path)
    assert status == 0 and "Kept your own tree.csv" in errors
    assert (tmp_path / "tree.csv").read_text() == "mine"
    assert {Path(line).name for line in out.splitlines()} == {file.name for file in EXAMPLES.iterdir()}
    assert (tmp_path / "inbox.csv").read_bytes() == (EXAMPLES / "inbox.csv").read_bytes()
    status, _, errors = call("examples", tmp_path / "tree.csv")
    assert status == 2 and "is a file" in errors


def test_the_readme_installs_the_pinned_torch():
    readme, pins = (
        (APP_FOLDER / name).read_text(encoding="utf-8") for name in ("README.md", "requirements.txt")
    )
    assert re.findall(r"torch==\S+", readme) == re.findall(r"torch==\S+", pins)


@pytest.mark.parametrize(
    ("python", "system", "machine", "version", "said"),
    [
        ("3.11.0", "Linux", "x86_64", "2.28", ""),
        ("3.14.2", "Linux", "aarch64", "2.41", ""),
        ("3.13.1", "Darwin", "arm64", "14.0", ""),
        ("3.13.1", "Darwin", "arm64", "10.16", ""),
        ("3.9.6", "Darwin", "arm64", "15.1", "this is 3.9.6"),
        ("3.15.0a1", "Linux", "x86_64", "2.41", "Python 3.11 to 3.14"),
        ("3.13.1", "Darwin", "x86_64", "15.1", "Intel"),
        ("3.13.1", "Darwin", "arm64", "13.6.1", "macOS 14 or newer"),
        ("3.13.1", "Linux", "armv7l", "2.36", "this is armv7l"),
        ("3.13.1", "Linux", "x86_64", "2.17", "glibc 2.28"),
        ("3.13.1", "Linux", "x86_64", "", "glibc 2.28"),
        ("3.13.1", "Windows", "AMD64", "", "README.md"),
    ],
)
def test_make_says_where_torch_has_no_wheel(python, system, machine, version, said, monkeypatch):
    facts = {"python_version": python, "system": system, "machine": machine, "mac_ver": (version,)}
    for name, fact in (facts | {"libc_ver": ("glibc" if version else "", version)}).items():
        monkeypatch.setattr(platform, name, lambda fact=fact: fact)
    obstacle = check_system.obstacle()
    assert said in obstacle and bool(obstacle) == bool(said)
