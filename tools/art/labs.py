"""The lab's maps. Each sets up one situation and keeps everything else out of the way."""

from art import architecture, buildings, nature, props
from art.draft import Document, Draft
from art.ground import Soil
from art.tilesets import Tilesets
from art.village import DUSK


def _lawn(width: int, height: int, start: tuple[int, int]) -> Draft:
    draft = Draft(width, height)
    draft.mottle(Soil.LUSH)
    draft.mark("start", start)
    return draft


def _ring() -> Draft:
    draft = _lawn(17, 17, (8, 8))
    corners = ((4, 4), (12, 4), (12, 12), (4, 12))
    draft.spread(Soil.DIRT, 0.8, *corners, corners[0])
    draft.spread(Soil.COBBLE, 1.7, (8, 8))
    draft.mark("monster", *corners, name="runner", kind="runner")
    return draft


def _crossing() -> Draft:
    draft = _lawn(19, 19, (9, 9))
    draft.spread(Soil.DIRT, 7.8, (9, 9))
    draft.spread(Soil.COBBLE, 6.8, (9, 9))
    buildings.fence(draft, buildings.rim(0, 0, 18, 18))
    draft.put(props.pillar(), (5, 12), (12, 5))
    # An odd number of steps apart, so that the twins swap tiles and never share one.
    draft.mark("monster", (8, 12), (15, 12), kind="goblin")
    draft.mark("monster", (15, 12), (8, 12), kind="goblin")
    draft.mark("monster", (4, 11), (6, 11), (6, 13), (4, 13), name="clockwise", kind="runner")
    draft.mark("monster", (11, 4), (11, 6), (13, 6), (13, 4), name="anticlockwise", kind="runner")
    draft.mark("monster", (3, 3), (6, 3), (6, 6), (3, 6), kind="giant")
    draft.mark("monster", (11, 9), (15, 9), kind="snail")
    draft.mark("monster", (8, 14), (14, 14), (14, 16), (8, 16), kind="hare")
    return draft


def _volley() -> Draft:
    draft = _lawn(23, 23, (11, 11))
    draft.spread(Soil.DIRT, 1.6, (7, 15), (15, 7))
    draft.spread(Soil.COBBLE, 1.7, (11, 11))
    buildings.fence(draft, buildings.rim(0, 0, 22, 22))
    # Each wall points a corner at the start, which a shot along the screen meets head on.
    for i in range(3):
        draft.put(nature.mirror(), (16 + i, 6), (16, 6 - i))
        draft.put(architecture.stone_wall(i), (6 - i, 16), (6, 16 + i))
    # Each guard's own dummy is the nearest to it.
    for guard, dummy in (((4, 8), (5, 8)), ((8, 4), (10, 4)), ((12, 16), (18, 16))):
        draft.spread(Soil.DIRT, 0.9, guard, dummy)
        draft.mark("monster", guard, kind="guard")
        draft.mark("monster", dummy, kind="dummy")
    return draft


def lab_maps(tilesets: Tilesets) -> dict[str, Document]:
    """ring.tmj, field.tmj, crossing.tmj and volley.tmj."""
    drafts = {
        "ring": _ring(),
        "field": _lawn(257, 257, (128, 128)),
        "crossing": _crossing(),
        "volley": _volley(),
    }
    maps = {}
    for name, draft in drafts.items():
        draft.finish()
        arrows = name in ("field", "volley")
        maps[f"{name}.tmj"] = draft.export(tilesets, DUSK, unlimited_arrows=arrows)
    return maps
