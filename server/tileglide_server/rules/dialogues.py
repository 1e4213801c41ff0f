"""Builds the panel that `Hero.ask` shows."""

from collections.abc import Callable, Mapping
from typing import Any

from tileglide_protocol import limits
from tileglide_protocol import panels as wire
from tileglide_protocol.standard_panels import DIALOGUE
from tileglide_server.rules import checks
from tileglide_server.rules.forms import Form, FormRow
from tileglide_server.rules.looks import Looks


def dialogue(
    text: str,
    choices: Mapping[str, Callable[[Any], object] | None],
    speaker: Looks | str,
    dismissible: bool | None,
    on_dismiss: Callable[[Any], object] | None,
) -> Form:
    """Checks a game's values. The text is the first row, and each choice is another."""
    if not isinstance(choices, Mapping):
        raise TypeError(f"the choices are {choices!r}, not a dict from texts to functions")
    checks.whole("the number of choices", len(choices), 0, limits.MAX_PANEL_ROWS - 1)
    rows = [FormRow((wire.Text(checks.paragraphs("the text", text, limits.MAX_CELL_BYTES)),))]
    for choice, then in choices.items():
        label = wire.Text(checks.prose("a choice", choice, limits.MAX_PHRASE_BYTES))
        hook = checks.hook(f"the choice {choice!r}", _nothing if then is None else then, "hero")
        rows.append(FormRow((label,), hook))
    return Form(
        DIALOGUE,
        checks.prose("the speaker", getattr(speaker, "name", speaker), limits.MAX_NAME_BYTES),
        wire.PanelPlace.BOTTOM,
        rows,
        speaker if isinstance(speaker, Looks) else None,
        dismissible,
        on_dismiss and checks.hook("on_dismiss", on_dismiss, "hero"),
        closes_on_pick=True,
    )


def _nothing(_hero: object) -> None:
    """The choice that only closes its dialogue."""
