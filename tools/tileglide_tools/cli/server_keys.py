"""Files one key under all the addresses of a world, so that any of them finds the same hero."""

import contextlib

from tileglide_client.address import Address
from tileglide_client.game import Observer
from tileglide_protocol.endpoint import LOOPBACK
from tileglide_protocol.errors import ProtocolError
from tileglide_protocol.extensions import Addresses, Transfer
from tileglide_protocol.wire import decode_server, encode
from tileglide_protocol.wire.message_layout import TRANSFER_TAG

_ADDRESSES_TAG = encode(Addresses(()))[0]
_MOST_NAMES = 64


def key_name(address: Address) -> str:
    """What a profile calls a server. Loopback's names are one, and a last slash is nothing."""
    return address._replace(host=_host(address)).url.rstrip("/")


class SiblingNames(Observer):
    """Collects the processes that a server names on its own host.

    Never those on another: a server could then plant a key that it knows for somebody else's.
    """

    def __init__(self, first: Address) -> None:
        self.names: set[str] = set()
        self._first = first

    def received(self, data: bytes, arrived_us: int) -> None:
        if not data or data[0] not in (_ADDRESSES_TAG, TRANSFER_TAG):
            return
        with contextlib.suppress(ProtocolError):
            match message := decode_server(data):
                case Addresses():
                    self._note(*message.urls)
                case Transfer():
                    self._note(message.url)

    def _note(self, *urls: str) -> None:
        for url in urls:
            with contextlib.suppress(ValueError):
                other = self._first.leads_to(url)
                if _host(other) == _host(self._first) and len(self.names) < _MOST_NAMES:
                    self.names.add(key_name(other))


def _host(address: Address) -> str:
    return LOOPBACK if address.host in ("localhost", "::1", "0.0.0.0", "::") else address.host
