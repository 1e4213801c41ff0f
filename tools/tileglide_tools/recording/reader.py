"""Reads a recording, an entry at a time, so that its length costs no memory."""

import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from tileglide_client.assets import Assets
from tileglide_protocol.errors import ProtocolError
from tileglide_protocol.limits import MAX_TOTAL_IMAGE_BYTES
from tileglide_tools.errors import UsageError
from tileglide_tools.recording import entries, version_1
from tileglide_tools.recording.entries import ENTRY_START, Entry, FrameRun, ImageFile, Settings

_CHUNK_BYTES = 2**20


class RecordingError(UsageError):
    """A file is no recording, or is damaged."""


class Recording:
    """A file whose every checksum has been checked. Raises RecordingError or OSError."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.assets = Assets()
        self.is_cut_off = False
        self._version = entries.VERSION
        settings = last_frame = first_frame = None
        image_bytes = 0
        for offset, content in self._contents():
            if settings is None:
                settings = self._decode(offset, content)
            elif content[0] == entries.FRAME_TAG:
                last_frame = offset, content
                first_frame = first_frame or last_frame
            elif content[0] == entries.IMAGE_TAG:
                image_bytes += len(content)
                if image_bytes > MAX_TOTAL_IMAGE_BYTES:
                    raise self._damaged(offset, f"over {MAX_TOTAL_IMAGE_BYTES >> 20} MiB of images")
                self.assets.add(content[1:])
        if not isinstance(settings, Settings) or first_frame is None or last_frame is None:
            raise RecordingError(f"{path}: the recording ends before its first frame")
        self.settings = settings
        self.first_us, self.last_us = self._time_of(*first_frame), self._time_of(*last_frame)

    def entries(self) -> Iterator[Entry]:
        """All but the settings and the images, in order, as today's client would have made them."""
        stored = self._stored_entries()
        return version_1.converted(stored) if self._version == 1 else stored

    def _stored_entries(self) -> Iterator[Entry]:
        frame_us = 0
        for offset, content in self._contents():
            entry = self._decode(offset, content)
            if isinstance(entry, FrameRun):
                if not frame_us <= entry.time_us <= self.last_us:
                    raise self._damaged(offset, "its frames are out of order")
                frame_us = entry.time_us
            if not isinstance(entry, Settings | ImageFile):
                yield entry

    def _contents(self) -> Iterator[tuple[int, bytes]]:
        with self.path.open("rb") as file:
            self._check_signature(file)
            while start := file.read(ENTRY_START.size):
                offset = file.tell() - len(start)
                size, complement, checksum = ENTRY_START.unpack(
                    start.ljust(ENTRY_START.size, b"\0")
                )
                if size == ~complement and size > entries.MAX_ENTRY_BYTES:
                    raise self._damaged(offset, f"an entry claims {size} bytes")
                content = file.read(size) if size == ~complement else b""
                if content and len(content) == size and zlib.crc32(content) == checksum:
                    yield offset, content
                elif _only_zeros_follow(file):
                    self.is_cut_off = True
                else:
                    raise self._damaged(offset, "a checksum is wrong")

    def _check_signature(self, file: BinaryIO) -> None:
        signature, field = file.read(len(entries.SIGNATURE)), file.read(entries.VERSION_FIELD.size)
        if signature != entries.SIGNATURE or len(field) < entries.VERSION_FIELD.size:
            raise RecordingError(f"{self.path}: not a tileglide recording; --record makes one")
        (self._version,) = entries.VERSION_FIELD.unpack(field)
        if not entries.OLDEST_VERSION <= self._version <= entries.VERSION:
            raise RecordingError(
                f"{self.path}: a recording of version {self._version}, "
                f"and this tileglide reads versions up to {entries.VERSION}"
            )

    def _decode(self, offset: int, content: bytes) -> Entry:
        try:
            return entries.decode_entry(content)
        except ProtocolError as error:
            raise self._damaged(offset, str(error)) from None

    def _time_of(self, offset: int, content: bytes) -> int:
        frame = self._decode(offset, content)
        assert isinstance(frame, FrameRun), "its tag says so"
        return frame.time_us

    def _damaged(self, offset: int, cause: str) -> RecordingError:
        return RecordingError(f"{self.path}: the recording is damaged at byte {offset}: {cause}")


def _only_zeros_follow(file: BinaryIO) -> bool:
    """After a power cut, a file system may leave zeros where the last writes should be."""
    return not any(chunk.strip(b"\0") for chunk in iter(lambda: file.read(_CHUNK_BYTES), b""))
