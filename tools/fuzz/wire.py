"""Fuzz the wire format and the replica. It needs `pip install atheris`, and is not in CI.

    python tools/fuzz/wire.py CORPUS_FOLDER -max_total_time=180 -timeout=5

The folder is seeded from protocol/fixtures. Any series of messages must raise ProtocolError or
encode back exactly, each shortcut must agree with its layout, and a message that a client refuses
must leave its replica as it was. Any JSON must be refused, or give bytes that decode.
"""

import json
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["tileglide_protocol", "tileglide_client"]):
    from tileglide_client.connection import Connection, RefusedError
    from tileglide_protocol import ProtocolError
    from tileglide_protocol.wire import codec, fast, reference
    from tileglide_protocol.wire import message_layout as layout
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


def check_shortcuts(data: bytes) -> None:
    if (report := fast.read_report(data)) is not None:
        assert repr(report) == repr(reference.parse(layout.CLIENT_MESSAGE, data))
    if (start := fast.read_map_start(data)) is None:
        return
    assert repr(start) == repr(reference.parse(layout.SERVER_MESSAGE, data))
    for tag, content in fast.read_sections(start.body) or ():
        for name in ("entities", "manifest"):
            if tag == layout.SECTION_TAGS[name]:
                slowly = partial(reference.parse, layout.SECTIONS[name], content)
                assert outcome(partial(read_section, name, content)) == outcome(slowly)


def read_section(name: str, content: bytes) -> object:
    return codec.decode_sections(fast.write_section(layout.SECTION_TAGS[name], content))[0][name]


def check_round_trip(messages: list[bytes]) -> None:
    try:
        forms = json.loads(json.dumps(list(describe(messages))))
    except ProtocolError as fault:
        assert fault.field and str(fault).isprintable()
        return
    assert [data for form in forms for data in assemble(form)] == messages


def check_replica(messages: list[bytes]) -> None:
    connection = Connection("fuzz")
    state = vars(connection.replica)
    for data in messages if messages[0].startswith(OPENING[0][:1]) else OPENING + messages:
        before = {name: v.copy() if isinstance(v, dict) else v for name, v in state.items()}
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
        check_shortcuts(data)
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
