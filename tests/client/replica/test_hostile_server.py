"""Whatever a server sends meets a bound. Work is counted in construct's fields, not timed."""

from dataclasses import replace

import construct
import pytest

from tests.support.wire_fixtures import messages
from tileglide_client.connection import Connection
from tileglide_client.replica.staging import Staging
from tileglide_protocol import ProtocolError, limits
from tileglide_protocol.grid import Tile
from tileglide_protocol.messages import (
    Area,
    Continuation,
    Layer,
    Login,
    MapHeader,
    MapStart,
    Patch,
    Snapshot,
    Update,
)
from tileglide_protocol.records import Appear, Hit
from tileglide_protocol.wire import encode, encode_snapshot, reference
from tileglide_protocol.wire.codec import encode_record, encode_section, frame_map, frame_section
from tileglide_protocol.wire.grid_layout import AREA, PATCH

HEADER = MapHeader(Update.SAME_MAP, 101, 125_000, Tile(5, 5))
# Enough to read the rest of a small manifest, or to name the fault in one record.
FEW_FIELDS = 500


@pytest.fixture
def connection():
    connection = Connection(Login("ada"))
    for data in messages("sequences/opening"):
        connection.receive(data)
    return connection


@pytest.fixture
def fields_parsed(monkeypatch, connection):
    calls, parse = [], construct.Construct._parsereport

    def counted(self, *args):
        calls.append(self)
        return parse(self, *args)

    monkeypatch.setattr(construct.Construct, "_parsereport", counted)
    return calls


def deliver(connection, name, content):
    for data in frame_map(HEADER, frame_section(name, content)):
        connection.receive(data)


def one_tile(x, layers):
    sprites = tuple(Layer(number, b"\0\1") for number in range(layers))
    return reference.build(PATCH, Patch(Area(0, x, 0, 1, 1, b"\x80"), b"\1", b"\0", b"\0", sprites))


def test_endless_continuations_end_at_the_count_announced(connection):
    connection.receive(encode(MapStart(255, HEADER, b"")))
    commits = [connection.receive(encode(Continuation(101, n, b""))) for n in range(1, 256)]
    assert [commit is not None for commit in commits] == [False] * 254 + [True]

    with pytest.raises(ProtocolError, match="continuation: no MAP is waiting"):
        connection.receive(encode(Continuation(101, 255, b"")))


def test_an_error_discards_what_was_staged():
    staging = Staging()
    staging.add(MapStart(2, HEADER, b"junk"))
    with pytest.raises(ProtocolError, match=r"continuation\.part: 2, not 1"):
        staging.add(Continuation(101, 2, b""))

    assert staging.add(MapStart(0, HEADER, b"")) == Snapshot(HEADER)


def test_ticks_may_leap_only_so_far(connection):
    furthest = HEADER._replace(simulation_tick=100 + limits.MAX_TICK_GAP)
    assert connection.receive(*frame_map(furthest, b"")).tick == 65_636

    with pytest.raises(ProtocolError, match="2147483647 is over 65536 ticks after 65636"):
        connection.receive(*frame_map(HEADER._replace(simulation_tick=2**31 - 1), b""))


def test_records_are_limited(connection):
    hit = encode_record(Hit(2, 1))
    deliver(connection, "entities", hit * limits.MAX_RECORDS)

    with pytest.raises(ProtocolError, match="entities: more than 32768 items"):
        deliver(connection, "entities", hit * (limits.MAX_RECORDS + 1))


def test_entities_are_limited_across_maps(connection):
    crowd = [encode_record(Appear(n, 1, 1, Tile(0, 0))) for n in range(3, 4098)]
    deliver(connection, "entities", b"".join(crowd[:-1]))

    with pytest.raises(ProtocolError, match="entities: more than 4096 are disclosed"):
        deliver(connection, "entities", crowd[-1])
    assert len(connection.replica.entities) == limits.MAX_ENTITIES


@pytest.mark.parametrize("name", ["tiles", "sight"])
def test_areas_are_limited(connection, name):
    item = (
        one_tile(0, layers=0)
        if name == "tiles"
        else reference.build(AREA, Area(0, 0, 0, 1, 1, b"\0"))
    )
    deliver(connection, name, item * limits.MAX_AREAS)

    with pytest.raises(ProtocolError, match=f"{name}: more than 32 items"):
        deliver(connection, name, item * (limits.MAX_AREAS + 1))


def test_cached_tiles_are_limited_but_may_be_sent_again(connection, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CACHED_TILES", 3)
    deliver(connection, "tiles", one_tile(0, layers=0))
    deliver(connection, "tiles", one_tile(0, layers=1))

    with pytest.raises(ProtocolError, match="tiles: more than 3"):
        deliver(connection, "tiles", one_tile(1, layers=0))


def test_cached_sprites_are_limited_but_those_replaced_or_forgotten_do_not_count(
    connection, monkeypatch
):
    monkeypatch.setattr(limits, "MAX_CACHED_SPRITES", 12)
    replica = connection.replica
    hero = Appear(1, 1, 3, HEADER.player)
    new_map = HEADER._replace(update=Update.NEW_MAP)
    deliver(connection, "tiles", one_tile(0, layers=10))
    deliver(connection, "tiles", one_tile(0, layers=10))
    connection.receive(
        *encode_snapshot(Snapshot(new_map, replica.manifest, replica.place, entities=(hero,)))
    )
    deliver(connection, "tiles", one_tile(1, layers=12))

    with pytest.raises(ProtocolError, match=r"tiles\.layers\.sprites: .* more than 12"):
        deliver(connection, "tiles", one_tile(2, layers=1))


def test_a_fault_after_many_records_is_named_without_parsing_them_slowly(connection, fields_parsed):
    changes = b"".join(bytes.fromhex(f"03 00000002 01 03 01 {n:04x}") for n in range(2000))

    with pytest.raises(ProtocolError, match=r"entities\.tag"):
        deliver(connection, "entities", changes + b"\7")
    assert 0 < len(fields_parsed) < 2000 + FEW_FIELDS


def test_a_fault_after_many_sprites_is_named_without_parsing_them_slowly(connection, fields_parsed):
    manifest = connection.replica.manifest
    content = encode_section("manifest", replace(manifest, sprites=manifest.sprites * 500))[4:]

    with pytest.raises(ProtocolError, match="manifest: trailing bytes"):
        deliver(connection, "manifest", content + b"\0")
    assert 0 < len(fields_parsed) < 500 + FEW_FIELDS
