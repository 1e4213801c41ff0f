"""Turns SDL's keyboard and gamepad events into the game's, or into text while a line is typed."""

import contextlib
from functools import partial

import pygame
from pygame.event import Event

from tileglide_client.app.gamepad import Gamepads
from tileglide_client.app.keyboard import KEYS_BY_SCANCODE, layout_labels
from tileglide_client.app.mouse import Mouse
from tileglide_client.app.prompts import Console, Prompt
from tileglide_client.game import Game
from tileglide_client.input import Button, ReleaseAll
from tileglide_client.input.events import Utterance
from tileglide_client.input.panels import Panels, field_of
from tileglide_client.presentation.frame import Frame
from tileglide_client.view import View
from tileglide_client.view.interface.panel_card import COPY_BUTTON, SEND_BUTTON
from tileglide_client.view.interface.table import invite_link
from tileglide_protocol.bucket import TokenBucket
from tileglide_protocol.game_info import Feature
from tileglide_protocol.limits import CHAT_BURST, CHAT_INTERVAL_US
from tileglide_protocol.panels import Field, Invite

_RESERVED_BUTTONS = {"menu": "escape", "chat": "return", "console": "grave"}
_CLIPBOARD_MODIFIERS = pygame.KMOD_CTRL | pygame.KMOD_GUI
_REPEAT_DELAY_MS, _REPEAT_INTERVAL_MS = 400, 35
# While a panel's field takes the typing, these keys still work the panel.
_LEAVE_FIELD = ("up", "down", "escape", "tab", "page-up", "page-down")
_NOTE_US = 3_000_000
_OFFLINE = "Not sent: there is no connection. Press Enter again once it is back."


