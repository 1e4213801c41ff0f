"""Reads the sheet and the JSON that Aseprite exports. Each tag's name gives a clip and a facing."""

import json
import logging
import re
from collections.abc import Mapping
from pathlib import Path, PureWindowsPath
from statistics import median_low
from typing import Any

from PIL import Image, ImageOps

from tileglide_protocol.manifest import ClipKind
from tileglide_server.rules import checks
from tileglide_server.rules.sheets import FACINGS, LARGEST_CELL_PX, MOST_FRAMES, Cels, open_sheet

log = logging.getLogger("tileglide_server.rules")

_MOST_JSON_BYTES = 16 * 2**20
# The words for each clip. If two tags mean the same clip and facing, the earlier word wins.
_CLIP_WORDS = {
    ClipKind.IDLE: ("idle", "stand", "standing", "still", "default"),
    ClipKind.WALK: ("walk", "walking", "move", "moving", "run", "running", "fly"),
    ClipKind.STRIKE: ("strike", "attack", "attacking", "slash", "swing", "melee"),
    ClipKind.THROW: ("throw", "shoot", "bow"),
    ClipKind.CAST: ("cast", "spell", "spellcast"),
    ClipKind.FALLEN: ("fallen", "death", "die", "dying", "dead"),
}
_FACING_WORDS = {
    "down": "down south front s se sw",
    "up": "up north back n ne nw",
    "left": "left west w l nw sw",
    "right": "right east side e r ne se",
}
_JOINED_FACINGS = re.compile(r"(up|down|north|south)(?=left|right|west|east)")
# The order in which a tag plays its frames, by its direction.
_DIRECTIONS = {
    "forward": lambda run: run,
    "reverse": lambda run: run[::-1],
    "pingpong": lambda run: run + run[-2:0:-1],
    "pingpong_reverse": lambda run: run[::-1] + run[1:-1],
}

Record = dict[str, Any]
_Facings = dict[str, list[Record]]  # a clip's frames, by facing


