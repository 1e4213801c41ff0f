"""What a shell shows on top of the world."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from tileglide_client.diagnostics import Diagnostics
from tileglide_client.input.menu import Choice, Menu
from tileglide_client.input.panels import PanelState
from tileglide_protocol.panels import Panel

# For a shell with no keyboard, such as a screenshot's.
_USUAL_KEYS = {
    **{"up": "W", "left": "A", "down": "S", "right": "D", "run": "Shift"},
    **{"use": "Space", "panels": "Tab"},
    **{"chat": "Enter", "players": "P", "map": "M", "help": "H", "menu": "Esc", "console": "`"},
    **{"interpolation": "I", "server-tiles": "T", "netgraph": "G", "next-net": "N"},
}


class Playback(NamedTuple):
    """Where a replay is."""

    position_s: float
    length_s: float
    speed: float
    paused: bool


@dataclass(frozen=True)
class Overlay:
    """The state of the interface on one frame."""

    menu: Menu
    diagnostics: Diagnostics
    status: str = ""  # such as "Connection lost. Reconnecting…"
    net_name: str | None = None  # the network profile, if the player can change it
    console: str | None = None  # the text being typed; None while the console is closed
    console_log: Sequence[str] = ()
    pointer: tuple[int, int] | None = None
    caption: str = ""  # a label for videos
    bare: bool = False  # hides the HUD, the buttons and the minimap
    keys: Mapping[str, str] = field(default_factory=dict)  # by button; "" if it has no key
    chat: str | None = None  # the line being typed
    note: str = ""  # about what is being typed, or a tip for the player
    panels: PanelState = field(default_factory=PanelState)
    form: Panel | None = None  # one of the client's own. While it shows, `panels` is its state
    typed: str | None = None  # in the field of the selected row
    page_url: str = ""  # for an invite's link
    always_runs: bool = False
    playback: Playback | None = None

    def shows(self, choice: Choice) -> bool:
        """Whether one of the menu's switches is on."""
        return choice in self.menu.switched_on

    def key(self, button: str, default: str = "") -> str:
        """The label of a button's key."""
        return self.keys.get(button, _USUAL_KEYS.get(button, default))

    def appearance(self) -> object:
        """A value that is equal for overlays that look the same."""
        graph = self.diagnostics.frame_count if self.shows(Choice.NETGRAPH) else None
        return self.cards(), graph, self.pointer

    def cards(self) -> object:
        """A value that is equal for overlays with the same cards. The menu itself is mutable."""
        menu = self.menu
        page = (menu.title, menu.rows, menu.selected) if menu.is_open else None
        console = None if self.console is None else (self.console, tuple(self.console_log))
        texts = self.status, self.net_name, self.caption, self.chat, self.note, dict(self.keys)
        panels = self.panels, self.form, self.typed, self.page_url
        state = self.bare, self.playback, self.always_runs
        return page, menu.switched_on, console, texts, panels, state
