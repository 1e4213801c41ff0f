"""Fetches a game's images and sounds, from the server's own port."""

import contextlib
from hashlib import sha256
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from threading import Lock, Thread

from tileglide_client.address import Address
from tileglide_client.assets import Assets
from tileglide_client.dialing import explain
from tileglide_protocol.game_info import GameInfo
from tileglide_protocol.limits import MAX_IMAGE_BYTES, MAX_SOUND_BYTES, MAX_TOTAL_IMAGE_BYTES
from tileglide_protocol.manifest import Manifest

_TIMEOUT_S = 10
_ATTEMPTS = 3
# Each file takes two round trips, and a map may have hundreds.
_MOST_THREADS = 4


class Downloads:
    """A file that cannot be had is left out: the view draws a placeholder, or stays silent."""

    def __init__(self, assets: Assets) -> None:
        self._assets = assets
        self._lock = Lock()
        self._manifest: Manifest | None = None
        self._game: GameInfo | None = None
        self._wanted: list[tuple[Address, bytes, int]] = []  # with size limits; the last goes first
        self._images: set[bytes] = set()  # wanted or on their way
        self._threads = 0

    def fetch(self, address: Address, manifest: Manifest, game: GameInfo) -> None:
        """Starts on what is lacking, instead of what an earlier map lacked. Images come first."""
        if manifest is self._manifest and game is self._game:
            return
        self._manifest, self._game = manifest, game
        with self._lock:
            sounds = dict.fromkeys(game.sounds)
            images = self._assets.lacking(manifest)
            self._wanted = [
                *(
                    (address, each, MAX_SOUND_BYTES)
                    for each in sounds
                    if not self._assets.get(each)
                ),
                *((address, each, MAX_IMAGE_BYTES) for each in images),
            ]
            self._images, self._assets.loading = set(images), bool(images)
            while self._threads < min(len(self._wanted), _MOST_THREADS):
                self._threads += 1
                Thread(target=self._work, name="downloads", daemon=True).start()

    def _work(self) -> None:
        while (wanted := self._next()) is not None:
            address, digest, most_bytes = wanted
            try:
                self._keep(_download(address, digest, most_bytes))
            except ValueError as error:
                self._assets.fail(digest, str(error))
            with self._lock:
                self._images.discard(digest)
                self._assets.loading = bool(self._images)

    def _next(self) -> tuple[Address, bytes, int] | None:
        with self._lock:
            if self._wanted:
                return self._wanted.pop()
            self._threads -= 1
            return None

    def _keep(self, data: bytes) -> None:
        with self._lock:
            if self._assets.size + len(data) > MAX_TOTAL_IMAGE_BYTES:
                raise ValueError(f"the game's files are over {MAX_TOTAL_IMAGE_BYTES >> 20} MiB")
            self._assets.add(data)


def _download(address: Address, digest: bytes, most_bytes: int) -> bytes:
    """Raises ValueError, whose message is the cause."""
    for _ in range(_ATTEMPTS):
        try:
            data = _get(address, f"assets/{digest.hex()}", most_bytes)
        except OSError as error:
            cause = explain(error)
        except HTTPException:
            cause = "the server's answer is not HTTP"
        else:
            if sha256(data).digest() == digest:
                return data
            cause = "it is cut short, too large or not the one asked for"
    raise ValueError(cause)


def _get(address: Address, name: str, most_bytes: int) -> bytes:
    host, port, path, tls = address
    connection = (
        HTTPSConnection(host, port, timeout=_TIMEOUT_S, context=tls)
        if tls
        else HTTPConnection(host, port, timeout=_TIMEOUT_S)
    )
    with contextlib.closing(connection):
        connection.request("GET", f"{path.rstrip('/')}/{name}")
        response = connection.getresponse()
        if response.status != HTTPStatus.OK:
            raise ValueError(f"the server answered with HTTP {response.status}")
        return response.read(most_bytes)
