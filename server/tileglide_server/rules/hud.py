"""A HUD, as a mapping: whatever is put in it is shown."""

from collections.abc import Callable, Iterator, MutableMapping
from dataclasses import dataclass
from typing import Any

from tileglide_protocol import limits
from tileglide_protocol import panels as wire
from tileglide_server.rules import checks

# More would cover a phone's screen.
MAX_HUD_ROWS = 10
_MOST = 2**32 - 1


@dataclass(frozen=True)
class Bar:
    """A level, in a HUD or a panel. It is labelled with its text, or else with its two numbers."""

    value: int
    maximum: int
    text: str = ""

    def __post_init__(self) -> None:
        checks.whole("a bar's value", self.value, -_MOST, _MOST)
        checks.whole("a bar's maximum", self.maximum, 1, _MOST)
        checks.prose("a bar's text", self.text, limits.MAX_PHRASE_BYTES)


def bar_cell(bar: Bar) -> wire.Bar:
    """A value beyond either end is drawn at that end."""
    text = checks.prose("a bar's text", bar.text, limits.MAX_PHRASE_BYTES)
    return wire.Bar(int(min(max(bar.value, 0), bar.maximum)), int(bar.maximum), text)


def written(value: str | float) -> str:
    """A text as it is, or a number without the noise of binary fractions."""
    return f"{value:.10g}" if isinstance(value, float) else str(value)


def labelled(label: str, cell: wire.PanelCell) -> wire.Row:
    """A row of a HUD."""
    return wire.Row((wire.Text(label, wire.TextStyle.DIM), cell))


class HudValues(MutableMapping[str, Any]):
    """Numbers, texts and bars by their labels, shown in the order that they were first set."""

    def __init__(self, rows: dict[str, wire.Row], changed: Callable[[], object]) -> None:
        self._values: dict[str, Any] = {}
        self._rows, self._changed = rows, changed

    def __getitem__(self, label: str) -> Any:
        return self._values[label]

    def __setitem__(self, label: str, value: Any) -> None:
        checks.label("a HUD label", label, limits.MAX_NAME_BYTES)
        if isinstance(value, Bar):
            row = labelled(label, bar_cell(value))
        elif isinstance(value, str | int | float):
            text = checks.prose("a HUD value", written(value), limits.MAX_PHRASE_BYTES)
            row = labelled(label, wire.Text(text))
        else:
            raise TypeError(f"hud[{label!r}] is {value!r}, not a number, a text or a Bar")
        if label not in self._rows and len(self._rows) >= MAX_HUD_ROWS:
            raise ValueError(f"a HUD may have {MAX_HUD_ROWS} rows, and {label!r} is one more")
        self._values[label] = value
        if self._rows.get(label) != row:
            self._rows[label] = row
            self._changed()

    def __delitem__(self, label: str) -> None:
        del self._values[label], self._rows[label]
        self._changed()

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return repr(self._values)
