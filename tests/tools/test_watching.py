import pytest

from tileglide_tools.watching import Watcher


class Edited:
    """A game whose rules name its map, and which is broken while that map is missing."""

    def __init__(self, folder):
        self.folder, self.loads, self.meanwhile = folder, [], lambda: None
        self.save("rules.py", "a.tmj")
        self.save("a.tmj", "first")
        self.watcher = Watcher([folder / "rules.py", folder / "a.tmj"], folder, self.reload)

    def save(self, name, text):
        (self.folder / name).write_text(text)

    def reload(self):
        named = self.folder / (self.folder / "rules.py").read_text()
        self.loads.append(named.read_text() if named.exists() else None)
        self.meanwhile()
        return [self.folder / "rules.py", named] if named.exists() else None

    def settle(self):
        for _ in range(3):
            self.watcher.poll()
        loads, self.loads = self.loads, []
        return loads


@pytest.fixture
def game(tmp_path):
    return Edited(tmp_path)


def test_a_save_in_several_writes_is_loaded_once_when_it_is_whole(game):
    for text in ("", "sec", "second"):
        game.save("a.tmj", text)
        game.watcher.poll()

    assert game.settle() == ["second"]


def test_files_that_the_game_does_not_read_are_ignored(game):
    game.save("notes.json", "{}")

    assert game.settle() == []


def test_a_mistake_is_reported_once_and_a_new_file_can_cure_it(game):
    game.save("rules.py", "other.tmj")
    assert game.settle() == [None]

    game.save("other.tmj", "cured")
    assert game.settle() == ["cured"]

    game.save("other.tmj", "and edited")
    assert game.settle() == ["and edited"]


def test_a_save_during_a_reload_is_not_missed(game):
    def save_again():
        game.save("a.tmj", "the third")
        game.meanwhile = lambda: None

    game.meanwhile = save_again
    game.save("a.tmj", "second")

    assert game.settle() + game.settle() == ["second", "the third"]
