"""Turns SDL's keyboard, mouse and gamepad events into the game's."""

import contextlib

import pygame
from pygame.event import Event

from tileglide_client.app.gamepad import Gamepads
from tileglide_client.app.keyboard import KEYS_BY_SCANCODE, layout_labels
from tileglide_client.app.prompts import Console, Prompt
from tileglide_client.game import Game
from tileglide_client.input import Button, Click, PointerMove, ReleaseAll
from tileglide_client.input.events import Utterance
from tileglide_client.view import View
from tileglide_protocol.commands import InputFlag, WalkTo
from tileglide_protocol.extensions import Feature
from tileglide_protocol.limits import MAX_TEXT_BYTES

_RESERVED_BUTTONS = {"menu": "escape", "chat": "return", "console": "grave"}
_PASTE_MODIFIERS = pygame.KMOD_CTRL | pygame.KMOD_GUI
_REPEAT_DELAY_MS, _REPEAT_INTERVAL_MS = 400, 35


class Devices:
    """Posts what the player does. While a line is being typed, the keyboard is that line's."""

    def __init__(self, game: Game, view: View) -> None:
        self.console = Console(game)
        self.chat = Prompt(self._say, MAX_TEXT_BYTES, stays_open=False)
        self.pointer: tuple[int, int] | None = None
        self._game, self._menu, self._view = game, game.controls.menu, view
        self._gamepads = Gamepads()
        self._now_us = 0
        self._prompt: Prompt | None = None
        self._held_button: Button | None = None  # on screen, by the mouse
        self._dragged_to: WalkTo | None = None
        self._menu.key_labels = layout_labels()
        self._type_into(None)

    def button_keys(self) -> dict[str, str]:
        """The label of the key for each of the view's buttons."""
        keymap = self._menu.keymap
        controls = {each.name: each.name for each in keymap.controls}
        controls |= {button: name for button, (name, _) in self._action_buttons().items()}
        keys = {button: keymap.keys.get(control, "") for button, control in controls.items()}
        return {button: self._menu.label(key) for button, key in (keys | _RESERVED_BUTTONS).items()}

    def handle(self, event: Event, now_us: int) -> None:
        """Takes any event, and the time at which it was found."""
        self._now_us = now_us
        if event.type in (pygame.KEYDOWN, pygame.KEYUP):
            self._key(event)
        elif event.type == pygame.TEXTINPUT and self._prompt:
            self._prompt.type(event.text)
        elif event.type == pygame.TEXTEDITING and self._prompt:
            self._prompt.composition = event.text
        elif event.type == pygame.KEYMAPCHANGED:
            self._menu.key_labels = layout_labels()
        else:
            self._mouse(event)
            for name, down in self._gamepads.translate(event).items():
                self._game.post(self._menu.event(now_us, name, down))

    def drag(self, now_us: int) -> None:
        """While the button is held on the ground, walks on to what is under the pointer now."""
        if self._dragged_to is not None and self.pointer is not None:
            subject = self._view.pick(*self.pointer)
            if isinstance(subject, WalkTo) and subject != self._dragged_to:
                self._dragged_to = subject
                self._game.post(PointerMove(now_us, *self.pointer, subject))

    def let_go(self, now_us: int) -> None:
        """Releases everything, because the real releases will be missed."""
        self._dragged_to = self._held_button = None
        self._game.post(ReleaseAll(now_us))

    def _key(self, event: Event) -> None:
        key, down = KEYS_BY_SCANCODE.get(event.scancode), event.type == pygame.KEYDOWN
        if key is None or (self._prompt and not down):
            return
        if key == "grave" and down and self._prompt is not self.chat:
            self._type_into(None if self._prompt else self.console)
        elif self._prompt:
            self._edit(self._prompt, key, event)
        elif key == "return" and down and self._enter_opens_chat():
            self._type_into(self.chat)
        else:
            self._game.post(self._menu.event(self._now_us, key, down))

    def _edit(self, prompt: Prompt, key: str, event: Event) -> None:
        # Unlike controls, Paste goes by the letter, except where the layout has no V.
        letter = chr(event.key) if event.key < 0x80 else key
        if letter == "v" and event.mod & _PASTE_MODIFIERS and not event.mod & pygame.KMOD_ALT:
            with contextlib.suppress(pygame.error):  # the clipboard may hold no text
                prompt.type(" ".join(pygame.scrap.get_text().splitlines()))
        prompt.press(key)
        if not prompt.is_open:
            self._type_into(None)

    def _enter_opens_chat(self) -> bool:
        game, is_asked = self._menu.keymap.game, self._game.controls.dialogue.dialogue
        return bool(game and game.features & Feature.CHAT) and not (self._menu.is_open or is_asked)

    def _type_into(self, prompt: Prompt | None) -> None:
        if self._prompt:
            self._prompt.close()
        self._prompt = prompt
        if prompt is None:
            pygame.key.stop_text_input()  # an input method would swallow the keys that walk
            pygame.key.set_repeat()
            return
        prompt.is_open = True
        self.let_go(self._now_us)
        pygame.key.start_text_input()
        pygame.key.set_repeat(_REPEAT_DELAY_MS, _REPEAT_INTERVAL_MS)

    def _say(self, text: str) -> None:
        self._game.post(Utterance(self._now_us, text))

    def _mouse(self, event: Event) -> None:
        if event.type == pygame.MOUSEWHEEL:
            self._scroll(event.y)
        elif event.type == pygame.MOUSEMOTION:
            self.pointer = event.pos
            self.drag(self._now_us)
        elif event.type == pygame.WINDOWLEAVE:
            self.pointer = None
        elif event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
            self._click(event.pos)
        elif event.type == pygame.MOUSEBUTTONUP and event.button == pygame.BUTTON_LEFT:
            if self._held_button:
                self._game.post(self._held_button._replace(time_us=self._now_us, down=False))
            self._dragged_to = self._held_button = None

    def _scroll(self, notches: int) -> None:
        if not self._menu.is_open:
            self._menu.zoom_steps += notches
        elif notches:
            flags = int(InputFlag.UP if notches > 0 else InputFlag.DOWN)
            for down in (True, False):
                self._game.post(Button(self._now_us, "wheel", down, flags))

    def _click(self, pixel: tuple[int, int]) -> None:
        self.pointer = pixel
        button = self._view.button_at(*pixel)
        if button == "chat":
            self._type_into(None if self._prompt else self.chat)
        elif button:
            _, flags = self._action_buttons().get(button, ("", 0))
            self._held_button = Button(self._now_us, button, True, flags)
            self._game.post(self._held_button)
        elif button is None and not self._menu.is_open and (subject := self._view.pick(*pixel)):
            self._dragged_to = subject if isinstance(subject, WalkTo) else None
            self._game.post(Click(self._now_us, subject))

    def _action_buttons(self) -> dict[str, tuple[str, int]]:
        """The control and the flag that each of the view's action buttons stands for."""
        keymap = self._menu.keymap
        return {
            f"action-{number}": (
                each.name,
                each.flags,
            )
            for number, each in enumerate(keymap.actions)
        }
