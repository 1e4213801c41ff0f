"""The village and the meadow south of it: one draft, cut in two so that the seam cannot show.

Buildings stand north and west of the square, which is up the screen, so they hide neither the
square nor the raid on its east side.
"""

import math
from functools import partial

from art import architecture, buildings, nature, props
from art.draft import Document, Draft, Place, area
from art.ground import Soil, flowers, inlay
from art.noise import billow, chance
from art.palette import Ramp
from art.pieces import Piece, raised
from art.tilesets import Tilesets

WIDTH, SEAM, HEIGHT = 44, 42, 70
START = (20, 20)
PORTAL, PORTAL_LANDING = (25, 28), (25, 29)
MENHIRS = ((30, 50), (33, 49), (35, 52), (29, 53), (32, 55))
DUSK = "#1c2b2e"
# The edge of sight then shows only in the very corners of a 1280×720 window.
VIEW_RADIUS = 20


def _lay_soil(draft: Draft) -> None:
    draft.mottle(Soil.LUSH)
    draft.spread(Soil.DIRT, 1.3, START, (20, 56), (23, 61))
    draft.spread(Soil.DIRT, 1.2, START, (29, 21), (35, 23))
    draft.spread(Soil.DIRT, 2.4, (34, 22))
    draft.spread(Soil.DIRT, 1, (20, 33), (25.5, 33))
    draft.spread(Soil.DIRT, 1.1, (13, 13), (14, 16), START)
    draft.spread(Soil.DIRT, 1.5, (18.5, 9), (18.5, 12))
    draft.spread(Soil.DIRT, 2.8, (24, 62))
    draft.spread(Soil.DIRT, 5.3, START)
    draft.spread(Soil.COBBLE, 4.4, START)
    draft.spread(Soil.COBBLE, 1.1, (14, 20.5), START, (24.5, 17), (24.5, 15))
    for x, y in area(17, 17, 23, 23):
        if (rings := inlay(x, y, START)).frames.any():
            draft.put(rings, (x, y), layer="flowers")
    draft.spread(Soil.DIRT, 1.9, (9, 33), (10, 35))
    for shore, middle in ((2.7, ((14.5, 29), (15, 31))), (3.4, ((10, 55), (12, 59)))):
        draft.spread(Soil.WATER, shore, *middle)
        draft.spread(Soil.DEEP, shore - 1.4, *middle)


def _build(draft: Draft) -> None:
    buildings.house(draft, (6, 18), (8, 7), Ramp.CLAY, door=(13, 20))
    draft.put(props.bed(), (7, 19), (8, 19))
    draft.put(props.bookcase(), (10, 19), (11, 19))
    draft.put(props.table(), (7, 21))
    draft.put(props.barrel(), (7, 22))
    draft.mark("marker", (9, 20), name="house")

    buildings.house(draft, (10, 8), (6, 5), Ramp.STRAW, door=(12, 12))
    draft.put(props.bed(), (11, 9))
    draft.put(props.chest(), (13, 9))

    buildings.tower(draft, (21, 7))
    draft.put(props.barrel(), (22, 11))
    draft.put(props.crate(), (22, 10))
    draft.mark("marker", (25, 15), name="tower_door")
    draft.mark("marker", (25, 10), name="tower_1", depth=1)
    draft.mark("marker", (25, 9), name="tower_2", depth=2)
    draft.mark("item", (27, 8), kind="potion", depth=2)

    draft.put(architecture.terrace(), *area(24, 27, 27, 30))
    draft.put(architecture.ramp(12), (25, 31), (26, 31))
    draft.put(architecture.ramp(4), (25, 32), (26, 32))
    draft.mark("marker", (26, 30), name="terrace")
    for piece, place in (
        (props.portal(), PORTAL),
        (props.torch(), (24, 30)),
        (props.torch(), (27, 27)),
    ):
        draft.put(raised(piece, architecture.TERRACE_PX), place, layer="on top")
    draft.mark("warp", PORTAL, dest_map="cave.tmj", dest_x=7, dest_y=8, dest_depth=0)
    draft.mark("marker", PORTAL_LANDING, name="portal")


