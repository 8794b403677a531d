import json
import re
import socket

import pytest

from htc_core import UserError
from htc_core.domain.messages import setting
from htc_core.server import gate, replies
from htc_core.services.serving import serve
from tests.support import AWKWARD_TEXTS, planted_documents

TEXTS = [*AWKWARD_TEXTS, "half \ud83d a walrus", *(d.text for d in planted_documents(5, seed=7))]
PREDICT = "/runs/planted/predict"


@pytest.mark.parametrize(
    ("command", "options", "flags"),
    [
        ("predict", {}, []),
        ("predict", {"top": 3, "precision": 0.9}, ["--top=3", "--precision=0.9"]),
        ("predict", {"precision": 0.999}, ["--precision=0.999"]),
        (
            "predict",
            {"overall_precision": 0.8, "keywords": False},
            ["--overall-precision=0.8", "--no-keywords"],
        ),
        ("predict", {"min_depth": 2}, ["--min-depth=2"]),
        ("predict", {"precision": 0.6, "min_depth": "leaf"}, ["--precision=0.6", "--min-depth=leaf"]),
        ("explain", {}, []),
        ("explain", {"effects": True}, ["--effects"]),
    ],
)
def test_results_and_warnings_are_the_commands(server, coded, call, tmp_path, command, options, flags):
    (file := tmp_path / "texts.jsonl").write_text("".join(json.dumps({"text": t}) + "\n" for t in TEXTS))
    status, out, err = call(command, coded, file, *flags)
    answer = server.post(f"/runs/planted/{command}", {"texts": TEXTS, **options}).json()
    assert status == 0 and answer["results"] == [json.loads(line) for line in out.splitlines()]
    about_the_model = [line for line in err.splitlines() if file.name not in line]
    assert [f"Warning: {text}" for text in answer["warnings"]] == about_the_model


def test_an_answer_names_its_model(server):
    answer = server.predict("the apricot")
    assert answer.json()["results"][0]["paths"][0]["code"] == "01.1"
    assert re.fullmatch("planted@[0-9a-f]{12}", version := answer.json()["model"])
    assert answer.headers["X-HTC-Model"] == version
    assert server.get("/runs").json() == {"runs": [{"name": "planted", "model": version}]}
    assert server.get("/health").json() == {"status": "ok", "runs": 1}
    assert server.predict().json()["results"] == []


def test_explain_says_that_a_precision_has_no_effect(server):
    answer = server.post("/runs/planted/explain", {"texts": ["walrus"], "precision": 0.9}).json()
    assert "whatever its precision" in answer["warnings"][-1]


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ({}, "texts: Field required"),
        ({"texts": "secret"}, "texts: Input should be a valid list"),
        ({"texts": ["secret", None]}, "texts.1: Input should be a valid string"),
        ({"texts": ["secret"], "precison": 0.9}, "precison: Extra inputs"),
        ({"texts": ["secret"], "precision": 95}, "precision: Input should be less than 1"),
        ({"texts": ["secret"], "precision": 0.9, "overall_precision": 0.9}, "not both"),
        ({"texts": ["secret"], "top": 0}, "top: Input should be greater"),
        ({"texts": ["secret"] * (serve.MOST_TEXTS + 1)}, "at most 1000"),
        (
            {"texts": ["a", "secret".ljust(serve.TEXT_CHARACTERS + 1)]},
            "Text 2 has more than 100,000 characters",
        ),
    ],
)
def test_a_bad_request_gets_one_message_without_its_texts(server, body, words):
    answer = server.post(PREDICT, body)
    assert answer.status_code == 422 and words in answer.json()["detail"] and "secret" not in answer.text


@pytest.mark.parametrize(
    ("body", "kind", "status", "words"),
    [
        (b'{"texts": ["a"]}', "application/x-www-form-urlencoded", 422, "Content-Type: application/json"),
        (b'{"texts": [', "application/json", 422, "not valid JSON, at character 11"),
        (b'{"texts": ["a"], "precision": NaN}', "application/json", 422, "precision"),
        (b'{"texts": ["caf\xe9"]}', "application/json", 400, "parsing the body"),
        (b"[" * 100_000, "application/json", 400, "parsing the body"),
    ],
)
def test_a_body_that_is_not_json_is_refused(server, body, kind, status, words):
    answer = server.post(PREDICT, data=body, headers={"Content-Type": kind})
    assert answer.status_code == status and words in answer.json()["detail"]


