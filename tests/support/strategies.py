"""Hypothesis strategies for every protocol value, and for damage to bytes."""

from hypothesis import strategies as st

from tileglide_protocol import game_info as x
from tileglide_protocol import limits, messages, panels, view
from tileglide_protocol.closing import CloseCode, Farewell
from tileglide_protocol.commands import Command, Target, WalkTo
from tileglide_protocol.grid import STOREY, Bounds, Direction, Projection, Tile
from tileglide_protocol.look import Badge, SubLayer, Traits
from tileglide_protocol.manifest import (
    AnimationFrame,
    Clip,
    ClipKind,
    Colour,
    FigureArt,
    Image,
    Manifest,
    Rect,
    Sprite,
    Stance,
)
from tileglide_protocol.messages import (
    Area,
    Echo,
    HeroState,
    Layer,
    MapHeader,
    Patch,
    Place,
    Refusal,
    Report,
    Snapshot,
    Update,
    Welcome,
)
from tileglide_protocol.records import (
    Act,
    Appear,
    Change,
    Clear,
    ClearReason,
    Climb,
    Hit,
    Step,
)
from tileglide_protocol.steps import MAX_STEP_DURATION, MIN_STEP_DURATION, SUBTICKS
from tileglide_protocol.stride import Stride
from tileglide_protocol.text import plain


def between(low, high):
    """Integers, with both ends likely."""
    return st.sampled_from([low, high]) | st.integers(low, high)


def tuples_of(items, most, least=0):
    return st.lists(items, min_size=least, max_size=most).map(tuple)


def texts(most_bytes):
    return st.text(max_size=most_bytes).map(lambda text: plain(text, most_bytes))


def exactly(size):
    return st.binary(min_size=size, max_size=size)


def optional(values):
    return st.none() | values


u8, u16, u32 = between(0, 0xFF), between(0, 0xFFFF), between(0, 0xFFFF_FFFF)
i16 = between(-0x8000, 0x7FFF)
ids = between(1, 0xFFFF_FFFF)
depths, heights = between(limits.MIN_DEPTH, limits.MAX_DEPTH), between(0, STOREY - 1)
tiles = st.builds(Tile, i16, i16, depths)
directions, sub_layers = st.sampled_from(Direction), st.sampled_from(SubLayer)
durations = between(MIN_STEP_DURATION, MAX_STEP_DURATION)
tick_durations = between(limits.MIN_TICK_US, limits.MAX_TICK_US)
names, tokens = texts(limits.MAX_NAME_BYTES), exactly(limits.TOKEN_BYTES)

_clicks = st.builds(WalkTo, tiles) | st.builds(Target, ids, u16, tiles)
_flags = u8 | between(0, 0xFF_FFFF)
commands = st.builds(Command, ids, _flags, _flags, _flags, optional(_clicks), u32)
reports = st.builds(Report, u32, u32, optional(commands), st.booleans())
_lines, _phrases = texts(limits.MAX_TEXT_BYTES), texts(limits.MAX_PHRASE_BYTES)
_urls = st.sampled_from(["ws://a", "wss://[::1]:8765/game/"])
_login_key, _credentials = st.just(b"") | exactly(limits.KEY_BYTES), texts(300)
_words, _colours = texts(limits.MAX_WORD_BYTES), st.builds(Colour, u8, u8, u8, u8)
client_messages = st.one_of(
    st.builds(
        messages.Login,
        names,
        st.just(b"") | tokens,
        _login_key,
        _credentials,
        names,
        _words,
        st.just(2),
    ),
    reports,
    st.builds(messages.Say, _lines),
    st.builds(panels.Pick, ids, _lines),
    st.just(messages.AskRecoveryCode()),
)
answers = st.one_of(
    st.builds(
        Welcome, u32, tick_durations, tokens, st.booleans(), names, st.booleans(), st.just(2)
    ),
    st.builds(Refusal, texts(limits.MAX_TEXT_BYTES), u16),
    st.builds(messages.Transfer, _urls, tokens),
    st.builds(Farewell, st.sampled_from(CloseCode), _lines),
    st.builds(messages.RecoveryCode, _words),
    st.builds(messages.Addresses, tuples_of(_urls, 3)),
)

