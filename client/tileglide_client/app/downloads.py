"""Fetches the images that a manifest names, from the server's own port."""

import contextlib
from hashlib import sha256
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from threading import Lock, Thread

from tileglide_client.address import Address
from tileglide_client.assets import Assets
from tileglide_protocol.limits import MAX_IMAGE_BYTES, MAX_TOTAL_IMAGE_BYTES
from tileglide_protocol.manifest import Manifest

_TIMEOUT_S = 10
_ATTEMPTS = 3
# Each image takes two round trips, and a map may have hundreds.
_MOST_THREADS = 4


class Downloads:
    """An image that cannot be had is left out, and the view draws placeholders for it."""

    def __init__(self, address: Address, assets: Assets) -> None:
        self._address = address
        self._assets = assets
        self._lock = Lock()
        self._wanted: list[bytes] = []
        self._threads = 0

    def fetch(self, manifest: Manifest) -> None:
        """Starts on whatever a manifest lacks, instead of what an earlier one did."""
        with self._lock:
            self._wanted = self._assets.lacking(manifest)
            while self._threads < min(len(self._wanted), _MOST_THREADS):
                self._threads += 1
                self._assets.loading = True
                Thread(target=self._work, name="downloads", daemon=True).start()

    def _work(self) -> None:
        while (digest := self._next()) is not None:
            for _ in range(_ATTEMPTS):
                with contextlib.suppress(OSError, HTTPException, ValueError):
                    self._download(digest)
                    break

    def _next(self) -> bytes | None:
        with self._lock:
            if self._wanted:
                return self._wanted.pop()
            self._threads -= 1
            self._assets.loading = self._threads > 0
            return None

    def _download(self, digest: bytes) -> None:
        host, port, path, tls = self._address
        connection = (
            HTTPSConnection(host, port, timeout=_TIMEOUT_S, context=tls)
            if tls
            else HTTPConnection(host, port, timeout=_TIMEOUT_S)
        )
        with contextlib.closing(connection):
            connection.request("GET", f"{path.rstrip('/')}/assets/{digest.hex()}")
            response = connection.getresponse()
            if response.status != HTTPStatus.OK:
                return
            data = response.read(MAX_IMAGE_BYTES)
        if sha256(data).digest() != digest:
            raise ValueError("the image is cut short, too large or not the one asked for")
        with self._lock:
            if self._assets.size + len(data) <= MAX_TOTAL_IMAGE_BYTES:
                self._assets.add(data)
