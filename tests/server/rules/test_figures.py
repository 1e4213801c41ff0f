import io
import logging

import pytest
from PIL import Image

from tileglide_protocol.manifest import ClipKind
from tileglide_server.rules import LPC, LPC_WALK, RPG_MAKER, Figure, Frames, Rules, SheetLayout

RIGHT, DOWN_RIGHT, DOWN, DOWN_LEFT, LEFT, UP_LEFT, UP, UP_RIGHT = range(8)


def sheet(path, columns, rows, side):
    """Each cell's colour is its column and its row."""
    image = Image.new("RGBA", (columns, rows))
    image.putdata([(x, y, 0, 255) for y in range(rows) for x in range(columns)])
    image.resize((columns * side, rows * side), Image.Resampling.NEAREST).save(path)
    return path


def cells(figure, kind, facing):
    """The sheet's column and row for each frame that a client would draw."""
    (clip,) = (each for each in figure.art.clips if each.kind is kind)
    atlas, (x, y, width, height) = Image.open(io.BytesIO(figure.image)), clip.first
    top = y + height * (facing if clip.facings == 8 else 0)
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
