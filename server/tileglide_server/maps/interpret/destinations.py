"""Reads where a warp leads, in the notations of several games."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from tileglide_server.maps.errors import listed, quoted
from tileglide_server.maps.interpret import conventions as known
from tileglide_server.maps.interpret.sides import has_sides
from tileglide_server.maps.read.properties import Properties, as_number, key_of, words_of

_NOTATIONS = [(re.compile(name), re.compile(value)) for name, value in known.WARP_NOTATIONS]
_MAP_AND_POSITION = re.compile(known.MAP_AND_POSITION)
_MAP_NAMES = [name for name in known.DESTINATION_MAP_NAMES if "map" in name]
_NAMES_A_MAP = re.compile(r"\.tm[xj]\b|^\w{0,20}(?:teleport|warp)\w{0,20}[ (]", re.I)
# Longer text is a script or a speech, and would be slow to match.
_MAX_NOTATION_CHARACTERS = 400
_LISTED_WARP_FIELDS = 5


class WarpTarget(NamedTuple):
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


def unmistakable_destination(properties: Properties) -> WarpTarget | None:
    """A destination in a form that makes a warp of whatever carries it."""
    for key, value in properties.by_key.items():
        if destination := _in_a_notation(key, value):
            return destination
    return stated_destination(properties) if properties.text(*known.SURE_MAP_NAMES) else None


def _in_a_notation(key: str, value: object) -> WarpTarget | None:
    if isinstance(value, str) and 0 < len(text := value.strip()) <= _MAX_NOTATION_CHARACTERS:
        for pattern in _patterns_for(key):
            if match := pattern.fullmatch(text):
                return _from_match(match)
    return None


@lru_cache(maxsize=4096)
def _patterns_for(key: str) -> list[re.Pattern[str]]:
    return [value for name, value in _NOTATIONS if name.fullmatch(key)]


def _from_match(match: re.Match[str]) -> WarpTarget:
    parts = match.groupdict("")
    position = (int(parts["x"]), int(parts["y"])) if parts.get("x") else None
    return WarpTarget(parts.get("map", "").strip(), position, place=parts.get("place", ""))


def listed_warps(properties: Properties) -> Iterator[tuple[tuple[int, int], WarpTarget]]:
    """Stardew Valley's map property: "x y map x y", over and over."""
    fields = properties.text("warp").split()
    for start in range(0, len(fields), _LISTED_WARP_FIELDS):
        warp = fields[start : start + _LISTED_WARP_FIELDS]
        if (origin := coordinates(warp)) and (arrival := coordinates(warp[3:])):
            yield origin, WarpTarget(warp[2], arrival)


def stated_destination(properties: Properties) -> WarpTarget | None:
    """The destination of something that is known to be a warp."""
    file = properties.text(*known.DESTINATION_MAP_NAMES)
    place = properties.text(*known.DESTINATION_PLACE_NAMES)
    position = _position(properties)
    vague = properties.text(*known.VAGUE_DESTINATION_NAMES)
    whole = (file or vague)[:_MAX_NOTATION_CHARACTERS]
    if (
        not (position or _pair(whole))
        and "," in whole
        and (m := _MAP_AND_POSITION.fullmatch(whole))
    ):
        return _from_match(m)
    if _pair(vague):
        vague, position = "", position or _pair(vague)
    elif file:
        vague, place = "", place or ("" if vague.isdecimal() else vague)
    elif vague.isdecimal():  # a property of Tiled's type "object" holds an ID, or 0 for none
        vague, place = "", f"#{vague}" if vague != "0" else place
    if not (file or vague or place or position):
        return None
    depth = properties.integer("dest_depth") or 0
    return WarpTarget(file or vague, position, depth, place, bool(vague) and not position)


def unread_properties(properties: Properties, destination: WarpTarget | None) -> tuple[str, ...]:
    """The properties that look like part of a destination, but had no part in this one."""
    file, position, _, place, *_ = destination or WarpTarget()
    used = {"", file} | (set() if position else {place, place.removeprefix("#")})

    def is_unread(key: str, value: object) -> bool:
        if isinstance(value, bool) or key == "destdepth" or _in_a_notation(key, value):
            return False
        text = str(value).strip()
        if position and text.startswith(file or "\0") and "," in text:
            return False
        if position and (_pair(text) == position or properties.integer(key) in position):
            return False
        return text not in used and (text != "0" or _is_axis(key, properties))

    return tuple(
        key
        for key, value in properties.by_key.items()
        if _looks_like_destination(key, properties) and is_unread(key, value)
    )


def warp_hints(properties: Properties) -> tuple[str, ...]:
    """Of something that is not read as a warp, the properties that suggest that it is one."""

    def suggests(name: str, value: object) -> bool:
        if value in ("", 0, None) or (
            key_of(name) in known.EXIT_SIDE_NAMES and has_sides(properties)
        ):
            return False
        words = words_of(name)
        named = key_of(name) in _MAP_NAMES or not words.isdisjoint(known.WARP_HINTS)
        return named or (isinstance(value, str) and bool(_NAMES_A_MAP.search(value)))

    return tuple(key_of(name) for name, value in properties.items() if suggests(name, value))


def not_understood(unread: tuple[str, ...]) -> str:
    """What to say of such properties."""
    return f"{listed(map(quoted, unread))} may say where it leads, but could not be understood"


def _looks_like_destination(key: str, properties: Properties) -> bool:
    hinted = any(hint in key for hint in known.DESTINATION_HINTS)
    return hinted or key in known.VAGUE_DESTINATION_NAMES or _is_axis(key, properties)


def _is_axis(key: str, properties: Properties) -> bool:
    """A final letter counts only in a pair, or "key" and "index" would."""
    paired = key.endswith(("x", "y")) and all(key[:-1] + a in properties.by_key for a in "xy")
    return paired or key in ("x", "y", "row", "col")


def _position(properties: Properties) -> tuple[int, int] | None:
    for prefix in known.DESTINATION_AXIS_PREFIXES:
        x, y = (properties.integer(prefix + axis) for axis in "xy")
        if x is not None and y is not None:
            return x, y
    return _pair(properties.text(*known.DESTINATION_POSITION_NAMES))


def _pair(text: str) -> tuple[int, int] | None:
    fields = text.strip("()[]").replace(",", " ").split()
    return coordinates(fields) if len(fields) == 2 else None
