"""What the servers of the motion, shown and order fixtures say, tick by tick."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import cycle
from typing import Any

from tileglide_protocol import panels, view
from tileglide_protocol.game_info import GameInfo
from tileglide_protocol.grid import Bounds, Cell, Direction, Projection, Terrain, Tile
from tileglide_protocol.look import Badge, SubLayer, Tag, Traits
from tileglide_protocol.manifest import (
    CLEAR,
    MISSING_IMAGE,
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
    HeroState,
    Layer,
    MapHeader,
    Patch,
    Place,
    Snapshot,
    Update,
)
from tileglide_protocol.records import (
    Appear,
    Change,
    Clear,
    ClearReason,
    Climb,
    Motion,
    Record,
    Step,
)

E, SE, S, SW, W, NW, N, NE = Direction
GLIDES, SNAPS, FLIES = (
    int(Motion.INTERPOLATABLE | each) for each in (0, Motion.SNAP, Motion.PROJECTILE)
)
ANCHORED = GLIDES | int(Motion.CAMERA_ANCHOR)
HERO = 1
# Sprite numbers.
FLOOR, RUG, WALL, RAIL, CANOPY = range(1, 6)
_STANCES = Stance.GROUND, Stance.GROUND, Stance.UPRIGHT, Stance.UPRIGHT, Stance.OVERHEAD
_BOUNDS, _CELL = Bounds(-64, -64, 128, 128), Rect(0, 0, 16, 16)
_OPEN, _SLOPE = int(Terrain.FLOOR), int(Terrain.FLOOR | Terrain.SLOPE)


@dataclass
class Script:
    """Ticks count from 0, on which the hero appears."""

    ticks: int
    start: Tile = Tile(0, 0, 0)  # noqa: RUF009
    projection: Projection = Projection.ORTHOGONAL
    cells: Mapping[Tile, Cell] = field(default_factory=dict)
    first_tick: int = 100
    tick_us: Mapping[int, int] = field(default_factory=lambda: {0: 125_000})  # from each tick on
    new_maps: tuple[int, ...] = (0,)
    skipped: tuple[int, ...] = ()
    records: dict[int, list[Record]] = field(default_factory=lambda: defaultdict(list))
    sections: dict[int, dict[str, Any]] = field(default_factory=dict)  # any others, by tick

    def at(self, tick: int, *records: Record) -> None:
        """Adds records to a tick."""
        self.records[tick] += records

    def walk(
        self, who: int, tick: int, duration: int, *way: Direction | Climb, flags: int = GLIDES
    ) -> None:
        """Takes each step as soon as the step rule allows."""
        glide_end = (tick - 1) * 256
        for step in way:
            record = step if isinstance(step, Climb) else Step(who, flags, step, duration)
            self.at(glide_end // 256 + 1, record)
            glide_end += duration

    def snapshots(self) -> Iterator[tuple[int, Snapshot]]:
        """Each MAP, with the server's time."""
        sent_us, tick_us, hero = 0, 0, self.start
        for tick in range(self.ticks):
            tick_us, records = self.tick_us.get(tick, tick_us), self.records[tick]
            if tick in self.new_maps:
                records = [Appear(HERO, 1, ANCHORED, self.start), *records]
            for record in records:
                hero = _after(record, hero) if record.entity_id == HERO else hero
            update = Update.NEW_MAP if tick in self.new_maps else Update.SAME_MAP
            header = MapHeader(
                update, (self.first_tick + tick) % 2**32, tick_us, hero, SubLayer.ACTOR
            )
            snapshot = Snapshot(header, entities=tuple(records), **self.sections.get(tick, {}))
            if tick not in self.skipped:
                yield sent_us, self._opened(snapshot) if tick in self.new_maps else snapshot
            sent_us += tick_us

    def _opened(self, snapshot: Snapshot) -> Snapshot:
        sprites = tuple(Sprite(0, _CELL, Rect(-8, -8, 16, 16), stance) for stance in _STANCES)
        pawn = FigureArt("pawn", 0, 8, 15, 14, 4, CLEAR, (Clip(ClipKind.IDLE, _CELL, 1, 1),))
        clips = tuple(Clip(kind, _CELL, 4, 1) for kind in ClipKind)
        actor = replace(pawn, name="actor", clips=clips)
        art = (Image(MISSING_IMAGE),), sprites, (pawn, actor)
        manifest = Manifest(self.projection, 32, 16, 32, 1, CLEAR, _BOUNDS, *art)
        patches = tuple(
            _patch(self.cells, depth) for depth in sorted({t.depth for t in self.cells})
        )
        sight = tuple(patch.area for patch in patches)
        return replace(
            snapshot, manifest=manifest, place=Place("yard", _BOUNDS), tiles=patches, sight=sight
        )


