"""What a game builds a panel from. docs/panels.md is the reference.

Panel("Smith", [Row(SWORD, "Sword", "30 gold", on_pick=buy)], near=smith)
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeAlias

from tileglide_protocol import limits
from tileglide_protocol import panels as wire
from tileglide_protocol.panels import PanelPlace, TextStyle
from tileglide_server.rules import checks
from tileglide_server.rules.figures import Figure
from tileglide_server.rules.forms import Form, FormRow, panel_name
from tileglide_server.rules.handles import Entity, Hero, Instance, Location
from tileglide_server.rules.hud import Bar, bar_cell, written

Place = PanelPlace
Style = TextStyle
# Each character may take four bytes of a pick's text.
_LONGEST_FIELD = limits.MAX_TEXT_BYTES // 4


@dataclass(frozen=True)
class Text:
    """Words in a style. A bare text or number is a plain one. It is never read as markup."""

    text: str | float
    style: TextStyle = TextStyle.PLAIN


@dataclass(frozen=True)
class Field:
    """A line that the player types. `on_enter(hero, text)` is called when its row is picked."""

    on_enter: Callable[[Hero, str], object]
    hint: str = ""
    """Shown while the field is empty."""
    text: str = ""
    """What the field holds at first."""
    max_length: int = 48


@dataclass(frozen=True)
class Invite:
    """An instance's code, with a link that a player can pass on to friends."""

    instance: Instance


Cell: TypeAlias = str | float | Figure | Text | Bar | Field | Invite


class Row(FormRow):
    """Cells side by side. A player can pick it if it has an `on_pick` and is enabled."""

    __slots__ = ()

    def __init__(
        self, *cells: Cell, on_pick: Callable[[Hero], object] | None = None, enabled: bool = True
    ) -> None:
        checks.whole("the number of cells in a row", len(cells), 1, limits.MAX_ROW_CELLS)
        hooks: list[Callable[..., object]] = [
            checks.hook("on_enter", cell.on_enter, "hero", "text")
            for cell in cells
            if isinstance(cell, Field)
        ]
        if on_pick is not None:
            hooks.append(checks.hook("on_pick", on_pick, "hero"))
        if len(hooks) > 1:
            raise ValueError("a row may have one Field or an on_pick, and not more")
        super().__init__(tuple(map(_checked, cells)), hooks[0] if hooks else None, bool(enabled))


class Panel(Form):
    """A title and rows, at a place on the screen. Give it to `show`. A bare cell is a row.

    It replaces the panel that has the same `name`, which by default is its title. It ends when the
    hero goes away from what it is `near`. `on_dismiss(hero)` is called then, or when its player
    puts it away. By default, a player can put away only a panel at `CENTRE` or `BOTTOM`.
    """

    __slots__ = ()

    def __init__(
        self,
        title: str,
        rows: Iterable[Row | Cell] = (),
        *,
        name: str = "",
        place: PanelPlace = PanelPlace.CENTRE,
        near: Entity | Location | None = None,
        dismissible: bool | None = None,
        on_dismiss: Callable[[Hero], object] | None = None,
        closes_on_pick: bool = False,
    ) -> None:
        if isinstance(rows, str) or not isinstance(rows, Iterable):
            raise TypeError(f"the rows are {rows!r}, not a list")
        if not isinstance(near, Entity | Location | None):
            raise TypeError(f"near is {near!r}, not an entity or a Location")
        checked_rows = tuple(row if isinstance(row, Row) else Row(row) for row in rows)
        checks.whole("the number of rows", len(checked_rows), 0, limits.MAX_PANEL_ROWS)
        title = checks.prose("the title", title, limits.MAX_PHRASE_BYTES)
        name = checks.label("the panel's name", name, limits.MAX_NAME_BYTES)
        if not (name or title):
            raise ValueError(
                "a panel with no title needs a name, as in Panel('', rows, name='end')"
            )
        super().__init__(
            panel_name(name or title),
            title,
            checks.member("the place", place, Place, "Place"),
            checked_rows,
            near,
            dismissible,
            on_dismiss and checks.hook("on_dismiss", on_dismiss, "hero"),
            bool(closes_on_pick),
        )


def _checked(cell: object) -> wire.PanelCell | Figure:
    match cell:
        case Figure():
            return cell
        case str() | int() | float():
            return _checked(Text(cell))
        case Text(str() | int() | float() as text, style):
            words = checks.paragraphs("a text", written(text), limits.MAX_CELL_BYTES)
            return wire.Text(words, checks.member("the style", style, Style, "Style"))
        case Bar():
            return bar_cell(cell)
        case Field(_, hint, text, max_length):
            most = checks.whole("a field's max_length", max_length, 1, _LONGEST_FIELD)
            text = checks.prose("a field's text", text, limits.MAX_TEXT_BYTES)[:most]
            return wire.Field(text, checks.prose("a hint", hint, limits.MAX_NAME_BYTES), most)
        case Invite(Instance() as instance):
            return wire.Invite(instance.code)
    raise TypeError(
        f"{cell!r} is no cell: give a text, a number, a Figure, a Text, a Bar, a Field or an Invite"
    )
