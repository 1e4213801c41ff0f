"""The images and sounds that a client has, by hash, wherever they came from."""

from collections import deque
from collections.abc import Iterable
from hashlib import sha256

from tileglide_protocol.manifest import MISSING_IMAGE, Manifest


class Assets:
    """Filled from HTTP, from a server in the same process, or from a recording.

    One thread may add while another reads. A file is stored under its own hash, so a wrong one
    can never stand in for the image that a manifest names.
    """

    def __init__(self, files: Iterable[bytes] = ()) -> None:
        self._files: dict[bytes, bytes] = {}
        self.revision = 0
        """Goes up with each file, so that a painter knows to replace its placeholders."""
        self.loading = False
        """Whether more files are on their way."""
        self.failed: set[bytes] = set()
        """The hashes of the files that could not be fetched or decoded."""
        self._unreported: deque[str] = deque()
        for data in files:
            self.add(data)

    def add(self, data: bytes) -> None:
        """Stores a file."""
        digest = sha256(data).digest()
        self._files[digest] = data
        self.failed.discard(digest)
        self.revision += 1

    def fail(self, digest: bytes, reason: str) -> None:
        """Notes that a file cannot be had or used."""
        if digest not in self.failed:
            self.failed.add(digest)
            self._unreported.append(f"cannot load the game's file {digest.hex()[:12]}: {reason}")

    def take_failures(self) -> list[str]:
        """Removes and returns a line for each file that has failed."""
        return [self._unreported.popleft() for _ in range(len(self._unreported))]

    def get(self, digest: bytes) -> bytes | None:
        """The file with a SHA-256, if it is here."""
        return self._files.get(digest)

    def lacking(self, manifest: Manifest) -> list[bytes]:
        """The hashes of the images that a manifest needs and that the server can send."""
        digests = dict.fromkeys(image.sha256 for image in manifest.images)
        return [each for each in digests if each != MISSING_IMAGE and each not in self._files]

    @property
    def size(self) -> int:
        """The bytes held."""
        return sum(map(len, list(self._files.values())))
