import json

import pytest

from tileglide_client.address import link_fields, read_address
from tileglide_client.input.preferences import Preferences
from tileglide_client.keyring import Keyring
from tileglide_client.profile import Profile

# As version 0.1.0 wrote it, with a key for each port.
FIRST_RELEASE = {
    "version": 1,
    "settings": {"volume": 40, "zoom": 2, "keys": {"action:throw": "e"}},
    "server_keys": {
        "play": "01" * 32,
        "ws://127.0.0.1:8765": "02" * 32,
        "wss://example.org:443/game": "03" * 32,
        "ws://127.0.0.1:9000": "04" * 32,
    },
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "profile.json"


def keyring(path, url):
    return Keyring(Profile(path), url and read_address(url))


@pytest.mark.parametrize("first", [None, "localhost:9000"])
def test_loopback_has_one_key_for_play_and_every_port(path, first):
    keys = keyring(path, first).keys

    for url in (None, "127.0.0.1:8765", "http://localhost:1/x", "ws://[::1]:2", "127.0.0.2"):
        assert keyring(path, url).keys == keys


def test_no_other_address_gets_a_key_that_was_made_for_another(path):
    urls = [None, "a.test", "a.test:1", "ws://a.test/x", "wss://a.test:8765", "localhost.a.test"]
    keys = [key for url in urls for key in keyring(path, url).keys]

    assert len(set(keys)) == len(keys) == len(urls)


@pytest.mark.parametrize(
    ("url", "keys"),
    [
        (None, [1, 2, 4]),
        ("localhost", [2, 4, 1]),
        ("localhost:9000", [4, 2, 1]),
        ("localhost:9001", [2, 4, 1]),
        ("https://example.org/game/#room=ABC", [3]),
    ],
)
def test_a_profile_of_the_first_release_opens_whole_and_unchanged(path, url, keys):
    path.write_text(stored := json.dumps(FIRST_RELEASE, indent=2))

    assert [key[0] for key in keyring(path, url).keys] == keys
    assert Profile(path).preferences == Preferences(volume=40, zoom=2, keys={"action:throw": "e"})
    assert path.read_text() == stored


def test_a_name_is_remembered_for_its_address_alone(path):
    keyring(path, "a.test").remember("Åsa")

    assert [keyring(path, url).name for url in ("a.test", "b.test", None)] == ["Åsa", None, None]


def test_a_links_fields_arrive_as_typed():
    link = " https://a.test/game/#credential=ab+cd==&name=%C3%85sa%20B&room=XY\n"

    assert link_fields(link) == {"credential": "ab+cd==", "name": "Åsa B", "room": "XY"}
    assert read_address(link).page_url == "https://a.test/game/"


def test_a_bad_link_is_refused_without_its_secrets():
    with pytest.raises(ValueError, match=r"bad address 'ftp://a.test/'"):
        read_address("ftp://a.test/#recover=SECRET")
