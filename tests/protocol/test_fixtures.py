import json
import re

import pytest

from tests.support.wire_fixtures import FIXTURES, cases, error_field, meaning, messages
from tileglide_client.connection import Connection
from tileglide_protocol import ProtocolError, limits
from tileglide_protocol.messages import Login
from tileglide_protocol.wire.codec import decode_server, frame_map
from tileglide_protocol.wire.hex_text import read_hex
from tileglide_protocol.wire.transcript import assemble, describe

MANUAL = (FIXTURES.parents[1] / "docs" / "protocol.md").read_text(encoding="utf-8")
LIMITS = json.loads((FIXTURES / "limits.json").read_bytes())


def with_items(limit, count):
    """Follows a recipe of limits.json."""
    items = (
        re.sub("#+", lambda run, at=at: f"{at:0{len(run[0])}x}", limit["item"])
        for at in range(count)
    )
    counted = count.to_bytes(limit["count_bytes"]).hex() if "count_bytes" in limit else ""
    data = bytes.fromhex(
        "".join([limit.get("before", ""), counted, *items, limit.get("after", "")])
    )
    if "section" not in limit:
        return [data]
    body = bytes([limit["section"]]) + len(data).to_bytes(3) + data
    header = decode_server(*messages("valid/map_optional_section")).header
    return [frame_map(header, b"")[0] + body] if limit.get("uncut") else frame_map(header, body)


def take(limit, series):
    if not limit.get("needs_opening"):
        return next(describe(series))
    connection = Connection(Login("ada"))
    return [connection.receive(data) for data in messages("sequences/opening") + series][-1]


@pytest.mark.parametrize("limit", LIMITS, ids=lambda limit: limit["name"])
def test_a_limit_admits_its_most_and_no_more(limit):
    assert take(limit, with_items(limit, limit["most"]))

    with pytest.raises(ProtocolError) as caught:
        take(limit, with_items(limit, limit["most"] + 1))
    assert caught.value.field == limit["error"]


@pytest.mark.parametrize("case", cases("valid"))
def test_a_valid_fixture_decodes_to_its_meaning_and_back(case):
    assert list(describe(messages(case))) == [meaning(case)]
    assert assemble(meaning(case)) == messages(case)


@pytest.mark.parametrize("case", cases("malformed"))
def test_a_malformed_fixture_names_its_field(case):
    with pytest.raises(ProtocolError) as caught:
        list(describe(messages(case)))

    assert caught.value.field == error_field(case)


def test_the_manuals_worked_example_is_the_fixture():
    example = MANUAL.partition("## Worked example")[2].split("```")[1]

    assert read_hex(example) == messages("sequences/worked_example")


@pytest.mark.parametrize(
    ("limit", "wording"),
    [
        (limits.VERSION, "# Protocol, version {}"),
        (limits.MAX_CLIENT_MESSAGE_BYTES, "client's message has at most {} bytes"),
        (limits.MAX_SERVER_MESSAGE_BYTES, "a server's at most {}."),
        (limits.MIN_TICK_US, "microseconds, {} to"),
        (limits.MAX_TICK_US, "to {} |"),
        (limits.MAX_TICK_GAP, "| 1 to {} | A later tick"),
        (limits.MAX_AREAS, "Up to {} [patches]"),
        (limits.MAX_RECORDS, "Up to {} [records]"),
        (limits.MAX_LAYERS, "count, at most {}."),
        (limits.MAX_PANELS, "Up to {} are open at once"),
        (limits.MAX_PANEL_ROWS, "| `rows` | Up to {}, to the end"),
        (limits.MAX_ENTITIES, "Over {} entities"),
        (limits.MAX_CACHED_TILES, "Over {} cached tiles"),
        (limits.MAX_CACHED_SPRITES, "over {} sprites on cached tiles"),
        (limits.MAX_NAME_BYTES, "`resumed` bool, `name` text({})"),
    ],
)
def test_the_manual_states_the_limits_that_the_code_has(limit, wording):
    assert wording.format(limit) in re.sub(r"(?<=\d),(?=\d{3})", "", MANUAL)