def _furnish(draft: Draft) -> None:
    draft.put(props.well(), (16, 16))
    draft.put(props.stall(Ramp.RED, Ramp.GOLD, east=False), (20, 15))
    draft.put(props.stall(Ramp.RED, Ramp.GREEN, east=False), (21, 15))
    draft.put(props.stall(Ramp.BLUE, Ramp.RED, east=True), (15, 24))
    draft.put(props.stall(Ramp.BLUE, Ramp.AUTUMN, east=True), (15, 25))
    draft.put(props.barrel(), (14, 18), (22, 15), (29, 14), (15, 13), (34, 18))
    draft.put(props.crate(), (14, 23), (19, 15), (29, 13), (10, 25))
    draft.put(props.torch(), (23, 15), (26, 15), (18, 26), (14, 19))
    draft.put(props.cart(), (17, 14))
    draft.put(props.signpost(), (22, 30), (18, 44))
    draft.put(props.hay(), (9, 14), (6, 29), (5, 31))
    draft.put(props.tent(), (33, 18), (36, 19), (24, 59))
    draft.put(props.campfire(), (35, 22), (24, 62))
    draft.put(props.chest(), (26, 60))
    draft.put(props.gravestone(), (30, 28), (31, 27))
    for seed, place in enumerate(MENHIRS):
        draft.put(nature.menhir(seed % 3), place)
    buildings.fence(draft, area(28, 16, 28, 18) + area(29, 16, 31, 16))
    buildings.fence(draft, area(18, 34, 18, 39) + area(22, 35, 22, 39))
    buildings.fence(draft, [p for p in buildings.rim(7, 31, 12, 37) if p[0] == 7 or p[1] == 37])
    for x, y in area(9, 33, 10, 35) + area(18, 9, 19, 12):
        draft.put(props.crop(Ramp.AUTUMN if x % 2 else Ramp.GOBLIN), (x, y))
    for seed, place in enumerate(((12, 28), (13, 27), (17, 31), (13, 32), (8, 53), (14, 57))):
        draft.put(nature.reeds(seed % 2), place)
    for seed, place in enumerate(((14, 29), (15, 31), (16, 29), (10, 56), (12, 59), (9, 54))):
        draft.put(nature.lilies(seed % 3), place, layer="flowers")
    draft.put(nature.broadleaf(Ramp.AUTUMN, 1), (9, 30), (33, 12), (7, 13), (16, 48))
    draft.put(nature.broadleaf(Ramp.LEAF, 0), (35, 36), (14, 38), (18, 6), (36, 14))
    draft.put(nature.broadleaf(Ramp.ROSE, 2), (27, 39))
    draft.put(nature.bush(0, Ramp.ROSE), (8, 25), (16, 12), (29, 11), (28, 29))
    draft.put(nature.bush(1, Ramp.GOLD), (12, 25), (10, 13), (27, 15), (24, 31))
    draft.put(nature.boulder(0), (17, 27), (35, 17), (35, 28))


def _tree(x: int, y: int) -> Piece:
    seed = int(3 * chance(x, y, 2))
    if billow(x / 6, y / 6, 3) > 0.5:
        return nature.pine(seed)
    return (
        nature.broadleaf(Ramp.AUTUMN, 1)
        if chance(x, y, 4) < 0.2
        else nature.broadleaf(Ramp.LEAF, seed)
    )


def _undergrowth(x: int, y: int) -> Piece:
    seed = int(5 * chance(x, y, 5))
    return nature.boulder(seed) if seed == 0 else nature.bush(seed % 2)


def _woodedness(x: int, y: int) -> float:
    """A tree hides what is up the screen from it, so near edges and the road's east are clearer."""
    far, near = min(x, y), min(WIDTH - 1 - x, HEIGHT - 1 - y)
    if far < 4 or near < 3:
        return 0.9
    clearings = ((20, y, 5), (25, y, 3), (33, 53, 6), (26, 63, 5), (14, 62, 6))
    if y > SEAM - 3 and all(math.dist((x, y), at) > radius for *at, radius in clearings):
        return 0.2
    return 0.3 * (far < 6)


