"""What a shell shows on top of the world."""

from collections.abc import Sequence
from dataclasses import dataclass

from tileglide_client.diagnostics import Diagnostics
from tileglide_client.input.menu import Choice, Menu


@dataclass(frozen=True)
class Overlay:
    """The state of the interface on one frame."""

    menu: Menu
    diagnostics: Diagnostics
    status: str = ""  # such as "Connection lost; reconnecting"
    net_name: str | None = None  # the network profile, if the player can change it
    console: str | None = None  # the text being typed; None while the console is closed
    console_log: Sequence[str] = ()
    pointer: tuple[int, int] | None = None
    caption: str = ""  # a label for videos
    bare: bool = False  # hides the key list, the minimap and the HUD

    def shows(self, choice: Choice) -> bool:
        """Whether one of the menu's switches is on."""
        return choice in self.menu.switched_on

    def appearance(self) -> object:
        """A value that is equal for overlays that look the same. The menu itself is mutable."""
        menu = self.menu.is_open, self.menu.selected, self.menu.switched_on
        console = None if self.console is None else (self.console, tuple(self.console_log))
        graph = self.diagnostics.frame_count if self.shows(Choice.NETGRAPH) else None
        texts = self.status, self.net_name, self.caption
        return menu, console, graph, texts, self.pointer, self.bare
