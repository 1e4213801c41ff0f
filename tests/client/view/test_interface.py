import pygame
import pytest

from tests.support.frames import (
    GRASS,
    PLANKS,
    TILE_COLOURS,
    Studio,
    actor,
    count,
    hero,
    pixels,
    square,
    where,
)
from tileglide_client.input.menu import Choice
from tileglide_client.presentation.frame import HudState
from tileglide_client.view import Overlay, View, theme
from tileglide_protocol.game_info import Feature, GameInfo
from tileglide_protocol.look import Tag
from tileglide_protocol.manifest import ClipKind
from tileglide_tools.lab import SCENES
from tileglide_tools.link import load_net


def test_a_still_scene_is_not_redrawn_and_the_surface_is_left_alone():
    studio = Studio()
    assert studio.draw(studio.frame(), bare=False)
    studio.surface.fill("white")
    assert not studio.draw(studio.frame(changed=False), bare=False)
    assert count(studio.surface, "white") == 300 * 200
    overlay = Overlay(studio.menu, studio.diagnostics)
    assert studio.view.draw(studio.surface, studio.frame(changed=False), overlay, force=True)


def test_a_change_on_a_frame_that_was_skipped_is_still_drawn():
    studio = Studio()
    studio.show(actor((0, 0)))
    assert studio.draw(studio.frame(actor((1, 0)), changed=False))


@pytest.mark.parametrize(
    "change",
    [
        lambda studio: setattr(studio.menu, "is_open", True),
        lambda studio: setattr(studio.menu, "switched_on", frozenset()),
        lambda studio: setattr(studio, "surface", pygame.Surface((300, 100))),
        lambda studio: studio.view.zoom_by(1),
        lambda studio: studio.assets.add(b"another file"),
        lambda studio: studio.put([(1, 1)], PLANKS),
    ],
)
def test_whatever_changes_the_picture_causes_one_redraw(change):
    studio = Studio()
    studio.show()
    change(studio)
    assert [studio.draw(studio.frame(changed=False)) for _ in range(2)] == [True, False]


def test_an_idle_hero_is_redrawn_only_when_its_clip_moves_on():
    simulation = SCENES["field"].stage()
    view, surface = View(simulation.assets), pygame.Surface((200, 150))
    overlay = Overlay(simulation.game.controls.menu, simulation.game.diagnostics)
    draws = [view.draw(surface, frame, overlay) for frame in simulation.frames(until_tick=24)]
    assert 4 <= sum(draws[-120:]) <= 9


@pytest.mark.parametrize("size", [(0, 0), (1, 1), (3, 500), (70, 70), (500, 61), (641, 359)])
def test_after_resizing_the_picture_is_that_of_a_window_that_always_had_that_size(size):
    resized, steady = Studio(), Studio(size=size)
    resized.show()
    resized.surface = pygame.Surface(size)
    for studio in (resized, steady):
        studio.menu.switched_on |= {Choice.NETGRAPH, Choice.REGION_MAP}
        studio.menu.is_open = True
        studio.draw(studio.frame(), bare=False, console="", status="Hello")
    assert (pixels(resized.surface) == pixels(steady.surface)).all()


@pytest.mark.parametrize("form", [{"flags": pygame.SRCALPHA}, {"depth": 24}])
def test_any_kind_of_surface_gets_the_same_picture(form):
    usual, other = Studio(), Studio()
    other.surface = pygame.Surface(usual.surface.size, **form)
    assert (pixels(usual.show(actor((0, 0)))) == pixels(other.show(actor((0, 0))))).all()


def test_before_the_first_map_the_status_shows_alone(written):
    studio = Studio()
    studio.show()
    assert studio.draw(None, status="Connecting", bare=False)
    assert written == ["Connecting"] and not count(studio.surface, TILE_COLOURS[GRASS])
    assert not studio.draw(None, status="Connecting", bare=False)
    assert studio.view.pick(100, 100) is None


def test_the_place_the_notice_and_the_keys_show_unless_the_picture_is_bare(written):
    studio = Studio(size=(1280, 720))
    frame = studio.frame(notice="Out of range", hud=HudState(GameInfo("", Feature.LAB_BUTTONS)))
    studio.draw(frame, caption="jitter")
    assert written == ["jitter"]
    studio.draw(frame, bare=False)
    assert {"Lawn", "Out of range", "I", "G", "M", "Esc"} <= {*written}
    assert "N" not in written
    studio.draw(frame, bare=False, net_name="clean")
    assert {"N", "Network: clean"} <= {*written}


@pytest.mark.parametrize(
    ("look", "tones"),
    [
        ({}, []),
        ({"tags": Tag.HERO}, [theme.ICE]),
        ({"tags": Tag.HERO, "pose": ClipKind.FALLEN}, [theme.ICE]),
        ({"tags": Tag.FOE, "name": "Chief"}, [theme.RED]),
        ({"tags": Tag.FOE, "pose": ClipKind.FALLEN}, []),
    ],
)
def test_the_map_tells_friends_from_foes_and_keeps_a_fallen_friend(look, tones):
    studio = Studio(size=(1280, 720))
    studio.draw(studio.frame(hero((0, 0)), actor((5, 0), **look)), bare=False)
    (area,) = (each.area for each in studio.view.interface.placed if each.slot == "minimap")
    minimap = studio.surface.subsurface(area)
    assert [each for each in (theme.ICE, theme.RED) if count(minimap, each)] == tones


def test_it_is_plain_when_interpolation_is_off(written):
    studio = Studio(size=(640, 360))
    studio.menu.switched_on = frozenset()
    studio.draw(studio.frame(), bare=False)
    assert "Interpolation is off: press I" in written


def test_the_region_map_shows_all_that_was_seen_and_dims_what_is_remembered():
    studio = Studio(size=(640, 360), lawn=2)
    studio.put(square(2, around=(60, 0)), PLANKS)
    studio.menu.switched_on |= {Choice.REGION_MAP}
    seen = pixels(studio.show(hero((0, 0))))
    far_away = seen[..., 0] - seen[..., 2] > 100
    far_away[:340] = False
    assert far_away.sum() > 100

    studio.scenery.apply({}, frozenset(square(2)))
    dimmed = pixels(studio.show(hero((0, 0))))[far_away, 0] / seen[far_away, 0]
    assert ((dimmed > 0.4) & (dimmed < 0.8)).all()


def test_the_netgraph_plots_arrivals_and_holds_and_lists_every_figure(written):
    simulation = SCENES["ring"].stage(net=load_net("jitter-50"))
    game, surface = simulation.game, pygame.Surface((480, 360))
    game.controls.menu.switched_on |= {Choice.NETGRAPH}
    view, overlay = (
        View(simulation.assets),
        Overlay(game.controls.menu, game.diagnostics, bare=True),
    )
    *_, frame = simulation.frames(until_tick=48)
    view.draw(surface, frame, overlay)
    bars = pygame.mask.from_threshold(surface, theme.GREEN, (1, 1, 1)).connected_components(20)
    assert 30 <= len(bars) <= 33 and where(surface, theme.HOLD) is None
    assert f"{game.diagnostics.frames[-1].delay_us / 1000:.0f} ms" in written
    assert {"Packets", "Underruns", "Snaps", "Traversal, sort", "Drawn fps"} <= {*written}

    for _ in range(20):
        frame = game.frame(frame.now_us + 20_000)
    assert view.draw(surface, frame, overlay) and where(surface, theme.HOLD)
    assert min(view.timings) > 0
