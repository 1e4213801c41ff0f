import io
import json
import logging

import pytest
from PIL import Image

from tileglide_protocol.manifest import ClipKind
from tileglide_server.rules import (
    LPC,
    LPC_WALK,
    RPG_MAKER,
    RPG_MAKER_2000,
    RPG_MAKER_XP,
    Figure,
    Frames,
    Rules,
    SheetLayout,
)

RIGHT, DOWN_RIGHT, DOWN, DOWN_LEFT, LEFT, UP_LEFT, UP, UP_RIGHT = range(8)


def sheet(path, columns, rows, side):
    """Each cell is filled with a colour that is its column and its row."""
    image = Image.new("RGBA", (columns, rows))
    image.putdata([(x, y, 0, 255) for y in range(rows) for x in range(columns)])
    image.resize((columns * side, rows * side), Image.Resampling.NEAREST).save(path)
    return path


def bodies(columns, rows, width, height):
    """As `sheet`, but with a clear border in each cell, as real art has."""
    image = Image.new("RGBA", (columns * width, rows * height))
    for x in range(columns):
        for y in range(rows):
            left, top = x * width + width // 5, y * height + 2
            image.paste((x, y, 9, 255), (left, top, (x + 1) * width - width // 5, top + height - 2))
    return image


def cells(figure, kind, facing):
    """The sheet's column and row for each frame that a client would draw."""
    (clip,) = (each for each in figure.art.clips if each.kind is kind)
    atlas, (x, y, width, height) = Image.open(io.BytesIO(figure.image)), clip.first
    x, top = x + width // 2, y + height // 2 + height * (facing if clip.facings == 8 else 0)
    return [atlas.getpixel((x + frame * width, top))[:2] for frame in range(clip.frames)]


def test_rpg_makers_layout_takes_one_line(tmp_path):
    figure = Figure.sheet(sheet(tmp_path / "thief.png", 3, 4, 48), RPG_MAKER)

    assert cells(figure, ClipKind.WALK, LEFT) == [(0, 1), (1, 1), (2, 1), (1, 1)]
    rows = [cells(figure, ClipKind.IDLE, facing)[0][1] for facing in range(8)]
    assert (rows, figure.name) == ([2, 2, 0, 1, 1, 1, 3, 2], "thief")


@pytest.mark.parametrize(("character", "cell"), [(0, (1, 0)), (5, (4, 4))])
def test_a_sheet_of_eight_is_told_by_its_shape(tmp_path, character, cell):
    figure = Figure.sheet(sheet(tmp_path / "people.png", 12, 8, 32), RPG_MAKER, character)

    assert cells(figure, ClipKind.IDLE, DOWN) == [cell]


@pytest.mark.parametrize("cell", [(16, 16), (16, 32), (32, 48), (48, 96), (64, 64), (24, 48)])
@pytest.mark.parametrize("grid", [(3, 4), (12, 8)])
def test_one_character_is_told_from_eight_whatever_the_cells_size(tmp_path, grid, cell):
    bodies(*grid, *cell).save(path := tmp_path / "folk.png")

    figure = Figure.sheet(path, RPG_MAKER)

    assert (figure.art.clips[0].first[2:], cells(figure, ClipKind.IDLE, UP)) == (cell, [(1, 3)])


@pytest.mark.parametrize(("name", "grid"), [("!Chest", (12, 8)), ("!$G", (3, 4)), ("$!G", (3, 4))])
def test_a_chest_is_shut_whichever_way_it_faces_and_opens_as_it_falls(tmp_path, name, grid):
    figure = Figure.sheet(sheet(tmp_path / f"{name}.png", *grid, 48), RPG_MAKER)

    assert {cells(figure, ClipKind.IDLE, facing)[0] for facing in range(8)} == {(1, 0)}
    assert cells(figure, ClipKind.FALLEN, RIGHT) == [(1, 0), (1, 1), (1, 2), (1, 3)]


def test_rpg_maker_2000s_palette_sheet_has_its_own_rows_and_a_clear_first_colour(tmp_path):
    image = Image.new("P", (288, 256))
    image.putpalette([0, 140, 140, *(part for row in range(4) for part in (1, row, 0))])
    for row in range(4):
        image.paste(1 + row, (30, row * 32 + 8, 42, row * 32 + 32))
    image.save(path := tmp_path / "folk.png")

    figure = Figure.sheet(path, RPG_MAKER)

    assert [cells(figure, ClipKind.IDLE, way)[0][1] for way in (UP, RIGHT, DOWN)] == [0, 1, 2]
    assert Image.open(io.BytesIO(figure.image)).getpixel((0, 0))[3] == 0


@pytest.mark.parametrize(
    ("grid", "name", "layout", "left"),
    [
        ((12, 8, 24, 32), "RPG_MAKER_2000", RPG_MAKER_2000, (1, 3)),
        ((4, 4, 48, 48), "RPG_MAKER_XP", RPG_MAKER_XP, (0, 1)),
        ((4, 4, 32, 48), "RPG_MAKER_XP", RPG_MAKER_XP, (0, 1)),
    ],
)
def test_another_rpg_makers_sheet_is_refused_with_its_layout(tmp_path, grid, name, layout, left):
    bodies(*grid).save(path := tmp_path / "folk.png")

    with pytest.raises(ValueError, match=f"use {name}"):
        Figure.sheet(path, RPG_MAKER)
    assert cells(Figure.sheet(path, layout), ClipKind.IDLE, LEFT) == [left]


def lpc_with_long_weapon(path, rows, side, frames):
    image = Image.new("RGBA", (max(832, side * frames), rows * 64 + 4 * side))
    image.paste(bodies(13, rows, 64, 64))
    for x in range(frames):
        for y in range(4):
            left, top = x * side + side // 2, rows * 64 + y * side + side // 2
            image.paste((100 + x, y, 9, 255), (left - 20, top - 30, left + 20, top + 32))
            image.paste("cyan", (left + 20, top, left + 60, top + 4))
    image.save(path)
    return path


@pytest.mark.parametrize(("rows", "side", "frames"), [(21, 192, 6), (54, 192, 8), (46, 128, 6)])
def test_lpcs_long_weapon_is_drawn_whole_on_the_same_feet(tmp_path, rows, side, frames):
    figure = Figure.sheet(lpc_with_long_weapon(tmp_path / "a.png", rows, side, frames), LPC)

    assert cells(figure, ClipKind.STRIKE, RIGHT) == [(100 + x, 3) for x in range(frames)]
    assert cells(figure, ClipKind.IDLE, RIGHT) == [(0, 11)]
    assert (figure.art.clips[0].first[2:], figure.art.foot_x) == ((120, 64), 60)


def test_oversize_frames_of_an_unknown_kind_are_refused(tmp_path):
    with pytest.raises(ValueError, match=r"oversize frames .* crop it to 1344 pixels"):
        Figure.sheet(lpc_with_long_weapon(tmp_path / "a.png", 21, 192, 5), LPC)


def aseprite(folder, tags, count=12, *, is_hash=False, is_trimmed=False, padding=0, edit=None):
    """Frames of 16 × 16. Each has a body whose colour is its number, and a nose to the right."""
    image, frames = Image.new("RGBA", (count * 20, 20)), {}
    for number in range(count):
        cel = Image.new("RGBA", (16, 16))
        cel.paste((number, 0, 9, 255), (4, 2 + number % 3, 12, 15))
        cel.putpixel((12, 8), (255, 255, 255, 255))
        x, y, right, bottom = cel.getbbox() if is_trimmed else (0, 0, 16, 16)
        image.paste(cel.crop((x, y, right, bottom)), (number * 20 + padding, padding))
        w, h = right - x, bottom - y
        frames[f"elf {number}.aseprite"] = {
            "frame": {"x": number * 20, "y": 0, "w": w + 2 * padding, "h": h + 2 * padding},
            "rotated": False,
            "trimmed": is_trimmed,
            "spriteSourceSize": {"x": x, "y": y, "w": w, "h": h},
            "sourceSize": {"w": 16, "h": 16},
            "duration": 100,
        }
    image.save(folder / "elf.png")
    listed = [{"filename": name, **frame} for name, frame in frames.items()]
    meta = {"image": "C:\\art\\elf.png", "size": {"w": count * 20, "h": 20}}
    keys = "name", "from", "to", "direction"
    meta["frameTags"] = [dict(zip(keys, tag, strict=False)) for tag in tags]
    export = {"frames": frames if is_hash else listed, "meta": meta}
    if edit:
        edit(export)
    (folder / "elf.json").write_text(json.dumps(export, sort_keys=True))
    return folder / "elf.json"


def numbers(figure, kind, facing):
    return [number for number, _ in cells(figure, kind, facing)]


TAGS = [("Idle", 0, 1), ("walk_down", 2, 4, "pingpong"), ("WalkSide", 5, 6), ("Attack 1", 9, 11)]


@pytest.mark.parametrize("form", [{"is_hash": True}, {"is_trimmed": True, "padding": 1}])
def test_every_form_of_aseprites_export_gives_the_same_figure(tmp_path, form):
    (other := tmp_path / "other").mkdir()

    assert Figure.sheet(aseprite(other, TAGS, **form)) == Figure.sheet(aseprite(tmp_path, TAGS))


def test_aseprites_tags_are_clips_and_facings(tmp_path):
    figure = Figure.sheet(aseprite(tmp_path, TAGS))

    assert numbers(figure, ClipKind.IDLE, UP) == [0, 1]
    assert numbers(figure, ClipKind.WALK, DOWN) == [2, 3, 4, 3]
    assert numbers(figure, ClipKind.WALK, UP_LEFT) == [5, 5, 6, 6]
    assert numbers(figure, ClipKind.STRIKE, LEFT) == [9, 10, 11]
    atlas, x = Image.open(io.BytesIO(figure.image)), figure.art.clips[1].first.x
    noses = [atlas.getpixel((x + dx, 16 * way + 8)) for dx, way in ((12, RIGHT), (3, LEFT))]
    assert noses == [(255, 255, 255, 255)] * 2


def test_an_export_with_no_tags_is_one_loop_whose_long_frames_repeat(tmp_path):
    path = aseprite(tmp_path, [], 3, edit=lambda export: export["frames"][1].update(duration=300))

    assert numbers(Figure.sheet(path), ClipKind.IDLE, DOWN) == [0, 1, 1, 1, 2]


def test_a_tag_that_names_no_clip_is_reported_and_can_be_renamed(tmp_path, caplog):
    path = aseprite(tmp_path, [("run", 0, 1), ("Chop", 2, 3, "reverse")])

    Figure.sheet(path)
    figure = Figure.sheet(path, tags={"Chop": "strike"})

    assert caplog.text.count("the tags ['Chop'] name no clip") == 1
    assert numbers(figure, ClipKind.STRIKE, DOWN) == [3, 2]
    assert numbers(figure, ClipKind.IDLE, DOWN) == [0]


def split_layers(export):
    export["meta"]["layers"] = [{"name": "body"}, {"name": "hat"}]
    for frame, layer in zip(export["frames"], ("body", "hat"), strict=False):
        frame["filename"] = f"elf ({layer}) 0.aseprite"


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda export: export["frames"].pop(), "'Attack 1' runs past its 11 frames"),
        (lambda export: export["meta"].update(image="../b.png"), "'b.png' is not beside it"),
        (lambda export: export["meta"]["size"].update(w=9), "export both again"),
        (lambda export: export["frames"][0].update(rotated=True), "a rotated frame"),
        (lambda export: export["frames"][0].update(frame=[]), "a field has another type"),
        (lambda export: export.pop("meta"), "the field 'meta' is missing"),
        (split_layers, "without Split Layers"),
    ],
)
def test_an_export_that_cannot_be_read_is_refused_with_the_cause(tmp_path, edit, message):
    with pytest.raises(ValueError, match=f"elf.json: .*{message}"):
        Figure.sheet(aseprite(tmp_path, TAGS, edit=edit))