def _plant(draft: Draft) -> None:
    """A hedge on the very edge closes the maps, and woods thin out from there."""
    trees: set[Place] = set()
    for x, y in sorted(draft.places, key=lambda place: chance(*place, 6)):
        if not draft.is_turf(x, y):
            continue
        edge = min(x, y, WIDTH - 1 - x, HEIGHT - 1 - y)
        density, luck = _woodedness(x, y), chance(x, y, 1)
        # Trees that stand one above another on screen would merge into a column.
        crowding = [*area(x - 1, y - 1, x + 1, y + 1), (x - 2, y - 2), (x + 2, y + 2)]
        if luck < density and edge and trees.isdisjoint(crowding):
            trees.add((x, y))
            draft.put(_tree(x, y), (x, y))
        elif edge == 0 or luck < density / 8:
            draft.put(_undergrowth(x, y), (x, y))
        elif luck > 0.992:
            draft.put(nature.toadstools(Ramp.RED), (x, y), layer="flowers")
        elif luck > 1.35 - billow(x / 3, y / 3, 8):
            petals = (Ramp.PLASTER, Ramp.GOLD, Ramp.ROSE, Ramp.ICE)[int(4 * chance(x / 5, y / 5))]
            draft.put(flowers(petals, (x + y) % 3), (x, y), layer="flowers")


def _populate(draft: Draft) -> None:
    residents = {
        "guard": [(27, 19), (28, 21), (27, 23)],
        "goblin": [(33, 21), (33, 23), (25, 63)],
        "wolf": [(34, 25), (31, 56), (33, 54)],
        "skeleton": [(34, 19)],
        "shaman": [(34, 23)],
        "villager": [(17, 22), (19, 16)],
        "hare": [(21, 29), (24, 47)],
        "snail": [(19, 24)],
        "slime": [(11, 63), (13, 64), (8, 60)],
    }
    for kind, places in residents.items():
        for place in places:
            draft.mark("monster", place, kind=kind)
            draft.things.pop(place, None)
    # On routes they only walk, so they can pass close to a player who has just arrived.
    draft.mark("monster", (29, 30), (32, 30), (32, 32), (29, 32), kind="giant")
    draft.mark("monster", (29, 26), (32, 26), (32, 29), (29, 29), kind="ghost")
    draft.mark("item", (22, 23), kind="potion")
    draft.mark("item", (32, 52), kind="potion")
    draft.mark("start", START)
    draft.mark("marker", (20, SEAM - 4), name="seam")
    draft.mark("marker", (20, SEAM + 8), name="meadow")


def _stage_quest(draft: Draft) -> None:
    """Objects that only the village game reads."""
    draft.mark("quest_person", (18, 19), name="Elder")
    draft.mark("quest_shop", (21, 16), name="Pedlar")
    draft.mark("quest_person", (16, 36), name="Shepherd")
    draft.mark("quest_person", (26, 9), name="Lookout", depth=2)
    places = {
        "village landing": (21, 20),
        "meadow landing": (20, 41),
        "raid": (29, 22),
        "raiders' way out": (41, 30),
        "stone circle": (32, 52),
        "village portal": PORTAL,
    }
    for name, place in places.items():
        draft.mark("quest_place", place, name=name)
    draft.mark("quest_ambush", (36, 23), foe="raid chief", step="chief")
    for place, depth in (((27, 12), 0), ((26, 9), 1), ((23, 13), 1), ((24, 8), 2)):
        draft.mark("quest_ambush", place, depth=depth, foe="restless ghost", step="ghosts")
    for place in ((21, 47), (16, 53), (18, 63), (28, 58), (38, 54), (26, 44)):
        draft.mark("quest_hideout", place)
    for name, place in (("Bramble", (12, 63)), ("Clover", (24, 61)), ("Nettle", (36, 54))):
        draft.mark("quest_sheep", place, name=name)
    for note, place in enumerate(sorted(MENHIRS, key=lambda p: p[0] - p[1])):
        draft.mark("quest_rune", place, note=note)
    draft.mark("quest_quiver", (17, 24))
    draft.mark("quest_quiver", (22, 52))


def village_maps(tilesets: Tilesets) -> dict[str, Document]:
    """village.tmj and meadow.tmj."""
    draft = Draft(WIDTH, HEIGHT)
    for stage in (_lay_soil, _build, _furnish, _plant, _populate, _stage_quest):
        stage(draft)
    draft.finish()
    north, south = range(SEAM), range(SEAM, HEIGHT)
    export = partial(draft.export, tilesets, DUSK, view_radius=VIEW_RADIUS)
    return {
        "village.tmj": export(north, name="Village", seam_south="meadow.tmj"),
        "meadow.tmj": export(south, name="Meadow", seam_north="village.tmj"),
    }
