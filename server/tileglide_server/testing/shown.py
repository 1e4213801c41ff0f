"""What a test player was shown, as plain values that a test can compare."""

from typing import Any, NamedTuple

from tileglide_protocol import panels as wire
from tileglide_protocol.grid import Bounds, Tile
from tileglide_protocol.manifest import Manifest
from tileglide_protocol.standard_panels import texts_of
from tileglide_server.rules import Bar, Entity


class Drawn(NamedTuple):
    """Where an entity is on a player's screen, in tiles. `z` is in storeys."""

    x: float
    y: float
    z: float

    def distance(self, other: "Drawn") -> float:
        """In tiles, the larger of the two ways across, as `Entity.distance` counts."""
        return max(abs(self.x - other.x), abs(self.y - other.y))


class ShownIcon(NamedTuple):
    """A cell that shows a figure."""

    figure: str


class ShownPanel(NamedTuple):
    """An open panel."""

    title: str
    place: wire.PanelPlace
    rows: list[tuple[Any, ...]]
    """A cell is a text, a `Bar`, a `ShownIcon`, a field with its `hint`, or an invitation."""
    lines: list[str]
    """The texts of each row, joined by spaces."""
    choices: list[str]
    """The lines that can be picked now."""
    dismissible: bool
    code: str | None
    """The code of its first invitation."""


class ShownView(NamedTuple):
    """The camera, the light and the music, as they are once any fade is over."""

    camera: Entity | Tile | Bounds | None
    """The entity that it follows, the tile that it looks at, or the rectangle that it shows."""
    light: float | tuple[int, int, int]
    """From 0 to 1, to two decimal places; or red, green and blue if they differ."""
    music: str | None
    fade: float
    """In seconds."""


def line_of(row: wire.Row) -> str:
    """The words of a row."""
    return " ".join(texts_of(row))


def shown_panel(panel: wire.Panel, manifest: Manifest) -> ShownPanel:
    """A panel of the wire as a test reads it."""
    cells = (cell for row in panel.rows for cell in row.cells)
    return ShownPanel(
        panel.title,
        panel.place,
        [tuple(_shown_cell(cell, manifest) for cell in row.cells) for row in panel.rows],
        [line_of(row) for row in panel.rows],
        [line_of(row) for row in panel.rows if row.key != wire.NO_KEY and row.is_enabled],
        panel.dismiss_key != wire.NO_KEY,
        next((cell.code for cell in cells if isinstance(cell, wire.Invite)), None),
    )


def shown_value(value: str | wire.Bar) -> int | str | Bar:
    """A value of a HUD. A whole number is given as a number."""
    if isinstance(value, wire.Bar):
        return Bar(value.value, value.maximum, value.text)
    is_whole = value.removeprefix("-").isdecimal() and str(int(value)) == value
    return int(value) if is_whole else value


def _shown_cell(cell: wire.PanelCell, manifest: Manifest) -> object:
    match cell:
        case wire.Text():
            return cell.text
        case wire.Icon():
            return ShownIcon(manifest.figures[cell.figure].name)
        case wire.Bar():
            return shown_value(cell)
    return cell
