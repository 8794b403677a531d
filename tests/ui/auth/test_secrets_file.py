import pytest

from htc_core.ui.auth import policy


@pytest.fixture
def refusal(call, option, monkeypatch):
    """What `htc app` says, or None if it would serve."""
    option("server.port", 8501)
    monkeypatch.setattr("streamlit.web.cli.main", lambda *_, **__: None)

    def start(*flags):
        status, _, err = call("app", "--no-browser", *flags)
        assert "private" not in err
        return err if status == 2 else None

    return start


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        ("[auth]", "[auth", "cannot be read"),
        ("client_id =", "client_id", "line 4"),
        ("[auth]", "[auht]", "[auht] sets up no sign-in"),
        ("[auth]", "[Auth]", "[Auth] sets up no sign-in"),
        ("[auth]", "[login.google]", "[login] sets up no sign-in"),
        ("[auth]", "", "cookie_secret sets up no sign-in"),
        ("[auth]", "auth = true", "must be a section"),
        ("client_id", "clientid", "client_id"),
        ("[auth]", '[auth]\nHTC_ALLOWED_EMAILS = "a@example.org"', "HTC_ALLOWED_EMAILS under [auth]"),
        ("[auth]", '[auth]\nallowed_emails = "a@example.org"', "Write HTC_ALLOWED_EMAILS"),
        ("[auth]", 'HTC_ALLOWED_EMAILS = ["a@example.org"]\n[auth]', "Write HTC_ALLOWED_EMAILS"),
    ],
)
def test_a_slip_in_oidc_stops_the_start(secrets, oidc, refusal, right, wrong, words):
    secrets(oidc)
    assert refusal() is None and policy.has_sign_in()
    secrets(oidc.replace(right, wrong))
    assert words in refusal()


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ('HTC_PASWORD = "private"', "HTC_PASSWORD"),
        ('htc_password = "private"', "HTC_PASSWORD"),
        ('password = "private"', "HTC_PASSWORD"),
        ('HTC_PASSWORD = ""', "HTC_PASSWORD"),
        ('[database]\nHTC_PASSWORD = "private"', "HTC_PASSWORD"),
        ("HTC_READ_ONLY = true", "HTC_READ_ONLY"),
    ],
)
def test_a_key_that_has_no_effect_stops_the_start(secrets, refusal, text, meant):
    secrets(text)
    assert f"Write {meant} =" in refusal()


def test_a_file_in_another_encoding_stops_the_start(secrets, refusal):
    secrets('HTC_PASSWORD = "private"', "utf-16")
    assert "cannot be read" in refusal()


def test_other_programs_secrets_are_left_alone(secrets, refusal):
    secrets('db_password = "a"\nauthor = "b"\n[connections.db]\npassword = "c"\n[music]\nclient_id = "d"')
    assert refusal() is None and not policy.has_sign_in()


def test_a_password_in_the_file_counts_from_the_first_look(secrets):
    secrets('HTC_PASSWORD = "private"')
    assert policy.has_sign_in()


def test_the_command_opens_no_port_beyond_loopback_without_a_sign_in(secrets, refusal, monkeypatch):
    secrets("")
    monkeypatch.setattr("htc_core.cli.dashboard.listen", lambda *_: pytest.fail("it went on to listen"))
    assert "needs a sign-in" in refusal("--host", "0.0.0.0")


def test_the_command_refuses_a_name_that_is_none(refusal):
    assert "not a host's name" in refusal("--allow-host", "a.example.org,b.example.org")
