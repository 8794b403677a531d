import socket

import pytest

from htc_core import UserError
from htc_core.server.access import TOKEN, Access
from htc_core.services.serving import serve

QUESTION = {"texts": ["a private walrus"]}


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "example.org"])
def test_any_other_address_needs_a_token(host):
    with pytest.raises(UserError, match=TOKEN):
        Access(host, " ")
    access = Access(host, "sesame")
    assert access.knows_host("any.example.org:8000")
    assert access.admits("Bearer sesame") and not access.admits("")
    assert not Access(host, "sesame", ["one.example.org"]).knows_host("any.example.org")


def test_the_command_refuses_before_it_opens_a_port(call, run, monkeypatch):
    monkeypatch.delenv(TOKEN, raising=False)
    monkeypatch.setattr("htc_core.cli.serve.listen", lambda *_: pytest.fail("it went on to listen"))
    status, _, err = call("serve", "planted", "--host", "0.0.0.0")
    assert status == 2 and "needs a token" in err


def test_the_command_names_a_taken_port_a_missing_run_and_a_shared_name(call, run, trained):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "another --port" in call("serve", "planted", "--port", taken.getsockname()[1])[2]
    assert "There is no run 'absent'" in call("serve", "absent", "--port=0")[2]
    assert "Two runs are named 'planted'" in call("serve", "planted", trained.folder, "--port=0")[2]


def test_the_host_header_is_checked(trained, start):
    server = start(trained.folder, hosts=["Proxy.example.org"])
    known = ["localhost", "LOCALHOST:1", "127.0.0.1:8000", "[::1]:8000", "proxy.example.org:443"]
    unknown = ["example.org", "localhost.example.org", "127.0.0.1.example.org:80", "[", ""]
    statuses = [server.get("/health", headers={"Host": host}).status_code for host in known + unknown]
    assert statuses == [200] * len(known) + [400] * len(unknown)


def test_a_token_guards_every_route_that_names_a_run(trained, start):
    server = start(trained.folder, token="sésame:1")
    schema = server.get("/openapi.json").json()
    assert schema["security"] and server.get("/docs").ok and "planted" not in server.get("/health").text
    for path, methods in schema["paths"].items():
        for method in methods if path != "/health" else ():
            answer = getattr(server, method)(path.format(run="planted"))
            assert (answer.status_code, answer.headers["WWW-Authenticate"]) == (401, "Bearer")

    def status(**options):
        return server.post("/runs/planted/predict", QUESTION, **options).status_code

    assert status(headers={"Authorization": "bearer sésame:1".encode()}) == 200
    assert status(auth=("anyone", "sésame:1".encode())) == 200
    assert status(auth=("sésame:1".encode(), "wrong")) == 401
    for wrong in ("Bearer", "Bearer s", "Basic é!", "Basic a", "sésame:1"):
        assert status(headers={"Authorization": wrong.encode()}) == 401


def test_neither_texts_nor_credentials_are_logged_even_by_a_fault(trained, start, monkeypatch, capfd, caplog):
    server = start(trained.folder, token="private-token")
    token = {"headers": {"Authorization": "Bearer private-token"}}
    assert server.post("/runs/planted/predict?text=private", QUESTION, **token).ok
    assert server.post("/label-studio/planted/setup", {"access_token": "private"}, **token).ok
    assert server.post("/runs/planted/predict", {"texts": "private"}, **token).status_code == 422
    monkeypatch.setattr(serve, "classify_texts", lambda model, texts, *_: int(texts[0]))
    answer = server.post("/runs/planted/predict", QUESTION, **token)
    assert answer.status_code == 500 and "ValueError at " in server.log[0]
    assert "private" not in f"{answer.text} {server.log} {capfd.readouterr()} {caplog.text}"