_traits = {
    "facing": directions,
    "figure": u16,
    "health": between(0, 100),
    "pose": st.sampled_from(ClipKind),
    "anim_speed": between(1, 0xFF),
    "sub_layer": sub_layers,
    "size": between(1, limits.MAX_ENTITY_SIZE),
    "parts": between(1, 0xFFFF),
    "name": names,
    "tags": u8,
    "layers": tuples_of(u16, limits.MAX_FIGURE_LAYERS),
    "badges": tuples_of(st.builds(Badge, _colours, exactly(8)), limits.MAX_BADGES),
    "aura": _colours,
    "shooter": u32,
    "tint": _colours,
}
traits = st.fixed_dictionaries({}, optional=_traits).map(Traits)


@st.composite
def appears(draw):
    duration = draw(st.just(0) | durations)
    identity = draw(ids), draw(u16), draw(between(0, 0x0F))
    glide = duration, draw(between(-SUBTICKS, duration - 1)), bool(duration) and draw(st.booleans())
    return Appear(*identity, draw(tiles), draw(heights), draw(directions), *glide, draw(traits))


_later_flags = st.integers(0, 0x0F).map(lambda flags: flags & ~0x02)
steps = st.builds(Step, ids, _later_flags, directions, durations)
clears = st.builds(Clear, ids, st.sampled_from(ClearReason))
records = st.one_of(
    appears(),
    steps,
    st.builds(Climb, ids, _later_flags, directions, durations, depths, heights),
    st.builds(Change, ids, _later_flags, traits),
    st.builds(Act, ids, st.sampled_from(ClipKind), directions, between(1, 0xFF)),
    st.builds(Hit, ids, u16),
    clears,
)


