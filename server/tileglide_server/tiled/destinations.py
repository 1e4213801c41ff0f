"""Reads where a warp leads, in the notations of several games."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tileglide_server.tiled import conventions as known
from tileglide_server.tiled.properties import Properties, as_number

_ACTION = re.compile(rf"(?:{'|'.join(known.TELEPORT_ACTIONS)})\s+(?:player\s*,)?(.*)")
# Stardew Valley's, for a tile that is clicked and one that is stepped on.
_STARDEW_ACTIONS = {
    "Action": re.compile(r"(?:LockedDoor)?Warp (?P<x>-?\d{1,9}) (?P<y>-?\d{1,9}) (?P<map>\S+)"),
    "TouchAction": re.compile(r"(?:Magic)?Warp (?P<map>\S+) (?P<x>-?\d{1,9}) (?P<y>-?\d{1,9})"),
}
_LISTED_WARP_FIELDS = 5


class Destination(NamedTuple):
    """With neither a position nor a place, it is the other map's start."""

    map: str = ""  # empty for the same map
    position: tuple[int, int] | None = None
    depth: int = 0
    place: str = ""  # an object or an entry layer, by its name or as "#" and its ID
    may_be_place: bool = False  # `map` might name an object of the same map instead
    is_a_guess: bool = False  # `map` is only the warp's own name


def coordinates(fields: list[str]) -> tuple[int, int] | None:
    """The first two fields, if they are numbers."""
    numbers = [number for field in fields[:2] if (number := as_number(field)) is not None]
    return (int(numbers[0] // 1), int(numbers[1] // 1)) if len(numbers) == 2 else None


def unmistakable_destination(properties: Properties) -> Destination | None:
    """A destination in a form that makes a warp of whatever carries it."""
    if url := properties.text(*known.EXIT_URL_NAMES):
        file, _, entry = url.partition("#")
        return Destination(file, place=entry)
    if same_map := coordinates(properties.text("intramap").split(",")):
        return Destination(position=same_map)
    actions = (
        v for k, v in properties.values.items() if k.startswith("act") and isinstance(v, str)
    )
    scripted = (match[1] for action in actions if (match := _ACTION.match(action)))
    if listing := properties.text("intermap") or next(scripted, ""):
        file, *rest = listing.split(",")
        return Destination(file.strip(), coordinates(rest))
    for name, pattern in _STARDEW_ACTIONS.items():
        if action := pattern.match(properties.text(name)):
            return Destination(action["map"], (int(action["x"]), int(action["y"])))
    return stated_destination(properties) if properties.text("dest_map") else None


def listed_warps(properties: Properties) -> Iterator[tuple[tuple[int, int], Destination]]:
    """Stardew Valley's map property: "x y map x y", over and over."""
    fields = properties.text("warp").split()
    for start in range(0, len(fields), _LISTED_WARP_FIELDS):
        warp = fields[start : start + _LISTED_WARP_FIELDS]
        if (origin := coordinates(warp)) and (arrival := coordinates(warp[3:])):
            yield origin, Destination(warp[2], arrival)


def stated_destination(properties: Properties) -> Destination | None:
    """The destination of something that is known to be a warp."""
    file = properties.text(*known.DESTINATION_MAP_NAMES)
    place = properties.text(*known.DESTINATION_PLACE_NAMES)
    vague = "" if file else properties.text(*known.VAGUE_DESTINATION_NAMES)
    # A property of Tiled's type "object" holds an ID, or 0 for none.
    if vague.isdecimal():
        vague, place = "", f"#{vague}" if vague != "0" else place
    x, y = (properties.integer(*n) for n in (known.DESTINATION_X_NAMES, known.DESTINATION_Y_NAMES))
    position = None if x is None or y is None else (x, y)
    if not (file or vague or place or position):
        return None
    depth = properties.integer("dest_depth") or 0
    return Destination(file or vague, position, depth, place, bool(vague) and not position)
