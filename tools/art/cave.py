"""The cave: chambers in solid rock, whose near walls are drawn low so that they hide little."""

import math
from collections.abc import Sequence

from art import nature, props
from art.draft import Document, Draft, area
from art.ground import Soil
from art.noise import chance
from art.palette import Ramp
from art.pieces import STOREY_PX
from art.tilesets import Tilesets
from art.village import PORTAL_LANDING

SIDE = 32
PORTAL, LANDING = (7, 7), (7, 8)
DARKNESS = "#0e0c16"
# Centres and radii: the way in, a passage, the hall, and a chamber on each side of it.
_CHAMBERS = (
    (8, 8, 4.6),
    (12, 12, 3.2),
    (18, 17, 6.4),
    (24, 9, 4.4),
    (9, 23, 4.8),
    (24, 24, 4.5),
    (13, 20, 3),
    (22, 12, 3),
)


def carve(draft: Draft, chambers: Sequence[tuple[float, float, float]]) -> None:
    """Keep only some round chambers, and two tiles of rock about them."""
    hollow = {p for p in draft.places for *at, radius in chambers if math.dist(p, at) < radius}
    carved = {near for x, y in hollow for near in area(x - 2, y - 2, x + 2, y + 2)}
    draft.places = [place for place in draft.places if place in carved]
    for x, y in draft.places:
        if (x, y) not in hollow:
            in_front = not hollow.isdisjoint(area(x - 2, y - 2, x, y))
            behind = not hollow.isdisjoint(area(x, y, x + 2, y + 2))
            height_px = 22 if in_front and behind else 14 if in_front else STOREY_PX
            draft.put(nature.crag(int(4 * chance(x, y)), height_px), (x, y))


def _furnish(draft: Draft) -> None:
    draft.put(props.portal(), PORTAL)
    draft.put(props.torch(), (5, 10), (10, 5), (11, 14), (18, 12), (13, 18), (27, 22), (22, 7))
    draft.put(props.campfire(), (21, 21))
    draft.put(props.chest(), (25, 6))
    draft.put(props.crate(), (24, 6), (24, 19))
    draft.put(props.barrel(), (23, 19))
    draft.put(nature.mirror(), (19, 15))
    draft.put(nature.crystals(Ramp.ICE), (5, 7), (6, 21), (11, 25), (27, 9))
    draft.put(nature.crystals(Ramp.VIOLET), (14, 11), (9, 19), (21, 26), (23, 15))
    for seed, place in enumerate(((11, 8), (15, 15), (17, 21), (26, 25), (22, 10), (6, 26))):
        draft.put(nature.stalagmite(seed % 3), place)
    draft.put(nature.toadstools(Ramp.ICE), (9, 11), (12, 21), (16, 13), (25, 11), layer="flowers")


def _stage_quest(draft: Draft) -> None:
    """Objects that only the village game reads."""
    draft.mark("quest_place", PORTAL, name="cave portal")
    draft.mark("quest_place", LANDING, name="cave landing")
    draft.mark("quest_place", (24, 26), name="before the iron gate")
    draft.mark("quest_ambush", (23, 23), foe="doorkeeper", step="doorkeeper")
    draft.mark("quest_passage", (24, 27), name="Iron gate", ends_at="halls landing", step="gate")
    draft.mark("quest_quiver", (9, 7))
    draft.mark("quest_quiver", (23, 7))


def cave_map(tilesets: Tilesets) -> Document:
    """cave.tmj."""
    draft = Draft(SIDE, SIDE, Soil.CAVE)
    draft.mottle(Soil.GRAVEL, above=0.6)
    draft.spread(Soil.MOSS, 3.4, (9, 23))
    draft.spread(Soil.MOSS, 1.6, (5, 7))
    draft.spread(Soil.MOSS, 1.8, (26, 10))
    draft.spread(Soil.WATER, 1.9, (8.5, 23.5))
    carve(draft, _CHAMBERS)
    _furnish(draft)
    x, y = PORTAL_LANDING
    draft.mark("warp", PORTAL, dest_map="village.tmj", dest_x=x, dest_y=y, dest_depth=0)
    draft.mark("start", LANDING)
    draft.mark("marker", LANDING, name="cave")
    residents = {
        "skeleton": [(20, 18), (24, 9)],
        "slime": [(12, 23), (16, 19)],
        "shaman": [(23, 22)],
        "ghost": [(21, 14)],
        "giant": [(23, 24)],
    }
    for kind, places in residents.items():
        for place in places:
            draft.mark("monster", place, kind=kind)
    draft.mark("item", (25, 7), kind="potion")
    _stage_quest(draft)
    draft.finish(cliffs=False)
    return draft.export(tilesets, DARKNESS, name="Cave", ambient_light=60)