@st.composite
def areas(draw):
    width, height = draw(st.permutations([draw(between(1, 63)), draw(st.integers(1, 3))]))
    count = width * height
    bits = (draw(between(0, 2**count - 1)) << -count % 8).to_bytes((count + 7) // 8)
    return Area(draw(depths), draw(i16), draw(i16), width, height, bits)


@st.composite
def patches(draw):
    area = draw(areas())
    plane = exactly(area.population)
    numbers = sorted(draw(st.sets(between(0, limits.MAX_LAYERS - 1), max_size=3)))
    layers = tuple(Layer(number, draw(exactly(2 * area.population))) for number in numbers)
    return Patch(area, draw(plane), bytes(b % STOREY for b in draw(plane)), draw(plane), layers)


_region_sides, _sides = between(1, limits.MAX_REGION_SIDE), between(1, limits.MAX_SPRITE_PX)
_bounds = st.builds(Bounds, i16, i16, _region_sides, _region_sides)
_sources = st.builds(Rect, u16, u16, _sides, _sides)
_pixels, _counts = between(0, limits.MAX_SPRITE_PX), between(1, 0xFF)
_image_indexes = st.integers(0, 1)
_sprites = st.builds(
    Sprite,
    _image_indexes,
    _sources,
    st.builds(Rect, i16, i16, _sides, _sides),
    st.sampled_from(Stance),
    between(0, 7),
    _colours,
    tuples_of(st.builds(AnimationFrame, st.just(1), between(1, 0xFFFF)), 2),
)


def _clips(kinds):
    return st.builds(Clip, kinds, _sources, _counts, st.sampled_from([1, 8]))


_clip_sets = st.tuples(_clips(st.just(ClipKind.IDLE)), _clips(st.sampled_from(ClipKind)))
manifests = st.builds(
    Manifest,
    st.sampled_from(Projection),
    between(1, limits.MAX_TILE_PX),
    between(1, limits.MAX_TILE_PX),
    _pixels,
    between(1, limits.MAX_FIGURE_SCALE),
    _colours,
    _bounds,
    tuples_of(st.builds(Image, exactly(32), _colours), 3, least=2),
    tuples_of(_sprites, 3),
    tuples_of(
        st.builds(
            FigureArt, names, _image_indexes, i16, i16, _pixels, _counts, _colours, _clip_sets
        ),
        2,
    ),
)

_hero_durations = between(SUBTICKS, MAX_STEP_DURATION)
strides = st.builds(Stride, u32, tiles, _hero_durations, _hero_durations, u16, u8, st.booleans())
echoes = st.builds(Echo, u32, u32)
headers = st.builds(MapHeader, st.sampled_from(Update), u32, tick_durations, tiles, sub_layers)
_action = st.builds(
    x.ActionInfo,
    between(5, 23),
    st.just("dig_2"),
    names,
    _words,
    st.sampled_from(ClipKind),
    u16,
    u16,
    st.booleans(),
)
_footsteps = tuples_of(st.builds(x.Footstep, u16, st.just(0)), 2)
_cues = st.builds(x.Speech, ids, _lines) | st.builds(x.SoundCue, u16, u8, optional(tiles))
_listed = tuples_of(st.builds(x.ListedPlayer, names, st.booleans()), 2)
_cells = st.one_of(
    st.builds(panels.Text, _lines.map(lambda line: f"{line}\n"), st.sampled_from(panels.TextStyle)),
    st.builds(panels.Icon, u16),
    st.builds(panels.Bar, u32, ids, _phrases),
    st.just(panels.Invite("AB-12")),
)
_field = st.builds(panels.Field, _lines, _phrases, between(1, 0xFF))
_rows = st.builds(panels.Row, tuples_of(_cells, 2) | tuples_of(_field, 1), u32, st.booleans())
_places = st.sampled_from(panels.PanelPlace)
_panels = st.builds(panels.Panel, names, _phrases, _places, tuples_of(_rows, 2), u32, st.booleans())
_cameras = (
    st.builds(view.Follow, ids)
    | st.builds(view.LookAt, tiles)
    | st.builds(view.Frame, _bounds, depths)
)
game_sections = {
    "game": st.builds(
        x.GameInfo, names, u8, tuples_of(_action, 1), tuples_of(exactly(32), 2, least=1), _footsteps
    ),
    "panels": tuples_of(_panels | st.builds(panels.Close, names), 2),
    "view": st.builds(view.View, optional(_cameras), _colours, optional(u16), u8, u16),
    "cues": tuples_of(_cues, 3),
    "chat": tuples_of(st.builds(x.ChatLine, names, _lines), 2),
    "players": st.builds(x.PlayerList, u32, _listed),
    "edges": tuples_of(st.builds(messages.EdgeWalls, tiles, between(1, 0xFF)), 2),
}
snapshots = st.builds(
    Snapshot,
    headers,
    optional(manifests),
    optional(st.builds(Place, texts(limits.MAX_TEXT_BYTES), _bounds)),
    tuples_of(patches(), 2),
    tuples_of(areas(), 2),
    tuples_of(records, 5),
    optional(strides),
    optional(echoes),
    optional(
        st.builds(
            HeroState,
            target_id=u32,
            prompt=names,
            unavailable=_flags,
            is_watching=st.booleans(),
        )
    ),
    optional(texts(limits.MAX_TEXT_BYTES)),
    **game_sections,
)


@st.composite
def mutations(draw, data):
    """Some bytes after one to three overwrites, insertions or deletions."""
    data = bytearray(data)
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(data)))
        data[at : at + draw(st.integers(0, 2))] = draw(st.binary(max_size=2))
    return bytes(data)


def near_misses(data):
    """Not a strategy: every truncation, a trailing byte, and each byte off by one or at an edge."""
    yield data + b"\0"
    for at, byte in enumerate(data):
        yield data[:at]
        for other in sorted({(byte - 1) % 256, (byte + 1) % 256, byte ^ 0x80, 0, 0xFF} - {byte}):
            yield data[:at] + bytes([other]) + data[at + 1 :]
