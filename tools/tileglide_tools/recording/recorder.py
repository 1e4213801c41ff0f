"""Writes a recording as a game runs."""

import contextlib
from typing import BinaryIO

from tileglide_client.assets import Assets
from tileglide_client.game import Observer
from tileglide_client.input import InputEvent, PointerMove
from tileglide_client.presentation.frame import Frame
from tileglide_protocol.errors import ProtocolError
from tileglide_protocol.limits import TOKEN_BYTES
from tileglide_protocol.manifest import Manifest
from tileglide_protocol.messages import RecoveryCode, Transfer, Welcome
from tileglide_protocol.wire import decode_server, encode
from tileglide_protocol.wire.message_layout import RECOVERY_CODE_TAG, TRANSFER_TAG, WELCOME_TAG
from tileglide_tools.recording import entries
from tileglide_tools.recording.entries import Entry, Settings


class Recorder(Observer):
    """A crash loses no more than the frames since the last message."""

    def __init__(self, file: BinaryIO, settings: Settings, assets: Assets) -> None:
        self._file = file
        self._assets = assets
        self._manifest: Manifest | None = None
        self._revision = -1
        self._wanted: dict[bytes, bool] = {}  # each image named so far, and whether it is owed
        file.write(entries.SIGNATURE + entries.VERSION_FIELD.pack(entries.VERSION))
        self._write(settings)

    def connected(self) -> None:
        self._write(entries.Connected())

    def received(self, data: bytes, arrived_us: int) -> None:
        self._write(entries.Message(arrived_us, _without_secrets(data)))
        self._file.flush()

    def disconnected(self) -> None:
        self._write(entries.Disconnected())

    def framed(self, now_us: int, events: list[InputEvent], frame: Frame | None) -> None:
        for event in events:
            if not isinstance(event, PointerMove) or event.subject is not None:
                self._write(event)
        self._write(entries.FrameRun(now_us))
        if frame is not None and frame.manifest is not self._manifest:
            self._manifest, self._revision = frame.manifest, -1
            self._wanted = {image.sha256: True for image in frame.manifest.images} | self._wanted
        if self._revision != self._assets.revision:
            self.write_images()

    def write_images(self) -> None:
        """Adds the images that have come since the last call."""
        self._revision = self._assets.revision
        for digest, owed in self._wanted.items():
            if owed and (data := self._assets.get(digest)) is not None:
                self._write(entries.ImageFile(data))
                self._wanted[digest] = False

    def _write(self, entry: Entry) -> None:
        self._file.write(entries.encode_entry(entry))


def _without_secrets(data: bytes) -> bytes:
    """Recordings are shared, and whoever holds a token or a recovery code can take the hero."""
    if data and data[0] in (WELCOME_TAG, TRANSFER_TAG, RECOVERY_CODE_TAG):
        with contextlib.suppress(ProtocolError):
            match message := decode_server(data):
                case Welcome():
                    return encode(message._replace(token=bytes(TOKEN_BYTES)))
                case Transfer():
                    return encode(message._replace(ticket=bytes(TOKEN_BYTES)))
                case RecoveryCode():
                    return encode(RecoveryCode(""))
    return data
