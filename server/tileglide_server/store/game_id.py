"""Tells one game from another, so that each finds its own store and no other's.

A game's ID is the one line of `game.id` in its folder. A folder that has no such file is known by
its name or by its code, until it is given the ID that its store has.
"""

import hashlib
import os
import re
from pathlib import Path
from typing import NamedTuple

from tileglide_protocol.limits import MAX_TEXT_BYTES
from tileglide_protocol.text import plain
from tileglide_server.rules.loading import GamePlan
from tileglide_server.store.errors import StoreError

ID_FILE = "game.id"
# An ID names the default store's file.
_VALID_ID = re.compile(r"[^/\\\x00-\x1f]{1,64}")


class GameIdentity(NamedTuple):
    """What a store records of its game. A store of tileglide 0.1 has only the name, or nothing."""

    name: str | None
    id: str | None = None
    fingerprint: str | None = None
    """A hash of the game's code, or of the file of a bare map."""
    is_declared: bool = False
    """Whether `id` is the game's own. If not, it was made from the game's path."""

    def may_use(self, recorded: "GameIdentity") -> bool:
        """Whether a store with that record is this game's."""
        if recorded.id is None:
            return recorded.name in (None, self.name) or recorded.stand_in_id == self.id
        if self.is_declared:
            return self.id == recorded.id
        is_same_code = self.fingerprint is not None and self.fingerprint == recorded.fingerprint
        return self.id == recorded.id or self.name == recorded.name or is_same_code

    @property
    def stand_in_id(self) -> str:
        """The ID to write into a game's folder to claim a store with this record."""
        return self.id or (self.name or "")[:64].strip()


def identity_of(game: GamePlan) -> GameIdentity:
    """Raises StoreError if the game's ID cannot be read."""
    name = plain(game.name, MAX_TEXT_BYTES)
    if _is_bundled(game):
        return GameIdentity(name, game.name)
    if (file := id_file_of(game)) and file.exists():
        return GameIdentity(name, _read_id(file), _fingerprint(game), is_declared=True)
    # Tileglide 0.1 gave the default store this name.
    from_path = f"{game.name[:48]}-{hashlib.sha256(os.fsencode(game.source)).hexdigest()[:8]}"
    return GameIdentity(name, from_path, _fingerprint(game))


def id_file_of(game: GamePlan) -> Path | None:
    """Where a game's ID belongs. A bundled game and a bare map have no such file."""
    return game.source / ID_FILE if game.source.is_dir() and not _is_bundled(game) else None


def _is_bundled(game: GamePlan) -> bool:
    return game.source.is_relative_to(Path(__file__).resolve().parents[1])


def _read_id(file: Path) -> str:
    try:
        text = file.read_text("utf-8-sig", "replace").strip()
    except OSError as error:
        raise StoreError(f"cannot read {file}: {error.strerror}") from None
    if not _VALID_ID.fullmatch(text) or "\ufffd" in text:
        raise StoreError(f"{file} must be one line of UTF-8: 1 to 64 characters, with no slash")
    return text


def _fingerprint(game: GamePlan) -> str | None:
    code = {each for each in game.files if each.suffix == ".py"}
    try:
        # Git may change the line endings from one machine to the next.
        texts = sorted(each.read_bytes().splitlines() for each in code or [game.source])
    except OSError:
        return None
    return hashlib.sha256(repr(texts).encode()).hexdigest()
