"""The arena game's courtyard, the sample tiles of its arenas, and the things in them."""

import math
from functools import cache

import numpy as np

from art import architecture, buildings, nature, props
from art.draft import Document, Draft, area
from art.figures import THING, Role, film
from art.ground import Soil, flowers, inlay
from art.noise import chance
from art.palette import Pixels, Ramp
from art.pieces import Piece, block, prop
from art.poses import Posture
from art.quest_figures import bobbing, warning, wave
from art.raycast import ISOMETRIC_DEGREES, Viewport
from art.solids import Model, ball, box, cone, rod, scaled
from art.textures import masonry, mottled
from art.tilesets import Tilesets
from art.village import DUSK

# Every sheet has cells of this size and foot, so that one layout reads them all.
CELL = Viewport(48, 64, 24, 52)
_COURT = 15


@cache
def _kerb(seed: int) -> Piece:
    """A wall that is low enough to see over."""
    return block([box((-8, -8, 0), (8, 8, 6), masonry(seed, 14 * seed))], collides=True, low=True)


@cache
def _column() -> Piece:
    """What is left of a pillar. It hides nobody who stands behind it."""
    stone = mottled(Ramp.STONE)
    shaft = cone((0, 0, 0), (0, 0, 19), 5.6, stone, 12, 0.95).toned(0.6)
    base = box((-7, -7, 0), (7, 7, 4), Ramp.STONE)
    return prop([base, shaft.cut((0.35, 0.1, 1), (0, 0, 15)), ball((4, 5, 4), 2.2, Ramp.LEAF)])


def _far_wall(position: int, *, east: bool) -> Piece:
    if position % 4 == 3:
        return architecture.banner_wall(east)
    return architecture.stone_wall(position % 3, ivy=(0, 22, 0, 0, 12)[position % 5])


def lobby_map(tilesets: Tilesets) -> Document:
    """lobby.tmj: a walled garden, open on the two sides that face the viewer."""
    draft, middle, last = Draft(_COURT, _COURT), (7, 7), _COURT - 1
    draft.mottle(Soil.LUSH)
    draft.spread(Soil.DIRT, 4.6, middle)
    draft.spread(Soil.COBBLE, 3.8, middle)
    for x, y in area(4, 4, 10, 10):
        if (rings := inlay(x, y, middle)).frames.any():
            draft.put(rings, (x, y), layer="flowers")
    for x, y in buildings.rim(0, 0, last, last):
        wall = _far_wall(x + y, east=x == 0) if 0 in (x, y) else nature.bush((x + y) % 2)
        draft.put(wall, (x, y))
    draft.put(props.torch(), (1, 5), (5, 1), (1, 9), (9, 1), (12, 12))
    draft.put(nature.broadleaf(Ramp.ROSE, 2), (2, 2))
    draft.put(nature.broadleaf(Ramp.AUTUMN, 1), (12, 1))
    draft.put(props.tent(), (2, 12))
    draft.put(props.barrel(), (13, 3), (1, 7))
    draft.put(props.chest(), (7, 1))
    for x, y in draft.places:
        if draft.is_turf(x, y) and chance(x, y, 1) > 0.8:
            draft.put(flowers((Ramp.GOLD, Ramp.ICE)[x % 2], y % 3), (x, y), layer="flowers")
    draft.mark("start", middle)
    draft.finish()
    return draft.export(tilesets, DUSK, name="Courtyard")


def samples_map(tilesets: Tilesets) -> Document:
    """arena.tmj: one named tile of each sort, from which the game lays out an arena."""
    floors = {"sand": (0, 0), "grit": (1, 0), "dust": (0, 1), "flags": (1, 1), "cobbles": (0, 0)}
    things = {
        "column": _column(),
        "torch": props.torch(),
        "kerb": _kerb(0),
        "mossy kerb": _kerb(1),
        "wall": architecture.stone_wall(0),
        "ivy": architecture.stone_wall(1, ivy=22),
        "banner": architecture.banner_wall(east=False),
        "side banner": architecture.banner_wall(east=True),
    }
    draft = Draft(2 * (len(floors) + len(things) + 2), 2, Soil.DIRT)
    for number, name in enumerate([*floors, *things, "keg", "corner"]):
        dx, y = floors.get(name, (0, 0))
        place = 2 * number + dx, y
        draft.mark(name if name in ("keg", "corner") else "", place, name=name)
        if name in ("flags", "cobbles", "corner"):
            draft.pave(Soil.COBBLE if name == "cobbles" else Soil.FLAGS, [place])
        if name in things:
            draft.put(things[name], place)
        if name.endswith(("kerb", "wall")):
            draft.put(nature.cliff(), place, layer="cliffs")
    draft.mark("start", (0, 0))
    draft.finish(cliffs=False, shadows=False)
    return draft.export(tilesets, DUSK, name="Arena")


def _bomb(pose: Posture) -> Model:
    swell = 1 + 0.08 * wave(pose)
    shell = [
        ball((0, 0, 6), 6, Ramp.SLATE).toned(-0.9),
        ball((-2.2, 4.2, 9), 1.3, Ramp.STEEL).toned(1.5),
        rod((0, 0, 11), (0.6, 0, 13.5), 1.9, Ramp.GOLD),
        rod((0.6, 0, 13), (3, 0, 16), 0.7, Ramp.STRAW),
    ]
    spark = ball((3.6, 0, 17), 2.4 + wave(pose), Ramp.FIRE).glowing(1.2)
    return [*scaled(shell, swell), spark]


def _blast(pose: Posture) -> Model:
    tongues = []
    for i in range(5):
        rise, turn = (pose.phase + i / 5) % 1, 2.4 * i
        size = 6.5 * (1 - 0.6 * rise)
        at = (5 * math.cos(turn), 5 * math.sin(turn), 5 + 20 * rise)
        tongues.append(ball(at, (size, size, 1.3 * size), Ramp.FIRE).glowing(0.6 - 2 * rise))
    return [ball((0, 0, 4), (9, 9, 7), Ramp.FIRE).glowing(1), *tongues]


def _keg(_: Posture) -> Model:
    return scaled(props.barrel().caster, (1.55, 1.55, 1.25))


_HEART = [
    *(ball((2.7 * side, 0, 10), (3.7, 2.4, 3.7), Ramp.RED).toned(0.8) for side in (1, -1)),
    *scaled([cone((0, 0, 9), (0, 0, 1), 5.8, Ramp.RED, 12).toned(0.8)], (1, 0.4, 1)),
]
_THINGS = {
    "bomb": _bomb,
    "blast": _blast,
    "keg": _keg,
    "heart": bobbing(_HEART),
    "warning": warning,
}


def thing_sheets() -> dict[str, Pixels]:
    """Four frames in a row for each."""
    sheets = {}
    for name, model in _THINGS.items():
        role = Role(model, THING, facings=1, pitch=ISOMETRIC_DEGREES, frame=CELL)
        frames = film(role, "idle")[0]
        sheets[f"{name}.png"] = np.hstack([frames[i % len(frames)] for i in range(4)])
    return sheets