def _after(record: Record, tile: Tile) -> Tile:
    if isinstance(record, Climb):
        return tile.neighbour(record.direction)._replace(depth=record.depth)
    if isinstance(record, Step):
        return tile.neighbour(record.direction)
    return record.tile if isinstance(record, Appear) else tile


def _patch(cells: Mapping[Tile, Cell], depth: int) -> Patch:
    """The patch of the tiles at one depth, whose x and y must be 0 to 7."""
    tiles = [tile for y in range(8) for x in range(8) if (tile := Tile(x, y, depth)) in cells]
    bits = sum(1 << 63 - 8 * tile.y - tile.x for tile in tiles).to_bytes(8)
    held = [cells[tile] for tile in tiles]
    layers = tuple(
        Layer(number, b"".join(dict(cell.sprites).get(number, 0).to_bytes(2) for cell in held))
        for number in range(max(len(cell.sprites) for cell in held))
    )
    terrain, heights, light = (bytes(cell[:3][plane] for cell in held) for plane in range(3))
    return Patch(Area(depth, 0, 0, 8, 8, bits), terrain, heights, light, layers)


def _cell(*sprites: int, terrain: int = _OPEN, height: int = 0) -> Cell:
    return Cell(terrain, height, 255, tuple(enumerate(sprites)))


def runner(ticks: int, tick_us: int = 125_000) -> Script:
    """The hero runs round a square at one tile a tick, so its place shows the render time."""
    script = Script(ticks, tick_us={0: tick_us})
    sides = cycle((E, E, S, S, W, W, N, N))
    script.walk(HERO, 1, 256, *(next(sides) for _ in range(ticks)))
    return script


def steps() -> Script:
    """Every speed, a rest, and shots."""
    script = Script(40, first_tick=2**32 - 12, tick_us={0: 125_000, 24: 62_500, 32: 200_000})
    script.walk(HERO, 2, 384, E, E, SE, S, W)
    script.walk(HERO, 20, 300, N, NW, W, W, SW, S, S, E, E, E, E, NE)
    script.at(0, Appear(2, 1, GLIDES, Tile(5, 5, 0)))
    script.walk(2, 1, 1500, W, N, N, E)
    rising = Climb(5, FLIES, E, 128, 0, 16), E, Climb(5, FLIES, E, 128, -1, 0), E
    script.at(7, Appear(5, 1, FLIES, Tile(0, 9, 0)))
    script.walk(5, 8, 128, E, *rising, flags=FLIES)
    script.at(11, Clear(5, ClearReason.IMPACT))
    for shot, tick, way in ((3, 4, (E,) * 12), (4, 12, (E, SE, E, E, SE, E, E, SE, W, NW, W, W))):
        script.at(tick - 1, Appear(shot, 1, FLIES, Tile(0, shot, 0)))
        script.walk(shot, tick, 64, *way, flags=FLIES)
        script.at(tick + 3, Clear(shot, ClearReason.IMPACT))
    return script


