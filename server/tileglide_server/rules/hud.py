"""A HUD, as a mapping: whatever is put in it is shown."""

from collections.abc import Callable, Iterator, MutableMapping
from dataclasses import dataclass
from typing import Any

from tileglide_protocol import limits
from tileglide_protocol.extensions import HudRow
from tileglide_server.rules import checks

# The two share the wire's rows.
MAX_WORLD_ROWS = 6
MAX_HERO_ROWS = limits.MAX_HUD_ROWS - MAX_WORLD_ROWS
_MOST = 2**32 - 1


@dataclass(frozen=True)
class Bar:
    """A HUD value that is drawn as a bar. One beyond either end is drawn at that end."""

    value: int
    maximum: int

    def __post_init__(self) -> None:
        checks.whole("a bar's value", self.value, -_MOST, _MOST)
        checks.whole("a bar's maximum", self.maximum, 1, _MOST)


class HudValues(MutableMapping[str, Any]):
    """Numbers, texts and bars by their labels, shown in the order that they were first set."""

    def __init__(self, most_rows: int, changed: Callable[[], object]) -> None:
        self._values: dict[str, Any] = {}
        self._rows: dict[str, HudRow] = {}
        self._most_rows, self._changed = most_rows, changed

    def __getitem__(self, label: str) -> Any:
        return self._values[label]

    def __setitem__(self, label: str, value: Any) -> None:
        checks.label("a HUD label", label, limits.MAX_NAME_BYTES)
        if isinstance(value, Bar):
            row = HudRow(label, "", min(max(value.value, 0), value.maximum), value.maximum)
        elif isinstance(value, str | int | float):
            text = f"{value:.10g}" if isinstance(value, float) else str(value)
            row = HudRow(label, checks.prose("a HUD value", text, limits.MAX_PHRASE_BYTES))
        else:
            raise TypeError(f"hud[{label!r}] is {value!r}, not a number, a text or a Bar")
        if label not in self._rows and len(self._rows) >= self._most_rows:
            raise ValueError(f"this HUD may have {self._most_rows} rows, and {label!r} is one more")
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
