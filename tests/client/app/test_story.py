"""A newcomer finishes the village in the real window, with only what its screen shows.

One plays by keys and one by clicking pixels. Time is virtual, and only one frame a turn is drawn.
"""

from collections import deque
from itertools import islice

import pygame
import pytest

from tests.client.app.test_playing import place_of
from tests.support.newcomer import Choose, Figure, Newcomer, Screen, Tap, Walk, distance
from tests.support.table import Table, key, post, tap
from tileglide_protocol.commands import Target, WalkTo
from tileglide_protocol.grid import (
    DIRECTIONS,
    OFFSETS,
    STOREY,
    Terrain,
    Tile,
    direction_of,
    from_screen,
    on_screen,
)
from tileglide_protocol.look import Tag
from tileglide_protocol.manifest import ClipKind
from tileglide_protocol.standard_panels import VITALS, dialogue_of, values_of
from tileglide_protocol.steps import landing
from tileglide_server import load_game

SIZE = (740, 420)
# The newcomer looks and acts twice in each second of the game.
TURN_TICKS, MOST_TURNS = 4, 2400
ARROWS = {
    (1, 0): pygame.KSCAN_RIGHT,
    (-1, 0): pygame.KSCAN_LEFT,
    (0, 1): pygame.KSCAN_DOWN,
    (0, -1): pygame.KSCAN_UP,
}


class Eyes:
    """Reads the window: its panels, its notice, and the figures that it has drawn."""

    def __init__(self):
        self.table = Table(load_game("village"), SIZE)
        self.table.simulation.client.frame_us = 125_000
        self.view, self._notice = self.table.window._view, ""

    def look(self):
        simulation, notices = self.table.simulation, []
        for frame in simulation.frames(simulation.server.tick + TURN_TICKS - 1):
            notices += [frame.notice] * (frame.notice not in ("", self._notice))
            self._notice = frame.notice
        self.table.window.show(frame)
        picture, slots = self.view.picture, {each.slot for each in self.view.interface.placed}
        self.panels = {each.name: each for each in frame.panels if f"panel:{each.name}" in slots}
        figures = {each.actor.identity: self._figure(each) for each in picture.actors}
        hero, dialogue = figures.pop(frame.hero.identity), dialogue_of(self.panels)
        choices = [*(dialogue.choices or ["Continue"])] if dialogue else []
        pieces = picture.landscape.standing.pieces
        mirrors = {each.tile[:2] for each in pieces if each.cell.terrain & Terrain.MIRROR}
        return Screen(values_of(self.panels), notices, choices, hero, [*figures.values()], mirrors)

    def click_at(self, pixel):
        """What a click there would be on, unless a card is in the way."""
        return self.view.pick(*pixel) if self.view.button_at(*pixel) is None else None

    def _figure(self, placed):
        actor, box = placed.actor, placed.body[0].get_rect(topleft=placed.body[1])
        look, tile = actor.look, tuple(map(round, (actor.x, actor.y, actor.z)))
        aims = ((box.centerx, box.top + int(box.h * share)) for share in (0.5, 0.2, 0.8))
        on_it = Target(*actor.identity, actor.tile)
        hits = (each for each in aims if (look.tags or look.name) and self.click_at(each) == on_it)
        picture = self.view.picture.frame.manifest.figures[look.figure].name
        is_lying = look.pose is ClipKind.FALLEN
        return Figure(picture, look.name, look.tags, actor.facing, tile, is_lying, next(hits, None))


class Keys:
    """Walks by the arrows, and fights and talks by the keys that the key bar shows."""

    def __init__(self, eyes):
        self._eyes, self._held, self._errand, self._turns = eyes, set(), None, 0

    def do(self, intent, screen):
        self._turns += 1
        if isinstance(intent, Tap):
            self._errand = next(each for each in screen.figures if each.pixel == intent.pixel)
        elif intent:
            self._errand = None
        match intent:
            case Walk(direction, keeps_going):
                self._walk(direction, keeps_going)
            case Choose(text):
                self._hold()
                tap(getattr(pygame, f"KSCAN_{screen.choices.index(text) + 1}"))
            case _ if self._errand:
                self._deal_with(self._errand, screen)
            case _:
                self._hold()

    def _deal_with(self, figure, screen):
        if figure.tags & Tag.FOE and distance(figure, screen.hero) > 1:
            has_arrows = values_of(self._eyes.panels, VITALS)["Arrows"] != "0"
            self._hold(
                *[pygame.KSCAN_F] if has_arrows else [pygame.KSCAN_C] * (self._turns % 3 > 0)
            )
        elif (direction := self._way_to(figure, screen)) is not None:
            self._walk(direction, keeps_going=False)
            return
        else:
            self._hold()
            tap(pygame.KSCAN_SPACE)
        self._errand = None

    def _way_to(self, figure, screen):
        """The first step, over the floor that is drawn, to an item or beside a usable thing."""
        frame = self._eyes.view.picture.frame
        taken = {each.tile[:2] for each in screen.figures if each.tags & Tag.USABLE}
        first = {frame.hero.tile: None}
        waiting = deque(first)
        while waiting and not figure.tags & Tag.FOE:
            here = waiting.popleft()
            if here.distance(Tile(*figure.tile)) <= bool(figure.tags & Tag.USABLE):
                return first[here]
            for way in DIRECTIONS:
                there = landing(frame.scenery.cells.get, here, way)
                if there and there not in first and there[:2] not in taken:
                    first[there] = first[here] or OFFSETS[on_screen(way, frame.manifest.projection)]
                    waiting.append(there)
        return None

    def _walk(self, direction, keeps_going):
        self._hold(*(ARROWS[each] for each in ((direction[0], 0), (0, direction[1])) if any(each)))
        if not keeps_going:
            self._hold()

    def _hold(self, *scancodes):
        for scancode in self._held ^ {*scancodes}:
            key(pygame.KEYUP if scancode in self._held else pygame.KEYDOWN, scancode)
        self._held = {*scancodes}