def snaps() -> Script:
    """Every way to appear, to leave, and to move with a glide or without."""
    heights = {Tile(x, 2, 0): _cell(terrain=_SLOPE, height=8 * x) for x in range(4)}
    cells = heights | {
        Tile(4, 2, 1): _cell(),
        Tile(5, 2, 1): _cell(height=8),
        Tile(6, 2, 1): _cell(terrain=_SLOPE, height=24),
    }
    script = Script(52, cells=cells, new_maps=(0, 44))
    gone = ClearReason.OUT_OF_SIGHT
    script.at(0, Appear(2, 1, GLIDES, Tile(0, 2, 0)))
    levels = (0, 8), (0, 16), (0, 24), (1, 0), (1, 8), (1, 24)
    script.walk(2, 2, 384, *(Climb(2, GLIDES, E, 384, *level) for level in levels))
    script.at(13, Clear(2, ClearReason.GONE))
    script.at(4, Appear(3, 1, GLIDES, Tile(5, 5, 0), 0, S, 1024, 300, under_way=True))
    script.walk(3, 8, 256, E, flags=SNAPS)
    script.walk(3, 10, 256, E, flags=0)
    script.at(13, Clear(3, gone), Appear(3, 1, GLIDES, Tile(8, 5, 0)))
    script.at(15, Clear(3, gone), Appear(3, 1, GLIDES, Tile(9, 5, 0), 0, E, 512, 256))
    script.at(18, Clear(3, gone), Appear(3, 1, GLIDES, Tile(11, 5, 0)))
    script.at(20, Clear(3, gone), Appear(3, 1, SNAPS, Tile(12, 5, 0)))
    script.at(22, Clear(3, gone), Appear(3, 2, GLIDES, Tile(13, 5, 0)))
    script.at(24, Clear(3, gone))
    script.at(25, Appear(3, 2, GLIDES, Tile(14, 5, 0), 0, E, 512, 128))
    script.at(26, Step(3, GLIDES, E, 256))
    script.at(30, Clear(3, ClearReason.REVOKED))
    script.walk(HERO, 30, 256, E, E, E)
    script.at(33, Clear(HERO, gone), Appear(HERO, 1, ANCHORED | SNAPS, Tile(20, 20, 0)))
    script.walk(HERO, 34, 256, *(W,) * 10)
    script.walk(HERO, 45, 256, S, S, S)
    return script


def views() -> Script:
    """Every kind of camera, with fades that overlap, a followed entity that goes, and a new map."""
    script = Script(46, new_maps=(0, 38))
    script.walk(HERO, 1, 384, *(E,) * 8, *(S,) * 8)
    script.at(0, Appear(2, 1, GLIDES, Tile(-6, 4, 0), traits=Traits(size=2, parts=15)))
    script.walk(2, 1, 512, *(N,) * 9)
    script.at(20, Clear(2, ClearReason.OUT_OF_SIGHT))
    night, room, hall = Colour(40, 50, 120), Bounds(-4, -3, 12, 9), Bounds(0, 0, 30, 5)
    changes = {
        3: view.View(view.LookAt(Tile(9, -5, 1)), music=0, fade_ms=500),
        9: view.View(view.Frame(room), night, music=1, volume=128, fade_ms=1500),
        12: view.View(view.Follow(2), night, music=0, fade_ms=400),
        24: view.View(view.Frame(room), music=0, volume=60, fade_ms=300),
        27: view.View(view.Frame(hall, 1), night, fade_ms=600),
        33: view.View(view.Follow(77), night, music=1),
        38: view.View(music=0, fade_ms=500),
    }
    script.sections = {tick: {"view": each} for tick, each in changes.items()}
    script.sections[0] = {"game": GameInfo(sounds=(b"a" * 32, b"b" * 32))}
    return script