def test_there_is_a_limit_on_what_one_request_has_explained(server):
    answer = server.post("/runs/planted/explain", {"texts": ["a" * serve.TEXT_CHARACTERS] * 3})
    assert answer.status_code == 422 and "200,000 characters to explain" in answer.text
    answer = server.post("/runs/planted/explain", {"texts": ["a" * 10_001], "effects": True})
    assert answer.status_code == 422 and "10,000 characters to explain with effects" in answer.text


def headers_only(server, length, route=PREDICT):
    with socket.create_connection(("127.0.0.1", int(server.url.rpartition(":")[2])), 30) as connection:
        connection.sendall(
            f"POST {route} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\n\r\n".encode()
        )
        return int(connection.recv(1000).split()[1])


def test_a_large_body_is_refused_before_it_is_sent_or_as_it_arrives(server):
    assert headers_only(server, gate.BODY_BYTES + 1) == 413
    answer = server.post(PREDICT, data=(b" " * 100_000 for _ in range(41)))
    assert answer.status_code == 413 and "4 MB" in answer.json()["detail"]


@pytest.mark.parametrize(
    ("route", "body"),
    [
        ("/models/planted", {"inputs": [0] * 20_000}),
        (PREDICT, {"texts": [0] * 20_000}),
        (PREDICT, {"texts": [], **dict.fromkeys(map(str, range(20_000)))}),
        ("/runs/planted/explain", dict.fromkeys(map(str, range(20_000)))),
        ("/v1/projects/planted/suggest-batch", {"documents": [0] * 20_000}),
        ("/label-studio/planted/predict", {"tasks": [0] * 20_000, "label_config": ""}),
    ],
)
def test_a_long_wrong_value_is_not_taken_apart_into_as_many_faults(server, monkeypatch, route, body):
    faults = []
    monkeypatch.setattr(replies, "some", lambda found: faults.extend(found) or "")
    assert server.post(route, body).status_code in (400, 422) and 0 < len(faults) <= 101


def test_a_selection_has_limits_too(server):
    route = "/label-studio/planted/predict"
    assert headers_only(server, gate.SELECTION_BYTES + 1, route) == 413
    answer = server.post(route, data=b"[" + b"{}," * (gate.BODY_VALUES // 2))
    assert answer.status_code == 413 and "commas and brackets" in answer.text


def test_a_message_names_an_option_as_the_command_does(server, monkeypatch):
    def classify(model, texts, answering, listener):
        listener.warn(message := f"Use {setting('preset', 'quick')}.")
        if texts:
            raise UserError(message)
        return []

    monkeypatch.setattr(serve, "classify_texts", classify)
    assert server.predict("walrus").json() == {"detail": "Use --preset quick."}
    assert server.predict().json()["warnings"] == ["Use --preset quick."]


def test_a_body_that_never_comes_is_given_up(server, monkeypatch):
    monkeypatch.setattr(gate, "BODY_SECONDS", 0.05)
    assert headers_only(server, 10) == 408


def test_only_the_runs_that_were_named_are_served(server, run, paper_trained):
    for name in ("paper", str(paper_trained.folder).replace("/", "%2F"), "%2E%2E"):
        assert server.predict("walrus", run=name).status_code == 404
    assert "Use one of: planted" in server.predict("walrus", run="paper").json()["detail"]


def test_a_runs_name_may_need_quoting(run, start):
    server = start(run.folder.rename(run.folder.with_name("訂單 (2)")))
    answer = server.predict("walrus", run="訂單 (2)")
    assert answer.json()["model"].startswith("訂單 (2)@") and answer.headers["X-HTC-Model"].startswith("%E8")


def test_the_docs_page_needs_only_this_server(server):
    addresses = re.findall(r"""(?:src=|href=|url: )["']([^"']+)""", server.get("/docs").text)
    assert len(addresses) == 4 and all(a.startswith("/") and server.get(a).ok for a in addresses)
    assert "/runs/{run}/predict" in server.get("/openapi.json").json()["paths"]