class Pointer:
    """Clicks on the ground the way that Way says, on figures, and on choices."""

    def __init__(self, eyes):
        self._eyes = eyes

    def do(self, intent, screen):
        match intent:
            case Walk(direction, keeps_going):
                self._click(self._aim(direction, 2 if keeps_going else 1, screen))
            case Tap(pixel):
                self._click(pixel)
            case Choose(text):
                dialogue = dialogue_of(self._eyes.panels)
                keys = dialogue.keys or [dialogue.dismiss_key]
                self._click(place_of(self._eyes.table, f"pick-{keys[screen.choices.index(text)]}"))

    def _aim(self, direction, steps_ahead, screen):
        """A pixel of a gate in the way, or of the floor that way, or of the floor beyond that."""
        frame = self._eyes.view.picture.frame
        cell_at, hero = frame.scenery.cells.get, frame.hero.tile
        way = from_screen(direction_of(*direction), frame.manifest.projection)
        tiles = [landing(cell_at, hero, way) or hero.neighbour(way)]
        if screen.hud["Way"].endswith(("gate", "way out")):
            for each in screen.figures:
                if each.tile == tiles[0] and each.tags & Tag.USABLE:
                    return each.pixel
        if steps_ahead > 1 and (further := landing(cell_at, tiles[0], way)):
            tiles.insert(0, further)
        for tile in islice(tiles, 60):  # The list grows as it is searched.
            if pixel := self._pixel_of(tile):
                return pixel
            beyond = (landing(cell_at, tile, each) for each in DIRECTIONS)
            tiles += [
                each for each in beyond if each and each.distance(hero) > 1 and each not in tiles
            ]
        return None

    def _pixel_of(self, tile):
        picture = self._eyes.view.picture
        cell, shift = picture.frame.scenery.cells.get(tile), picture.camera.shift
        x, y = picture.lens.pixel(
            tile.x, tile.y, tile.depth + (cell.height / STOREY if cell else 0)
        )
        offsets = (0, 0), (-11, 0), (11, 0), (0, -5), (0, 5)
        aims = ((x + shift[0] + dx, y + shift[1] + dy) for dx, dy in offsets)
        return next((each for each in aims if self._eyes.click_at(each) == WalkTo(tile)), None)

    def _click(self, pixel):
        for kind in (pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP) if pixel else ():
            post(kind, button=1, pos=pixel)


@pytest.mark.parametrize("make_hands", [Keys, Pointer])
def test_a_newcomer_finishes_the_story(make_hands, tmp_path):
    eyes, newcomer = Eyes(), Newcomer()
    hands, window = make_hands(eyes), eyes.table.window
    for _ in range(MOST_TURNS):
        screen = eyes.look()
        if "You have saved the village" in screen.hud["Goal"]:
            break
        hands.do(newcomer.decide(screen), screen)
    pygame.image.save(window._window.get_surface(), tmp_path / "last.png")
    window.close()

    assert "You have saved the village" in screen.hud["Goal"], f"{screen.hud}: see {tmp_path}"


def test_a_click_on_the_body_of_a_standing_stone_lights_its_rune():
    table = Table(load_game("village"), SIZE)
    village, view = table.simulation.server.rules, table.window._view
    village.world.heroes[0].teleport(village.circle.middle)
    table.play(4)
    rune = village.circle._runes[0]
    stone = next(each for each in view.picture.landscape.standing.pieces if each.tile == rune.tile)
    box = stone.box.move(view.picture.camera.shift)
    pixels = ((x, y) for y in range(box.top, box.centery) for x in range(box.left, box.right))
    body = next(each for each in pixels if view.pick(*each) == WalkTo(rune.tile))
    for kind in (pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP):
        post(kind, button=1, pos=body)
    figures = {table.play(2) and rune.figure.name for _ in range(10)}
    table.window.close()

    assert "rune_lit" in figures
