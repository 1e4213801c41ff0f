"""Messages as text: hex bytes, `#` comments, and a blank line between one message and the next."""

from collections.abc import Iterable

from tileglide_protocol.errors import ProtocolError

_BYTES_A_LINE = 32


def read_hex(text: str) -> list[bytes]:
    """The messages in a text."""
    messages = [bytearray()]
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip() and messages[-1]:
            messages.append(bytearray())
        try:
            messages[-1] += bytes.fromhex(line.partition("#")[0])
        except ValueError:
            raise ProtocolError(f"line {number}", "it is not pairs of hex digits") from None
    return [bytes(message) for message in messages if message]


def write_hex(messages: Iterable[bytes]) -> str:
    """The text of some messages."""
    return "\n".join(map(_paragraph, messages))


def _paragraph(data: bytes) -> str:
    starts = range(0, len(data), _BYTES_A_LINE)
    return "".join(f"{data[at : at + _BYTES_A_LINE].hex(' ')}\n" for at in starts)
