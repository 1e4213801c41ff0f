import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tileglide_client.input.preferences import Preferences
from tileglide_client.profile import MAX_PROFILE_BYTES, Profile, ProfileError
from tileglide_tools.cli.client_options import PlayerOptions
from tileglide_tools.errors import UsageError


@pytest.fixture
def path(tmp_path):
    return tmp_path / "profile.json"


def test_settings_and_a_key_for_each_server_outlast_the_run(tmp_path):
    path, chosen = tmp_path / "new" / "me.json", Preferences(True, 30, 0.5, True, {"up": "i"})
    first = Profile(path)
    keys = [first.key_for("ws://a"), first.key_for("ws://b")]
    first.save(chosen)

    again = Profile(path)
    assert (again.preferences, [again.key_for("ws://a"), again.key_for("ws://b")]) == (chosen, keys)
    assert keys[0] != keys[1]
    assert json.loads(path.read_text())["version"] == 1


@pytest.mark.skipif(sys.platform == "win32", reason="there the user's folder is what is private")
def test_only_its_owner_can_read_it(path):
    Profile(path).key_for("ws://a")

    assert path.stat().st_mode & 0o077 == 0


def test_clients_that_share_it_lose_nothing_of_each_others(path):
    one, other = Profile(path), Profile(path)
    with ThreadPoolExecutor(4) as pool:
        keys = list(pool.map(lambda number: Profile(path).key_for(str(number % 4)), range(12)))
    one.save(Preferences(volume=10))
    other.save(Preferences(fullscreen=True))

    assert keys == [one.key_for(str(number % 4)) for number in range(12)]
    assert Profile(path).preferences == Preferences(fullscreen=True, volume=10)


def test_a_write_that_fails_leaves_the_old_file_whole(path, monkeypatch):
    profile = Profile(path)
    before, files = path.read_bytes(), set(path.parent.iterdir())

    def fail(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(ProfileError, match="No space left"):
        profile.key_for("ws://a")
    assert (path.read_bytes(), set(path.parent.iterdir())) == (before, files)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_one_edited_by_hand_is_read_and_keeps_what_this_client_does_not_know(path, encoding):
    path.write_text('{"version": 1,\r\n"settings": {"volume": 5, "theme": "é"}}', encoding)
    profile = Profile(path)
    profile.key_for("ws://a")

    assert profile.preferences.volume == 5
    assert json.loads(path.read_text())["settings"]["theme"] == "é"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"version": 1', "not JSON"),
        ("[" * 100_000, "not JSON"),
        ('{"name": "a package"}', "not a profile"),
        ('{"version": 2}', "version 2"),
        ('{"version": 1, "settings": []}', '"settings" must be'),
        ('{"version": 1, "settings": {"volume": 101}}', '"volume" must be'),
        ('{"version": 1, "settings": {"zoom": NaN}}', '"zoom" must be'),
        ('{"version": 1, "settings": {"keys": {"up": []}}}', '"keys" must be'),
        ('{"version": 1, "server_keys": {"a": "00"}}', "key for 'a' must be 64 hex digits"),
        (" " * (MAX_PROFILE_BYTES + 1), "over 1048576 bytes"),
    ],
    ids=lambda text: text[:30].strip(),
)
def test_a_faulty_one_is_named_with_its_cause_and_left_alone(path, content, cause):
    path.write_text(content)

    with pytest.raises(ProfileError, match=f"profile.json: .*{cause}"):
        Profile(path)
    assert path.read_text() == content


class TestWhichProfileARunUses:
    @pytest.fixture(autouse=True)
    def users_own(self, path, monkeypatch):
        monkeypatch.setattr("tileglide_tools.cli.client_options.default_path", lambda: path)

    @pytest.mark.parametrize(("headless", "script"), [(True, None), (False, "input up")])
    def test_a_headless_or_scripted_one_has_none_unless_it_is_named(self, path, headless, script):
        assert PlayerOptions({}, script).open_profile(headless=headless) is None
        assert not any(path.parent.iterdir())

        PlayerOptions({}, script, path).open_profile(headless=headless)
        assert path.exists()

    def test_a_fault_stops_a_run_only_if_the_file_was_named(self, path, capsys):
        path.write_text("oops")

        assert PlayerOptions({}, None).open_profile(headless=False) is None
        assert "playing as a guest" in capsys.readouterr().err
        with pytest.raises(UsageError, match="not JSON"):
            PlayerOptions({}, None, path).open_profile(headless=False)
