"""Turns the mouse into clicks on the world, and presses of the buttons on screen.

A press acts on what was under it when it began. A button fires when the press ends on that same
button, so whatever opens under a finger that is already down is left alone.
"""

import math
from collections.abc import Callable

import pygame
from pygame.event import Event

from tileglide_client.game import Game
from tileglide_client.input import Button, Click, PointerMove
from tileglide_client.input.panels import ARMING_US
from tileglide_client.presentation.frame import Frame
from tileglide_client.view import View
from tileglide_client.view.interface.buttons import MORE_BUTTON, RUN_BUTTON
from tileglide_client.view.interface.panel_card import SCROLL_BUTTONS
from tileglide_client.view.lens import Pixel
from tileglide_protocol.commands import InputFlag, WalkTo
from tileglide_protocol.steps import walkable

_DOUBLE_CLICK_US, _DOUBLE_CLICK_PX = 400_000, 24
# A press becomes a drag after this long. Before that, the view sliding under it changes nothing.
_DRAG_US = 250_000
# A run is over once the hero has stood for this long, which is more than a click takes to act.
_ARRIVED_US = 1_000_000
# The share of a panel's height that one notch of the wheel scrolls, and that its bar does.
_WHEEL_PAGES, _BAR_PAGES = 0.25, 0.85


class Mouse:
    """`may_press` says whether a button takes a press yet, and `press` fires one."""

    def __init__(
        self, game: Game, view: View, may_press: Callable[[str], bool], press: Callable[[str], None]
    ) -> None:
        self.pointer: Pixel | None = None
        self.always_runs = False
        self._game, self._menu, self._view = game, game.controls.menu, view
        self._may_press, self._press = may_press, press
        self._now_us = 0
        self._pressed = ""  # the button under the press that is in progress
        self._held_action: Button | None = None
        self._dragged_to: WalkTo | None = None
        self._dragged_from_us = 0
        self._last_click: tuple[int, Pixel] | None = None
        self._is_running = False
        self._hero_was: tuple[object, int] = None, 0  # where, and since when
        self._menu_page: tuple[str, int] = "", 0  # its title, and since when

    def handle(self, event: Event, now_us: int) -> None:
        """Takes any event, and the time at which it was found."""
        self._now_us = now_us
        if event.type == pygame.MOUSEWHEEL:
            self._scroll(event.y)
        elif event.type == pygame.MOUSEMOTION:
            self.pointer = event.pos
            self._drag()
        elif event.type == pygame.WINDOWLEAVE:
            self.pointer = None
        elif event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
            self._begin(event.pos)
        elif event.type == pygame.MOUSEBUTTONUP and event.button == pygame.BUTTON_LEFT:
            self._end(event.pos)

    def follow(self, frame: Frame) -> None:
        """Call it after each frame, since the ground moves under the pointer."""
        self._now_us, place = frame.now_us, (frame.hero.x, frame.hero.y)
        self._drag()
        if (title := self._menu.title * self._menu.is_open) != self._menu_page[0]:
            self._menu_page = title, frame.now_us
        if place != self._hero_was[0] or self._dragged_to:
            self._hero_was = place, frame.now_us
        elif frame.now_us - self._hero_was[1] > _ARRIVED_US:
            self.stop_running()

    def stop_running(self) -> None:
        """Ends the run that a click began."""
        self._run(is_running=False)

    def let_go(self) -> None:
        """Forgets the press in progress. The caller releases what the game was told."""
        self._dragged_to = self._held_action = None
        self._pressed, self._is_running = "", False

    def _begin(self, pixel: Pixel) -> None:
        self.pointer, button = pixel, self._view.button_at(*pixel)
        actions = {each.name: each.flags for each in self._menu.keymap.actions}
        if button is None:
            self._click_world(pixel)
        elif button in actions:
            self._held_action = Button(self._now_us, button, True, actions[button])
            self._game.post(self._held_action)
        elif button.startswith("menu-") and self._now_us - self._menu_page[1] < ARMING_US:
            return  # the second half of a double click on the page before
        elif self._may_press(button):
            self._pressed = button

    def _end(self, pixel: Pixel) -> None:
        if self._held_action:
            self._game.post(self._held_action._replace(time_us=self._now_us, down=False))
        button, self._pressed = self._pressed, ""
        self._dragged_to = self._held_action = None
        if not button or button != self._view.button_at(*pixel):
            return
        if button == RUN_BUTTON:
            self.always_runs = not self.always_runs
        elif button == MORE_BUTTON:
            self._view.interface.turn_action_page()
        elif button in SCROLL_BUTTONS:
            self._view.interface.scroll(pixel, SCROLL_BUTTONS[button] * _BAR_PAGES)
        else:
            self._press(button)

    def _click_world(self, pixel: Pixel) -> None:
        if self._menu.is_open or not (subject := self._view.pick(*pixel)):
            return
        last, self._last_click = self._last_click, (self._now_us, pixel)
        is_double = (
            last is not None
            and self._now_us - last[0] < _DOUBLE_CLICK_US
            and math.dist(last[1], pixel) < _DOUBLE_CLICK_PX
        )
        self._run(is_running=is_double or self.always_runs)
        self._hero_was = self._hero_was[0], self._now_us
        cells = self._view.picture.frame.scenery.cells if self._view.picture else {}
        is_floor = (
            isinstance(subject, WalkTo) and subject.tile in cells and walkable(cells[subject.tile])
        )
        # A press on a solid thing stays with that thing, however the view slides under it.
        self._dragged_to = subject if is_floor and isinstance(subject, WalkTo) else None
        self._dragged_from_us = self._now_us
        self._game.post(Click(self._now_us, subject))

    def _drag(self) -> None:
        """While the button is held on the ground, walks on to the ground under the pointer."""
        if self._dragged_to is None or self.pointer is None:
            return
        if self._now_us - self._dragged_from_us < _DRAG_US:
            return
        subject = self._view.pick(*self.pointer)
        if isinstance(subject, WalkTo) and subject != self._dragged_to:
            self._dragged_to = subject
            self._game.post(PointerMove(self._now_us, *self.pointer, subject))

    def _run(self, *, is_running: bool) -> None:
        if is_running or self._is_running:
            self._is_running = is_running
            self._game.post(Button(self._now_us, "mouse-run", is_running, int(InputFlag.RUN)))

    def _scroll(self, notches: int) -> None:
        if self.pointer and self._view.interface.scroll(self.pointer, -notches * _WHEEL_PAGES):
            return
        if not self._menu.is_open:
            self._menu.zoom_steps += notches
        elif notches:
            flags = int(InputFlag.UP if notches > 0 else InputFlag.DOWN)
            for down in (True, False):
                self._game.post(Button(self._now_us, "wheel", down, flags))