class Devices:
    """Posts what the player does. While a line is being typed, the keyboard is that line's."""

    def __init__(self, game: Game, view: View) -> None:
        self.console = Console(game)
        self.chat = Prompt(self._say)
        self.forms = Panels()
        """The client's own panels. They take all input, which no recording then holds."""
        self.mouse = Mouse(game, view, self._may_press, self._press_on_screen)
        self.page_url = ""
        self._game, self._menu, self._view = game, game.controls.menu, view
        self._gamepads = Gamepads()
        self._now_us = 0
        self._prompt: Prompt | None = None
        self._fields: dict[tuple[int, Field], Prompt] = {}  # what is typed so far, by row key
        self._held_keys: set[str] = set()
        self._note = "", 0  # and until when it shows
        # One line fewer than the server allows, since a link can bring two closer together.
        self._chat_rate = TokenBucket(CHAT_INTERVAL_US, CHAT_BURST - 1)
        self._menu.key_labels = layout_labels()
        self._type_into(None)

    @property
    def panels(self) -> Panels:
        """The panels that the player is working: a form if one is open, or else the game's."""
        return self.forms if self.forms.focused else self._game.controls.panels

    @property
    def typed(self) -> str | None:
        """The text of the field that takes the typing, if one does."""
        return self._prompt.line if self._prompt and self._is_in_field else None

    @property
    def note(self) -> str:
        """A remark on what is being typed, or on what was just done."""
        text, until_us = self._note
        return (self._prompt and self._prompt.note) or (text if self._now_us < until_us else "")

    def show_note(self, text: str, duration_us: int = _NOTE_US) -> None:
        """Tells the player something for a while."""
        self._note = text, self._now_us + duration_us

    def copy(self, text: str) -> None:
        """Puts text on the clipboard, and says whether that worked."""
        try:
            pygame.scrap.put_text(text)
            self.show_note("Copied. Paste it with Ctrl+V.")
        except pygame.error:
            self.show_note("This machine has no clipboard. Copy it by hand.")

    def button_keys(self) -> dict[str, str]:
        """The label of the key for each of the view's buttons."""
        keymap = self._menu.keymap
        keys = {each.name: keymap.keys.get(each.name, "") for each in keymap.controls}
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
            self.mouse.handle(event, now_us)
            for name, down in self._gamepads.translate(event, now_us).items():
                if not (down and self._prompt and self._is_in_field and self._prompt.spell(name)):
                    self._post(self._menu.event(now_us, name, down))

    def pass_time(self, now_us: int) -> None:
        """Call it often. It gives the typing to a field that is selected, and takes it back."""
        self._now_us, panels = now_us, self.panels
        keeps_typing = self._prompt is self.console or (
            self._prompt is self.chat and not self._menu.is_open
        )
        if keeps_typing and panels is not self.forms:
            return
        row, wanted = panels.selected_row, None
        is_covered = self._menu.is_open and panels is not self.forms
        if row and row.is_enabled and (field := field_of(row)) and not is_covered:
            if (row.key, field) not in self._fields:
                self._add_field(row.key, field)
            wanted = self._fields[row.key, field]
            # A key that walked up to the panel must not go on to type in it.
            if wanted is not self._prompt and (
                self._held_keys or not panels.is_armed(row.key, now_us)
            ):
                wanted = None
        if wanted is not self._prompt:
            self._type_into(wanted)

    def follow(self, frame: Frame | None) -> None:
        """Call it after each frame."""
        self._game.controls.panels.crowded_out = self._view.interface.crowded_out
        if frame is not None:
            self.mouse.follow(frame)

    def let_go(self, now_us: int) -> None:
        """Releases everything, because the real releases will be missed."""
        self._held_keys.clear()
        self.mouse.let_go()
        self._game.post(ReleaseAll(now_us))

    @property
    def _is_in_field(self) -> bool:
        return self._prompt not in (None, self.chat, self.console)

    def _add_field(self, key: int, field: Field) -> None:
        shown = {(row.key, field_of(row)) for panel in self.panels.panels for row in panel.rows}
        self._fields = {each: prompt for each, prompt in self._fields.items() if each in shown}
        submit = partial(self._fill_in, key)
        self._fields[key, field] = Prompt(
            submit, most_characters=field.max_length, text=field.text, stays_open=True
        )

    def _post(self, button: Button) -> None:
        if not (self.forms.focused and button.down):
            self._game.post(button)
        else:
            self.forms.press(button)

    def _key(self, event: Event) -> None:
        key, down = KEYS_BY_SCANCODE.get(event.scancode), event.type == pygame.KEYDOWN
        if key is None:
            return
        if not down:
            self._held_keys.discard(key)
        elif not self._prompt:
            self._held_keys.add(key)
        if self._prompt and not down:
            return
        # Unlike controls, Copy and Paste go by the letter, except where the layout has no such.
        is_command = down and event.mod & _CLIPBOARD_MODIFIERS and not event.mod & pygame.KMOD_ALT
        command = (chr(event.key) if event.key < 0x80 else key) if is_command else ""
        if (
            key == "grave"
            and down
            and self._prompt in (None, self.console)
            and not self.forms.focused
        ):
            self._type_into(None if self._prompt else self.console)
        elif command == "c" and (link := self._invite_link()):
            self.copy(link)
        elif self._prompt:
            self._edit(self._prompt, key, pastes=command == "v")
        elif key == "return" and down and self._enter_opens_chat():
            self._type_into(self.chat)
        else:
            self.mouse.stop_running()
            self._post(self._menu.event(self._now_us, key, down))

    def _edit(self, prompt: Prompt, key: str, *, pastes: bool) -> None:
        if self._is_in_field and key in _LEAVE_FIELD and not prompt.composition:
            for down in (True, False):
                self._post(self._menu.event(self._now_us, key, down))
            return
        if pastes:
            with contextlib.suppress(pygame.error):  # the clipboard may hold no text
                prompt.type(" ".join(pygame.scrap.get_text().splitlines()))
        prompt.press(key)
        if not prompt.is_open:
            self._type_into(None)

    def _enter_opens_chat(self) -> bool:
        has_chat = self._menu.keymap.game.features & Feature.CHAT
        return bool(has_chat) and not (self._menu.is_open or self.panels.focused)

    def _invite_link(self) -> str:
        cells = (cell for panel in self.panels.panels for row in panel.rows for cell in row.cells)
        code = next((cell.code for cell in cells if isinstance(cell, Invite)), "")
        return code and (invite_link(self.page_url, code) or code)

    def _type_into(self, prompt: Prompt | None) -> None:
        if self._prompt and not self._is_in_field:
            self._prompt.close()
        self._prompt = prompt
        if prompt is None:
            pygame.key.stop_text_input()  # an input method would swallow the keys that walk
            pygame.key.set_repeat()
            return
        prompt.is_open = True
        self._game.post(ReleaseAll(self._now_us))
        pygame.key.start_text_input()
        pygame.key.set_repeat(_REPEAT_DELAY_MS, _REPEAT_INTERVAL_MS)

    def _say(self, text: str) -> str:
        if not text.strip():
            return ""
        if self._game.connection is None:
            return _OFFLINE
        if not self._chat_rate.take(self._now_us):
            return "Not sent: that is too many lines at once. Press Enter again in a second."
        self._game.post(Utterance(self._now_us, text))
        return ""

    def _fill_in(self, key: int, text: str) -> str:
        if self.forms.focused:
            self.forms.pick(key, text)
        elif self._game.connection is None:
            return _OFFLINE
        else:
            self._game.post(Utterance(self._now_us, text, key))
        return ""

    def _may_press(self, button: str) -> bool:
        """Whether a button has been there long enough for a press on it to be meant."""
        kind, _, key = button.partition("-")
        return kind != "pick" or self.panels.is_armed(int(key), self._now_us)

    def _press_on_screen(self, button: str) -> None:
        if button == "chat":
            self._type_into(None if self._prompt is self.chat else self.chat)
        elif button == SEND_BUTTON and self._prompt:
            self._edit(self._prompt, "return", pastes=False)
        elif button.startswith(COPY_BUTTON):
            self.copy(button.removeprefix(COPY_BUTTON))
        else:
            for down in (True, False):
                self._post(Button(self._now_us, button, down))
