"""What the world, an instance or a hero shows to its players: a HUD, panels and a view."""

from collections.abc import Callable, Iterable, Iterator
from itertools import count

from tileglide_protocol import panels as wire
from tileglide_protocol.standard_panels import DIALOGUE
from tileglide_server.rules.forms import Form, Shown, panel_name, with_keys
from tileglide_server.rules.hud import HudValues
from tileglide_server.rules.stage import Stage
from tileglide_server.rules.view import View
from tileglide_server.world import Body

# With the four that the engine keeps up, one player's panels come to `limits.MAX_PANELS`.
MAX_OWN_PANELS, MAX_SHARED_PANELS = 6, 3


class Boards:
    """What all of a game's boards share."""

    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self.changed: dict[Board, None] = {}
        """Those whose players' panels are out of date."""
        self.changed_views: dict[Board, None] = {}
        self.keys: Iterator[int] = (number % 0xFFFF_FFFF + 1 for number in count())


class Board:
    """The HUD, panels and view of the world, of one instance or of one hero."""

    def __init__(
        self, boards: Boards, heroes: Callable[[], Iterable[Body]], *, is_shared: bool
    ) -> None:
        self.heroes = heroes
        """Gives those who see it."""
        self.hud_rows: dict[str, wire.Row] = {}
        self.hud = HudValues(self.hud_rows, self.touch)
        self.view = View(boards.stage, self.touch_view)
        self.panels: dict[str, Shown] = {}
        self._boards, self._is_shared = boards, is_shared

    def touch(self) -> None:
        """Has its players' panels brought up to date when the tick ends."""
        self._boards.changed[self] = None

    def touch_view(self) -> None:
        """Has its players' views brought up to date when the tick ends."""
        self._boards.changed_views[self] = None

    def show(self, form: Form) -> None:
        """See `Display.show`."""
        if not isinstance(form, Form):
            raise TypeError(f"show takes a Panel, not {form!r}")
        if self._is_shared and form.near is not None:
            raise ValueError("a panel that is `near` something is for one hero: use hero.show")
        most = MAX_SHARED_PANELS if self._is_shared else MAX_OWN_PANELS
        if len({*self.panels, form.name} - {DIALOGUE}) > most:
            names = ", ".join(map(repr, self.panels))
            raise ValueError(f"{most} panels may be shown here at once: hide one of {names}")
        earlier, boards = self.panels.get(form.name), self._boards
        self.panels[form.name] = with_keys(form, earlier, boards.keys, boards.stage.catalogue)
        self.touch()

    def hide(self, name: str) -> None:
        """See `Display.hide`."""
        if self.panels.pop(name, None):
            self.touch()


class Display:
    """The members that `World`, `Instance` and `Hero` have in common."""

    __slots__ = ()

    @property
    def hud(self) -> HudValues:
        """`hud["Gold"] = 3` shows a value, and `del hud["Gold"]` hides it."""
        return self._board().hud

    @property
    def view(self) -> View:
        """The camera, light and music. What a hero's view sets wins over the wider views."""
        return self._board().view

    def show(self, panel: Form) -> None:
        """Shows a `Panel`, in place of any that has the same name."""
        self._check_is_live()
        self._board().show(panel)

    def hide(self, panel: Form | str) -> None:
        """Takes away a panel, or the panel with a name. That is harmless if there is none."""
        self._board().hide(_name_of(panel))

    def is_showing(self, panel: Form | str) -> bool:
        """Whether its own panel of that name is still up."""
        return _name_of(panel) in self._board().panels

    def _board(self) -> Board:
        raise NotImplementedError

    def _check_is_live(self) -> None:
        """Raises `GoneError` for a hero who has left, or an instance that has closed."""


def _name_of(panel: Form | str) -> str:
    if not isinstance(panel, Form | str):
        raise TypeError(f"{panel!r} is not a Panel or a panel's name")
    return panel.name if isinstance(panel, Form) else panel_name(panel)
