"""The panels that the engine keeps up, read back as plain values for bots and tests.

| Name        | Its rows                                                                  |
|-------------|---------------------------------------------------------------------------|
| `vitals`    | A label, then a text or a bar                                             |
| `hud`       | The same                                                                  |
| `inventory` | Perhaps an icon, then a name and a count                                  |
| `dialogue`  | The text, then one for each choice. The panel's title names the speaker.  |
"""

from collections.abc import Mapping
from typing import NamedTuple

from tileglide_protocol.panels import NO_KEY, Bar, Panel, Row, Text

VITALS, HUD, INVENTORY, DIALOGUE = "vitals", "hud", "inventory", "dialogue"


class Dialogue(NamedTuple):
    """A question for one player. With no choices, the player can only dismiss it."""

    speaker: str
    text: str
    choices: tuple[str, ...]
    keys: tuple[int, ...]  # of the choices
    dismiss_key: int


def values_of(panels: Mapping[str, Panel], name: str = HUD) -> dict[str, str | Bar]:
    """The HUD's values, or the vitals, by their labels."""
    values: dict[str, str | Bar] = {}
    for row in _rows(panels, name):
        match row.cells:
            case (Text(label), Text(value) | (Bar() as value)):
                values[label] = value
    return values


def inventory_of(panels: Mapping[str, Panel]) -> dict[str, int]:
    """How many the hero carries of each thing."""
    texts = (texts_of(row) for row in _rows(panels, INVENTORY))
    return {row[0]: int(row[1]) for row in texts if len(row) > 1 and row[1].isdecimal()}


def dialogue_of(panels: Mapping[str, Panel]) -> Dialogue | None:
    """The open dialogue."""
    if (panel := panels.get(DIALOGUE)) is None:
        return None
    said = (" ".join(texts_of(row)) for row in panel.rows if row.key == NO_KEY)
    choices = [row for row in panel.rows if row.key != NO_KEY]
    labels = tuple(" ".join(texts_of(row)) for row in choices)
    keys = tuple(row.key for row in choices)
    return Dialogue(panel.title, "\n".join(said), labels, keys, panel.dismiss_key)


def texts_of(row: Row) -> list[str]:
    """The words of a row's text cells."""
    return [cell.text for cell in row.cells if isinstance(cell, Text)]


def _rows(panels: Mapping[str, Panel], name: str) -> tuple[Row, ...]:
    return panels[name].rows if name in panels else ()