@pytest.mark.parametrize("rows", [21, 46, 54])
def test_lpcs_layout_takes_one_line_however_far_the_sheet_goes_on(tmp_path, rows):
    figure = Figure.sheet(sheet(tmp_path / "knight.png", 13, rows, 64), LPC)

    assert cells(figure, ClipKind.WALK, RIGHT) == [(column, 11) for column in range(1, 9)]
    assert cells(figure, ClipKind.STRIKE, UP)[0] == (0, 12)
    assert cells(figure, ClipKind.FALLEN, LEFT)[-1] == (5, 20)


def test_a_sheet_may_have_eight_facings_in_any_order(tmp_path):
    order = "up", "up-right", "right", "down-right", "down", "down-left", "left", "up-left"
    layout = SheetLayout(2, 8, order, walk=Frames([1]))
    figure = Figure.sheet(sheet(tmp_path / "top.png", 2, 8, 8), layout, scale=3)

    assert cells(figure, ClipKind.WALK, DOWN_LEFT) == [(1, 5)]
    assert figure.art.clips[0].first[2:] == (24, 24)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda path: Figure.sheet(path, LPC), "a.png: 50 × 50 pixels do not divide into 13 × 21"),
        (lambda path: Figure.sheet(path, LPC_WALK), "do not divide into 9 × 4"),
        (lambda path: Figure.sheet(path, RPG_MAKER, 8), "the character is 8"),
        (lambda path: Figure.sheet(path, "rpg"), "not a SheetLayout"),
        (lambda path: Figure.sheet(path.with_name("b.png")), "there is no file"),
        (lambda path: Figure.sheet(__file__), "cannot identify image"),
        (lambda path: SheetLayout(1, 2, ("left", "right")), "not one, four or all"),
        (lambda path: SheetLayout(2, 1, walk=Frames([0, 2])), "the walk clip's column is 2"),
    ],
)
def test_a_sheet_that_does_not_fit_is_refused_with_the_reason(tmp_path, make, message):
    with pytest.raises((TypeError, ValueError, FileNotFoundError), match=message):
        make(sheet(tmp_path / "a.png", 5, 5, 10))


def test_a_game_with_its_own_art_serves_no_stock_figure(play, tmp_path):
    class Game(Rules):
        hero = Figure.sheet(sheet(tmp_path / "thief.png", 3, 4, 16), RPG_MAKER)

    table, _ = play(Game)

    assert [figure.name for figure in table._run.server.runtime.catalogue.figures] == ["thief"]
    assert tmp_path / "thief.png" in table._run.server.files


def test_a_figure_that_first_comes_during_play_is_shown_with_a_hint(play, tmp_path, caplog):
    table, ann = play(Rules)
    ann.hero.hud["Gold"] = 1

    coin = table.world.spawn(Figure.sheet(sheet(tmp_path / "coin.png", 1, 1, 8)), (2, 0))
    with caplog.at_level(logging.WARNING):
        table.step()

    assert (ann.sees(coin), ann.hud) == (True, {"Gold": 1})
    assert "The figure coin came during play" in caplog.text
