"""Fuzz the wire format and the replica. It needs `pip install atheris`, and is not in CI.

    python tools/fuzz/wire.py CORPUS_FOLDER -max_total_time=180 -timeout=5

The folder is seeded from protocol/fixtures. Any series of messages must raise ProtocolError or
encode back exactly, derived code must agree with construct, and a message that a client refuses
must leave its replica as it was. Any JSON must be refused, or give bytes that decode.
"""

import json
import sys
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from copy import copy
from functools import partial
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["tileglide_protocol", "tileglide_client"]):
    from tileglide_client.connection import Connection, RefusedError
    from tileglide_protocol import ProtocolError
    from tileglide_protocol.messages import Login
    from tileglide_protocol.wire import codec, parts, reference
    from tileglide_protocol.wire import message_layout as layout
    from tileglide_protocol.wire.fields import Layout
    from tileglide_protocol.wire.hex_text import read_hex
    from tileglide_protocol.wire.transcript import assemble, describe

FIXTURES = Path(__file__).parents[2] / "protocol" / "fixtures"
OPENING = read_hex((FIXTURES / "sequences" / "opening.hex").read_text(encoding="utf-8"))
BETWEEN_MESSAGES = b"\xfe\xed"


def outcome(read: Callable[[], object]) -> str:
    try:
        return repr(read())
    except ProtocolError as fault:
        assert fault.field and str(fault).isprintable()
        return str(fault)


def check_agreement(declared: Layout, data: bytes) -> None:
    derived, interpreted = (partial(read, declared, data) for read in (codec.read, reference.parse))
    assert outcome(derived) == outcome(interpreted)


def check_derived(data: bytes) -> None:
    body = data[parts.MAP_START_BYTES :]
    check_agreement(layout.CLIENT_MESSAGE, data)
    check_agreement(layout.SERVER_MESSAGE, data)
    check_agreement(layout.RAW_SECTIONS, body)
    with suppress(ProtocolError):
        contents = dict(codec.read(layout.RAW_SECTIONS, body))
        for name, tag in layout.SECTION_TAGS.items():
            if tag in contents:
                check_agreement(layout.SECTIONS[name], contents[tag])


def check_round_trip(messages: list[bytes]) -> None:
    try:
        forms = json.loads(json.dumps(list(describe(messages))))
    except ProtocolError as fault:
        assert fault.field and str(fault).isprintable()
        return
    again = [data for form in forms for data in assemble(form)]
    skipped_a_trait = "traits" in json.dumps(forms) and list(describe(again)) == forms
    assert again == messages or skipped_a_trait


def check_replica(messages: list[bytes]) -> None:
    connection = Connection(Login("fuzz"))
    state = vars(connection.replica)
    for data in messages if messages[0].startswith(OPENING[0][:1]) else OPENING + messages:
        before = {name: copy(v) if isinstance(v, dict | deque) else v for name, v in state.items()}
        try:
            connection.receive(data)
        except (ProtocolError, RefusedError):
            assert state == before
            return


def check_json(content: bytes) -> None:
    messages = []
    with suppress(json.JSONDecodeError, UnicodeDecodeError, RecursionError, ProtocolError):
        messages = assemble(json.loads(content))
    assert len(list(describe(messages))) == bool(messages)


def check(content: bytes) -> None:
    if content.startswith(b"{"):
        check_json(content)
        return
    messages = content.split(BETWEEN_MESSAGES)
    for data in messages:
        check_derived(data)
    check_round_trip(messages)
    check_replica(messages)


def seed(corpus: Path) -> None:
    corpus.mkdir(parents=True, exist_ok=True)
    for path in FIXTURES.glob("*/*.hex"):
        messages = read_hex(path.read_text(encoding="utf-8"))
        (corpus / f"{path.parent.name}-{path.stem}").write_bytes(BETWEEN_MESSAGES.join(messages))
    for path in FIXTURES.glob("valid/*.json"):
        (corpus / path.name).write_text(json.dumps(json.loads(path.read_bytes())))


if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1].startswith("-"):
        sys.exit(__doc__)
    seed(Path(sys.argv[1]))
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
