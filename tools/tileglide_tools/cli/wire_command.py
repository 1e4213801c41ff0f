"""`tileglide wire`: protocol messages to JSON and back."""

import codecs
import json
import re
import string
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from tileglide_protocol.errors import ProtocolError
from tileglide_protocol.file_text import decode_text
from tileglide_protocol.wire.hex_text import read_hex, write_hex
from tileglide_protocol.wire.transcript import assemble, describe
from tileglide_tools.errors import UsageError

# Room for the largest MAP, as hex text or as JSON.
MAX_FILE_BYTES = 64 * 2**20

# No message starts with any of these, so the first bytes tell text from a raw message.
_TEXT_STARTS = (
    *(letter.encode() for letter in string.printable),
    codecs.BOM_UTF8,
    codecs.BOM_UTF16_LE,  # PowerShell's `>` writes it
    codecs.BOM_UTF16_BE,
)
_NOT_SPACE = re.compile(r"\S")

wire_app = typer.Typer(help="Convert protocol messages to JSON and back.")


@wire_app.command()
def decode(
    file: Annotated[
        Path,
        typer.Argument(
            metavar="FILE",
            help="One raw message, or hex text with a blank line after each. - is standard input.",
        ),
    ],
    indent: Annotated[bool, typer.Option("--indent", help="Print one field a line.")] = False,
) -> None:
    """Print messages from either end as JSON, one a line. A MAP's continuations are joined."""
    content = _read(file)
    messages = read_hex(decode_text(content)) if content.startswith(_TEXT_STARTS) else [content]
    if not messages:
        raise UsageError("the input holds no message")
    unread = iter(messages)
    try:
        forms = list(describe(unread))
    except ProtocolError as fault:
        raise _located(fault, len(messages) - len(list(unread)), len(messages)) from None
    typer.echo("\n".join(json.dumps(form, indent=2 if indent else None) for form in forms))


@wire_app.command()
def encode(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="JSON, as decode prints it. - is standard input.")
    ],
    raw: Annotated[bool, typer.Option("--raw", help="Write one message's bytes, not hex.")] = False,
) -> None:
    """Print the messages that some JSON stands for, as hex text."""
    forms = _json_values(decode_text(_read(file)))
    if not forms:
        raise UsageError("the input holds no message")
    messages = []
    for number, form in enumerate(forms, 1):
        try:
            messages += assemble(form)
        except ProtocolError as fault:
            raise _located(fault, number, len(forms)) from None
    if raw and len(messages) > 1:
        raise UsageError(f"--raw cannot keep {len(messages)} messages apart; leave it out")
    typer.echo(messages[0] if raw else write_hex(messages), nl=False)


def _read(file: Path) -> bytes:
    try:
        if str(file) == "-":
            content = sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
        else:
            with file.open("rb") as stream:
                content = stream.read(MAX_FILE_BYTES + 1)
    except OSError as fault:
        raise UsageError(f"cannot read {str(file)!r}: {fault.strerror}") from None
    if not content:
        raise UsageError("the input is empty")
    if len(content) > MAX_FILE_BYTES:
        raise UsageError(f"the input is over the limit of {MAX_FILE_BYTES // 2**20} MiB")
    return content


def _json_values(text: str) -> list[Any]:
    """Values that follow each other, or the items of an array."""
    try:
        values = list(_parse_each(text))
    except json.JSONDecodeError as fault:
        raise UsageError(f"the input is not JSON: {fault}") from None
    except (ValueError, RecursionError):
        raise UsageError("the JSON has too long a number or too deep a nesting") from None
    return values[0] if len(values) == 1 and isinstance(values[0], list) else values


def _parse_each(text: str) -> Iterator[Any]:
    decoder, at = json.JSONDecoder(object_pairs_hook=_without_repeats), 0
    while start := _NOT_SPACE.search(text, at):
        value, at = decoder.raw_decode(text, start.start())
        yield value


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name, value in pairs:
        if name in fields:
            raise UsageError(f"the JSON gives the field {name!a:.40} twice")
        fields[name] = value
    return fields


def _located(fault: ProtocolError, number: int, count: int) -> ProtocolError:
    if count == 1:
        return fault
    return ProtocolError(fault.field, f"{fault.reason} (message {number} of {count})")


@wire_app.callback(invoke_without_command=True)
def _needs_a_verb(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        raise UsageError("wire needs one of: decode FILE, encode FILE")
