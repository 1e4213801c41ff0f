"""Whole buildings and enclosures, assembled on a draft."""

from art import architecture, props
from art.draft import Draft, Place, area
from art.ground import Soil
from art.palette import Ramp

TOWER_SIDE = 8
STAIR_HEIGHTS = (8, 16, 24)


def rim(left: int, top: int, right: int, bottom: int) -> list[Place]:
    """The outermost tiles of a rectangle."""
    return [
        (x, y)
        for x, y in area(left, top, right, bottom)
        if x in (left, right) or y in (top, bottom)
    ]


def fence(draft: Draft, places: list[Place]) -> None:
    """Posts, with rails between those that adjoin."""
    for x, y in places:
        beside = ((x + 1, y), (x, y + 1), (x - 1, y), (x, y - 1))
        draft.put(props.fence(tuple(i for i, p in enumerate(beside) if p in places)), (x, y))


def _double_door(draft: Draft, first: Place, *, stone: bool, east: bool) -> None:
    x, y = first
    draft.put(architecture.door(stone, east, -1), first)
    draft.put(architecture.door(stone, east, 1), (x, y + 1) if east else (x + 1, y))


def house(draft: Draft, corner: Place, size: Place, cover: Ramp, door: Place) -> None:
    """A half-timbered house whose double door starts at `door`, in its south or east wall."""
    (left, top), (width, height) = corner, size
    right, bottom = left + width - 1, top + height - 1
    inside = area(left, top, right, bottom)
    draft.pave(Soil.PLANKS, inside)
    draft.indoors.update(inside)
    for x, y in rim(left, top, right, bottom):
        east = y not in (top, bottom)
        position, length = (y - top, height) if east else (x - left, width)
        piece = architecture.house_wall(1 if position < length / 2 else -1)
        if min(position, length - 1 - position) % 2:
            # Sight passes only the far windows, so a room shows once its door opens.
            piece = architecture.house_window(east, opaque=x == right or y == bottom)
        draft.put(piece, (x, y))
    _double_door(draft, door, stone=False, east=door[0] == right)
    for (x, y), piece in architecture.roof(width, height, cover).items():
        draft.put(piece, (left + x, top + y), depth=1)
    draft.put(architecture.smoke(height), (right - 1, top + height // 2), depth=1, layer="on top")


def _tower_walls(draft: Draft, left: int, top: int) -> None:
    last = TOWER_SIDE - 1
    for i, j in rim(0, 0, last, last):
        place, east = (left + i, top + j), j not in (0, last)
        position = j if east else i
        lower = architecture.stone_wall((i + j) % 3, ivy=(26, 14, 0, 0, 0, 0, 28, 16)[position])
        upper = architecture.stone_wall((i + j + 1) % 3)
        if position in (1, 3, 4, 6):
            upper = architecture.stone_window(east, opaque=False)
        elif position in (2, 5):
            upper = architecture.banner_wall(east)
            lower = architecture.stone_window(east, opaque=True)
        draft.put(lower, place)
        draft.put(upper, place, depth=1)
        side = (1 if i == 0 else 3) if east else (2 if j == 0 else 0)
        crown = architecture.turret() if position in (0, last) else architecture.battlement(side)
        draft.put(crown, place, depth=2)


def tower(draft: Draft, corner: Place) -> None:
    """Two storeys and an open top. Each flight is two wide, and rises westward under a hole."""
    left, top = corner
    whole = area(left, top, left + TOWER_SIDE - 1, top + TOWER_SIDE - 1)
    draft.indoors.update(whole)
    draft.pave(Soil.FLAGS, whole)
    for depth, row in enumerate((1, 4)):
        flight = area(left + 2, top + row, left + 4, top + row + 1)
        for x, y in flight:
            draft.put(architecture.stairs(STAIR_HEIGHTS[left + 4 - x]), (x, y), depth=depth)
        draft.pave(Soil.FLAGS, [place for place in whole if place not in flight], depth + 1)
    _tower_walls(draft, left, top)
    _double_door(draft, (left + 3, top + TOWER_SIDE - 1), stone=True, east=False)
