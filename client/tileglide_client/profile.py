"""A player's profile: one JSON file with their preferences, and a key and a name for each server.

Several clients may share it, so each change takes a lock, reads the file anew and replaces it
whole. A file that cannot be read is never overwritten: its keys own the player's heroes.
"""

import json
import os
import re
import secrets
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import platformdirs
from filelock import FileLock

from tileglide_client.input.keys import KEYBOARD_KEYS, PAD_BUTTONS, RESERVED_KEYS
from tileglide_client.input.preferences import FULL_VOLUME_PERCENT, Preferences
from tileglide_protocol.limits import KEY_BYTES, MAX_NAME_BYTES
from tileglide_protocol.text import plain

VERSION = 1
MAX_PROFILE_BYTES = 2**20
_LOCK_PATIENCE_S = 5
_LEAST_ZOOM, _MOST_ZOOM = 1 / 16, 8


def _binds(names: tuple[str, ...]) -> Callable[[Any], bool]:
    free = [name for name in names if name not in RESERVED_KEYS]
    return lambda value: isinstance(value, dict) and all(each in free for each in value.values())


def _is_name(value: Any) -> bool:
    return isinstance(value, str) and plain(value, MAX_NAME_BYTES) == value


# What each setting must be, and how to tell.
_SETTINGS: dict[str, tuple[str, Callable[[Any], bool]]] = {
    "fullscreen": ("true or false", lambda value: isinstance(value, bool)),
    "predict": ("null, true or false", lambda value: value is None or isinstance(value, bool)),
    "volume": (
        f"a whole number from 0 to {FULL_VOLUME_PERCENT}",
        lambda value: type(value) is int and 0 <= value <= FULL_VOLUME_PERCENT,
    ),
    "zoom": (
        f"null, or a number from {_LEAST_ZOOM} to {_MOST_ZOOM}",
        lambda value: (
            value is None or (type(value) in (int, float) and _LEAST_ZOOM <= value <= _MOST_ZOOM)
        ),
    ),
    "keys": ('keys by control, such as {"up": "i"}', _binds(KEYBOARD_KEYS)),
    "pad_buttons": ('buttons by control, such as {"run": "pad-b"}', _binds(PAD_BUTTONS)),
}


class ProfileError(ValueError):
    """A profile cannot be read or written. The message names the file and the cause."""


def default_path() -> Path:
    """Where this user's profile is, unless another is named."""
    return platformdirs.user_config_path("tileglide", appauthor=False) / "profile.json"


class Profile:
    """Opens a profile, and makes it if there is none. Every method may raise ProfileError."""

    def __init__(self, path: Path) -> None:
        self.path = Path(os.path.realpath(path))  # so that a link to it stays a link
        with self._editing() as content:
            settings = content["settings"]
        self.preferences = Preferences(
            **{name: settings[name] for name in _SETTINGS & settings.keys()}
        )

    def keys(self) -> dict[str, bytes]:
        """Every key, by its server, oldest first."""
        with self._editing() as content:
            return {server: bytes.fromhex(key) for server, key in content["server_keys"].items()}

    def key_for(self, server: str) -> bytes:
        """The player's key for a server's address. It is made, and saved, on first use."""
        with self._editing() as content:
            key = content["server_keys"].setdefault(server, secrets.token_hex(KEY_BYTES))
        return bytes.fromhex(key)

    def name_at(self, server: str) -> str | None:
        """The name that was remembered for a server."""
        with self._editing() as content:
            names: dict[str, str] = content.get("names", {})
        return names.get(server)

    def remember_name(self, server: str, name: str) -> None:
        """Notes the name of the player's hero at a server."""
        with self._editing() as content:
            content.setdefault("names", {})[server] = name

    def save(self, preferences: Preferences) -> None:
        """Stores the settings that differ from those it was opened or last saved with."""
        before, after = asdict(self.preferences), asdict(preferences)
        if changed := {name: value for name, value in after.items() if value != before[name]}:
            with self._editing() as content:
                content["settings"] |= changed
        self.preferences = preferences

    @contextmanager
    def _editing(self) -> Iterator[dict[str, Any]]:
        try:
            if self.path.exists() and not self.path.is_file():
                raise self._error("it is not a file")
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(f"{self.path}.lock", _LOCK_PATIENCE_S, mode=0o600):
                stored = self._read()
                content = self._parse(stored)
                before = json.dumps(content, indent=2)
                yield content
                if (after := json.dumps(content, indent=2)) != before or not stored.strip():
                    self._write(f"{after}\n".encode())
        except TimeoutError:
            raise self._error("another program has locked it") from None
        except OSError as error:
            raise self._error(error.strerror or str(error)) from None

    def _read(self) -> bytes:
        if not self.path.exists():
            return b""
        if self.path.stat().st_size > MAX_PROFILE_BYTES:
            raise self._error(f"it has over {MAX_PROFILE_BYTES} bytes")
        return self.path.read_bytes()

    def _write(self, data: bytes) -> None:
        handle, draft = tempfile.mkstemp(dir=self.path.parent)  # only its owner can read it
        try:
            with os.fdopen(handle, "wb") as file:
                file.write(data)
                file.flush()
                os.fsync(handle)
            Path(draft).replace(self.path)
        finally:
            Path(draft).unlink(missing_ok=True)

    def _parse(self, data: bytes) -> dict[str, Any]:
        try:
            content = json.loads(data) if data.strip() else {"version": VERSION}
        except (ValueError, RecursionError) as error:
            raise self._error(f"it is not JSON ({error})") from None
        if not isinstance(content, dict) or type(content.get("version")) is not int:
            raise self._error('it has no "version", so it is not a profile')
        if content["version"] != VERSION:
            raise self._error(f"it is version {content['version']}; this client reads {VERSION}")
        for part in ("settings", "server_keys"):
            if not isinstance(content.setdefault(part, {}), dict):
                raise self._error(f'"{part}" must be an object')
        for name, (expected, is_valid) in _SETTINGS.items():
            if name in content["settings"] and not is_valid(content["settings"][name]):
                raise self._error(f'"{name}" must be {expected}')
        for server, key in content["server_keys"].items():
            if not (isinstance(key, str) and re.fullmatch(f"[0-9a-fA-F]{{{2 * KEY_BYTES}}}", key)):
                raise self._error(f"the key for {server!r} must be {2 * KEY_BYTES} hex digits")
        names = content.get("names", {})
        if not (isinstance(names, dict) and all(map(_is_name, names.values()))):
            raise self._error(f'"names" must hold names of up to {MAX_NAME_BYTES} bytes')
        return content

    def _error(self, cause: str) -> ProfileError:
        return ProfileError(f"cannot use the profile {self.path}: {cause}")
