"""The image files that a client has, by hash, wherever they came from."""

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
        for data in files:
            self.add(data)

    def add(self, data: bytes) -> None:
        """Stores a file."""
        self._files[sha256(data).digest()] = data
        self.revision += 1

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
