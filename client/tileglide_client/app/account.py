"""The client's own forms: a recovery code for another device, and what to do after a refusal."""

import math
from collections.abc import Callable
from itertools import count

from tileglide_client.address import read_address
from tileglide_client.app.devices import Devices
from tileglide_client.app.remote import RemoteGame
from tileglide_client.input.menu import Choice
from tileglide_client.reconnect import Stop
from tileglide_protocol.closing import CloseCode
from tileglide_protocol.limits import MAX_NAME_BYTES
from tileglide_protocol.panels import NO_KEY, Field, Panel, PanelCell, Row, Text, TextStyle

_TIP = f'Your hero is saved. To play it elsewhere too, choose "{Choice.CONTINUE}" in the menu.'
# The tip waits until the game's own greeting has been read.
_TIP_AFTER_US, _TIP_US = 15_000_000, 10_000_000
_ANSWER_PATIENCE_US = 8_000_000
_CODE_HINT = "A recovery code, or its link"
_WHERE_CODES_ARE = (
    f'If the hero is yours, choose "{Choice.CONTINUE}" in the menu where you last played, '
    "and enter its code:"
)
_NO_CODE_NOW = "The server cannot make a code just now. Your hero is safe: try again in a minute."
_ELSEWHERE = "On the other device, open the link or enter the code."
_ONLY_HERE = (
    "This link works only on this computer. For another device, host the game with "
    "--host 0.0.0.0, open the address that it prints, and enter the code."
)
_LONGEST_LINK = 200

# What a row does, given the text of its field.
_Act = Callable[[str], None]
_Rows = list[tuple[PanelCell, _Act | None]]


class Account:
    """Shows at most one form at a time, as a panel that is drawn and worked like a game's."""

    def __init__(self, remote: RemoteGame, devices: Devices) -> None:
        self._remote, self._devices, self._menu = remote, devices, remote.game.controls.menu
        self._state: object = None
        self._panels: tuple[Panel, ...] = ()
        self._acts: dict[int, _Act] = {}
        self._keys: dict[PanelCell, int] = {}  # a row keeps its key for as long as it shows
        self._new_keys = count(1)
        self._asked_us: int | None = None  # while the recovery code's form is open
        self._last_code = ""
        self._now_us = 0
        self._tip_us: float | None = None

    def update(self, now_us: int) -> None:
        """Acts on the player's picks, and shows the form that is due."""
        self._now_us = now_us
        remote, forms = self._remote, self._devices.forms
        for key, text in forms.take_picks():
            self._acts[key](text.strip())
        connection = remote.game.connection
        welcome = connection.welcome if connection else None
        can_ask = connection is not None and welcome is not None and not welcome.is_guest
        if self._menu.continue_requested:
            self._menu.continue_requested, self._asked_us, self._tip_us = False, now_us, math.inf
            if connection and can_ask and not connection.recovery_code:
                connection.ask_recovery_code()
        if can_ask and self._tip_us is None:
            self._tip_us = now_us + _TIP_AFTER_US
        if self._tip_us is not None and now_us >= self._tip_us:
            self._devices.show_note(_TIP, _TIP_US)
            self._tip_us = math.inf
        self._devices.page_url = remote.page_url

        is_late = self._asked_us is not None and now_us - self._asked_us > _ANSWER_PATIENCE_US
        code = connection.recovery_code if connection else None
        state = remote.ending, self._asked_us, welcome, code, is_late
        if state != self._state:
            if remote.ending:
                self._asked_us = None
                self._show(*self._ending_form(remote.ending))
            elif self._asked_us is not None:
                rows = (
                    self._code_rows(code, is_late) if can_ask else self._no_code_rows(bool(welcome))
                )
                self._show(Choice.CONTINUE, rows + self._entry_rows(), self._close)
            else:
                self._panels, self._keys = (), {}
            self._state = state
        forms.show(self._panels, now_us)

    def _ending_form(self, ending: Stop) -> tuple[str, _Rows]:
        said: _Rows = [(Text(ending.sentence), None)]
        leave: _Rows = [(Text("Quit"), self._quit)]
        name: _Rows = [
            (Text("Choose another name:", TextStyle.DIM), None),
            (Field(hint="A name", max_length=MAX_NAME_BYTES), self._rename),
        ]
        code: _Rows = [
            (Text(_WHERE_CODES_ARE, TextStyle.DIM), None),
            (Field(self._last_code, _CODE_HINT, _LONGEST_LINK), self._recover),
        ]
        match ending.code:
            case CloseCode.NAME_TAKEN:
                return "That name is taken", said + name + code + leave
            case CloseCode.BAD_RECOVERY_CODE:
                return "That code did not work", said + code + [
                    (Text("Play without a code"), self._retry)
                ] + leave
            case CloseCode.REPLACED:
                again = "Play here, and end the game there"
                return "Your hero is elsewhere", [*said, (Text(again), self._retry), *leave]
        return "Disconnected", [*said, (Text("Try again"), self._retry), *leave]

    def _code_rows(self, code: str | None, is_late: bool) -> _Rows:
        if code is None and not is_late:
            return [(Text("Asking the server for a code…"), None)]
        if not code:
            return [(Text(_NO_CODE_NOW), None)]
        link = f"{self._remote.page_url}#recover={code}"
        is_local = read_address(self._remote.page_url).is_loopback
        return [
            (Text(_ONLY_HERE if is_local else _ELSEWHERE), None),
            (Text(code, TextStyle.LARGE), None),
            (Text(link, TextStyle.STRONG), None),
            (Text("Keep it private: whoever has it can play your hero.", TextStyle.DIM), None),
            (Text("Copy the link"), lambda _: self._devices.copy(link)),
        ]

    def _no_code_rows(self, is_guest: bool) -> _Rows:
        guest = "You are playing as a guest. Nothing of this hero is kept, so it has no code."
        offline = "There is no connection. Close this, and ask again once it is back."
        return [(Text(guest if is_guest else offline), None)]

    def _entry_rows(self) -> _Rows:
        return [
            (Text("Close"), self._close),
            (Text("Or bring a hero here from another device:", TextStyle.DIM), None),
            (Field(hint=_CODE_HINT, max_length=_LONGEST_LINK), self._recover),
        ]

    def _show(self, title: str, rows: _Rows, dismiss: _Act | None = None) -> None:
        if not self._panels:
            self._devices.let_go(self._now_us)
        cells = [cell for cell, act in rows if act]
        self._keys = {cell: self._keys.get(cell) or next(self._new_keys) for cell in cells}
        self._acts = {self._keys[cell]: act for cell, act in rows if act}
        dismiss_key = NO_KEY
        if dismiss:
            self._acts[dismiss_key := next(self._new_keys)] = dismiss
        shown = tuple(Row((cell,), self._keys[cell] if act else NO_KEY) for cell, act in rows)
        # A new name for each form makes it start at its first row.
        self._panels = (
            Panel(f"{next(self._new_keys)}", title, rows=shown, dismiss_key=dismiss_key),
        )

    def _rename(self, name: str) -> None:
        if name:
            self._remote.join_again(name)

    def _recover(self, text: str) -> None:
        if code := text.rpartition("recover=")[2].partition("&")[0]:
            self._asked_us, self._last_code = None, code
            self._remote.join_again(recovery_code=code)

    def _retry(self, _: str) -> None:
        self._remote.join_again()

    def _close(self, _: str) -> None:
        self._asked_us = None

    def _quit(self, _: str) -> None:
        self._menu.quit_requested = True