def cut_export(file: Path, renamed: Mapping[str, str]) -> Cels:
    """The frames of each clip. Raises ValueError, with the cause, if they cannot be read."""
    checks.whole("its size in bytes", file.stat().st_size, 0, _MOST_JSON_BYTES)
    try:
        export = json.loads(file.read_bytes())
    except UnicodeDecodeError:
        raise ValueError("it is not UTF-8: export it again, or save it as UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise ValueError(f"broken JSON: {error}") from None
    try:
        meta = export["meta"]
        frames = _frames_in_order(export["frames"], meta)
        clips = _clips(file, frames, meta.get("frameTags") or [], renamed)
        sheet = _sheet(file, meta)
        return {kind: _rows(sheet, clips[kind]) for kind in ClipKind if kind in clips}
    except KeyError as error:
        raise ValueError(f"it is not Aseprite's JSON: the field {error} is missing") from None
    except (TypeError, AttributeError) as error:
        raise ValueError(f"it is not Aseprite's JSON: a field has another type ({error})") from None


def _sheet(file: Path, meta: Record) -> Image.Image:
    # Older versions write the path on the artist's disk. Only a file beside the JSON is served.
    name = PureWindowsPath(meta.get("image") or f"{file.stem}.png").name
    if not (path := file.parent / name).is_file():
        raise ValueError(f"its image {name!r} is not beside it")
    sheet = open_sheet(path)
    if "size" in meta and sheet.size != (meta["size"]["w"], meta["size"]["h"]):
        raise ValueError(f"{name!r} is not of the size that the JSON gives: export both again")
    return sheet.convert("RGBA")


def _frames_in_order(frames: Record | list[Record], meta: Record) -> list[Record]:
    names = list(frames) if isinstance(frames, dict) else [f.get("filename", "") for f in frames]
    layers = [f"({layer['name']})" for layer in meta.get("layers", ())]
    if sum(any(layer in name for name in names) for layer in layers[:MOST_FRAMES]) > 1:
        raise ValueError("each layer has frames of its own: export it without Split Layers")
    if not names:
        raise ValueError("it has no frames")
    if isinstance(frames, list):
        return frames
    # A tool that sorts the keys of a hash puts frame 10 before frame 2.
    if len({re.sub(r"\d+", "", name) for name in names}) == 1:
        names.sort(key=lambda name: [int(number) for number in re.findall(r"\d+", name)])
    return [frames[name] for name in names]


def _clips(
    file: Path, frames: list[Record], tags: list[Record], renamed: Mapping[str, str]
) -> dict[ClipKind, _Facings]:
    names = [tag["name"] for tag in tags]
    for name in renamed.keys() - names:
        raise ValueError(f"it has no tag {name!r}{checks.hint(name, names)}")
    clips: dict[ClipKind, _Facings] = {}
    meanings = [(_meaning(renamed.get(tag["name"], tag["name"])), tag) for tag in tags]
    known = [(meaning, tag) for meaning, tag in meanings if meaning]
    known.sort(key=lambda pair: (pair[1]["name"] not in renamed, pair[0][0]))
    for (_, kind, facing), tag in known:
        clips.setdefault(kind, {}).setdefault(facing, _played(frames, tag))
    unknown = [tag["name"] for meaning, tag in meanings if not meaning]
    if not clips and len(tags) <= 1:
        whole = {"name": file.stem, "from": 0, "to": len(frames) - 1}
        return {ClipKind.IDLE: {"": _played(frames, tags[0] if tags else whole)}}
    if unknown := [name for name in unknown if renamed.get(name) != ""]:
        advice = f"say what each is, as in tags={{{unknown[0]!r}: 'idle'}}, or '' for no clip"
        if not clips:
            raise ValueError(f"none of its tags {unknown} names a clip: {advice}")
        log.warning("%s: the tags %s name no clip and are left out: %s", file.name, unknown, advice)
    if not clips:
        raise ValueError("all of its tags are left out")
    first = clips[min(clips)]
    clips.setdefault(ClipKind.IDLE, {facing: run[:1] for facing, run in first.items()})
    return clips


def _meaning(tag_name: str) -> tuple[tuple[int, int], ClipKind, str] | None:
    """A tag's rank, clip and facing. A name that is only a facing is a walk."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", tag_name).lower()
    words = re.findall(r"[^\W\d_]+", _JOINED_FACINGS.sub(r"\1 ", spaced))
    sides = [side for side, table in _FACING_WORDS.items() if {*table.split()} & {*words}]
    others = [word for word in words if word not in " ".join(_FACING_WORDS.values()).split()]
    if (facing := "-".join(sides)) and facing not in FACINGS:
        return None
    for kind, table in reversed(_CLIP_WORDS.items()):  # so that "run attack" is a strike
        for rank, word in enumerate(table):
            if word in others:
                return (len(others), rank), kind, facing
    return ((0, 0), ClipKind.WALK, facing) if facing and not others else None


def _played(frames: list[Record], tag: Record) -> list[Record]:
    """A tag's frames. Clients show all frames equally long, so one that lasts longer repeats."""
    name, direction = tag["name"], tag.get("direction", "forward")
    first = checks.whole(f"the first frame of {name!r}", tag["from"], 0, _MOST_JSON_BYTES)
    last = checks.whole(f"the last frame of {name!r}", tag["to"], first, _MOST_JSON_BYTES)
    if last >= len(frames):
        raise ValueError(
            f"the tag {name!r} runs past its {len(frames)} frames: "
            "export all frames, without Ignore Empty"
        )
    if direction not in _DIRECTIONS:
        raise ValueError(f"the tag {name!r} has the unknown direction {direction!r}")
    run: list[Record] = _DIRECTIONS[direction](frames[first : last + 1])
    checks.whole(f"the number of frames in {name!r}", len(run), 1, MOST_FRAMES)
    durations = [checks.whole("a duration", each.get("duration", 1), 1, 65_535) for each in run]
    counts = [max(round(duration / median_low(durations)), 1) for duration in durations]
    while sum(counts) > MOST_FRAMES:
        counts[counts.index(max(counts))] -= 1
    return [frame for frame, count in zip(run, counts, strict=True) for _ in range(count)]


def _rows(sheet: Image.Image, facings: _Facings) -> list[list[Image.Image]]:
    """A row for each facing. One that is not drawn is a mirror image, or else the nearest."""
    length = max(map(len, facings.values()))
    drawn = {
        facing: [_cel(sheet, run[frame * len(run) // length]) for frame in range(length)]
        for facing, run in facings.items()
    }
    for facing, row in list(drawn.items()):
        for side, other in (("left", "right"), ("right", "left")):
            if side in facing:
                drawn.setdefault(facing.replace(side, other), list(map(ImageOps.mirror, row)))
    if len(drawn) == 1:
        return list(drawn.values())
    choices = ((f, f.rpartition("-")[2], f.partition("-")[0], "", "down", *drawn) for f in FACINGS)
    return [next(drawn[each] for each in choice if each in drawn) for choice in choices]


def _cel(sheet: Image.Image, frame: Record) -> Image.Image:
    """A frame at its full size, with the clear border that trimming took off."""
    if frame.get("rotated"):
        raise ValueError("it has a rotated frame: export it without rotation")
    x, y, width, height = (frame["frame"][key] for key in "xywh")
    if not (0 <= x <= x + width <= sheet.width and 0 <= y <= y + height <= sheet.height):
        raise ValueError("a frame lies outside its image: export both again")
    kept = frame.get("spriteSourceSize", {"x": 0, "y": 0, "w": width, "h": height})
    whole = frame.get("sourceSize", kept)
    size = [checks.whole("a frame's side", whole[key], 1, LARGEST_CELL_PX) for key in "wh"]
    cel = Image.new("RGBA", (size[0], size[1]))
    # With Inner Padding, a frame is larger than what was kept of it, equally on each side.
    left, top = (checks.whole("a frame's offset", kept[key], -9999, 9999) for key in "xy")
    corner = left - (width - kept["w"]) // 2, top - (height - kept["h"]) // 2
    cel.paste(sheet.crop((x, y, x + width, y + height)), corner)
    return cel