def panels_and_looks() -> Script:
    """Panels that open, change and close, looks that change, and a hero who only watches."""
    script, gold = Script(30, new_maps=(0, 26)), Colour(255, 200, 0)
    ware = panels.Row((panels.Icon(1), panels.Text("Rope\nlong", panels.TextStyle.DIM)), key=7)
    shop = panels.Panel("shop", "Smith", rows=(ware, panels.Row((panels.Field(hint="Name"),), 8)))
    level = panels.Panel("hud", "", panels.PanelPlace.CORNER, (panels.Row((panels.Bar(1, 9),)),))
    invite = level._replace(rows=(panels.Row((panels.Invite("AB-12"),), is_enabled=False),))
    script.sections = {
        2: {"panels": (level,)},
        5: {"panels": (shop,)},
        8: {"panels": (invite,)},
        11: {"panels": (panels.Close("shop"),)},
        20: {"hero": HeroState(is_watching=True)},
    }
    script.at(0, Appear(2, 1, GLIDES, Tile(2, 0, 0), traits=Traits(figure=1, tags=int(Tag.FOE))))
    looks = {
        3: Traits(layers=(0, 1), tint=gold, badges=(Badge.drawn(gold, "x x", " x"),)),
        6: Traits(aura=gold, layers=(), badges=()),
        10: Traits(aura=CLEAR, pose=ClipKind.CAST),
        17: Traits(pose=ClipKind.FALLEN),
        22: Traits(pose=ClipKind.IDLE),
    }
    for tick, traits in looks.items():
        script.at(tick, Change(2, GLIDES, traits))
    script.walk(2, 13, 256, E, E)
    return script


def building(projection: Projection) -> Script:
    """The hero goes through a door and up some stairs, while others pass walls and each other."""
    door = int(Terrain.FLOOR | Terrain.DOOR)
    cells = {
        Tile(0, 0, 0): _cell(FLOOR, RUG),
        Tile(1, 0, 0): _cell(FLOOR, WALL, RAIL),
        Tile(0, 1, 0): _cell(FLOOR),
        Tile(1, 2, 0): _cell(FLOOR, WALL, terrain=door),
        Tile(1, 6, 0): _cell(WALL, RAIL, height=4),
        Tile(3, 5, 0): _cell(WALL),
        Tile(7, 0, 0): _cell(CANOPY),
        Tile(2, 2, 0): _cell(),
        **{Tile(2 + n, 2, 0): _cell(WALL, terrain=_SLOPE, height=8 * n) for n in (1, 2, 3)},
        # A floor with a hole over the stairs and a landing, a corner that only touches, and a roof.
        **{Tile(x, y, 1): _cell(FLOOR) for x, y in ((2, 2), (6, 2), (6, 1), (7, 3))},
        **{Tile(x, 1, 1): _cell(FLOOR, WALL) for x in (3, 4, 5)},
        Tile(6, 2, 2): _cell(CANOPY),
        Tile(6, 6, 1): _cell(FLOOR, CANOPY),
    }
    script = Script(17, Tile(0, 2, 0), projection, cells)
    levels = (0, 8), (0, 16), (0, 24), (1, 0)
    script.walk(HERO, 3, 512, E, E, *(Climb(HERO, GLIDES, E, 512, *level) for level in levels))
    script.at(
        0,
        Appear(2, 1, GLIDES, Tile(1, 4, 0)),
        Appear(3, 1, GLIDES, Tile(2, 4, 0), traits=Traits(size=2, parts=15)),
        Appear(4, 1, GLIDES, Tile(0, 0, 0), traits=Traits(sub_layer=SubLayer.FLYING)),
        Appear(6, 1, GLIDES, Tile(0, 0, 0)),
        Appear(5, 1, GLIDES, Tile(0, 0, 0)),
        Appear(7, 1, GLIDES, Tile(0, 0, 0), traits=Traits(sub_layer=SubLayer.ITEM)),
        Appear(8, 1, GLIDES, Tile(6, 1, 1)),
        Appear(9, 1, GLIDES, Tile(6, 6, 1), traits=Traits(size=2, parts=15)),
    )
    script.walk(2, 3, 768, S, SE, NE, N)
    script.walk(3, 3, 1280, S, E)
    script.walk(6, 5, 1024, SE, NE)
    return script
