"""Who `play` and `join` log in as."""

from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from tests.support.command import refusal
from tileglide_client.address import link_fields, read_address
from tileglide_tools.cli.browser import one_time_redirect
from tileglide_tools.cli.client_options import PlayerOptions
from tileglide_tools.cli.identity import identify


def login(url, player=None):
    player = player or PlayerOptions({}, None)
    return identify(player, url and read_address(url), link_fields(url or ""), headless=True).login


@pytest.mark.parametrize(
    ("meant_for", "url", "is_sent"),
    [
        ("https://a.test/game/", "wss://a.test/game", True),
        ("https://a.test/game/", "wss://a.test/other", False),
        ("https://a.test/game/", "ws://a.test/game", False),
        ("https://a.test/game/", "localhost", False),
        ("https://a.test/game/", None, False),
        ("localhost:1", "127.0.0.1:1", True),
        ("localhost:1", "127.0.0.1:2", False),
        ("", "a.test", False),
        ("", "localhost", True),
        ("", None, True),
    ],
)
def test_a_credential_in_the_environment_goes_only_to_its_server(
    meant_for, url, is_sent, monkeypatch, capsys
):
    monkeypatch.setenv("TILEGLIDE_CREDENTIAL", "secret")
    monkeypatch.setenv("TILEGLIDE_CREDENTIAL_SERVER", meant_for)

    assert login(url).credential == ("secret" if is_sent else "")
    assert ("TILEGLIDE_CREDENTIAL_SERVER=" in capsys.readouterr().err) == (url == "a.test")


def test_a_link_carries_codes_and_an_option_outranks_it(tmp_path):
    player = PlayerOptions({}, None, tmp_path / "me.json", room=" MINE ")

    sent = login("http://a.test/#name=ann&recover=AB-CD&room=THEIRS&credential=a+b", player)

    assert (sent.name, sent.recovery_code, sent.room) == ("ann", "AB-CD", "MINE")
    assert sent.credential == "a+b"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--recover", "ABCD"], "needs a profile"),
        (["--room", "x" * 25], "a room code is one line of at most 24 bytes"),
        (["localhost#name=a%0Ab"], "a name is one line"),
    ],
)
def test_a_code_that_cannot_be_used_is_refused_before_connecting(words, cause):
    assert cause in refusal("join", "--headless", *words)


def test_the_link_with_the_key_is_given_out_once():
    address = urlsplit(one_time_redirect("http://a.test/#key=1", "http://a.test/"))

    def location(path):
        connection = HTTPConnection(address.netloc)
        connection.request("GET", path)
        with connection.getresponse() as response:
            return response.getheader("Location")

    assert location("/") is None
    assert [location(address.path) for _ in range(2)] == ["http://a.test/#key=1", "http://a.test/"]


@pytest.mark.parametrize(("flag", "predict"), [({}, True), ({"predict": False}, False)])
def test_the_flag_outranks_the_profiles_choice_of_prediction(flag, predict, tmp_path):
    (tmp_path / "me.json").write_text('{"version": 1, "settings": {"predict": true}}')
    player = PlayerOptions(flag, None, tmp_path / "me.json")

    assert identify(player, None, {}, headless=True).game_options(player).predict is predict
