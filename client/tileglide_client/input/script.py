"""Reads the script language of `--exec` and the console. docs/input.md describes it.

A script is read whole before any of it runs, so a mistake leaves nothing half done.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tileglide_client.input.menu import KEY_NAMES
from tileglide_protocol.commands import InputFlag

MAX_SCRIPT_CHARACTERS = 65_536
# Ticks, frames or polls: a day at 8 Hz and more.
MAX_COUNT = 1_000_000
_MAX_COORDINATE = 32_767
# Enough of a wrong word to recognise it.
_QUOTED_CHARACTERS = 40

_FLAGS = {str(flag.name).lower(): int(flag) for flag in InputFlag}
_FLAG_CHOICES = f"{', '.join(_FLAGS)}, or a mask from 0x00 to 0xff"
_KEY_ALIASES = {"esc": "escape", "enter": "return", "shift": "left-shift"}


class ScriptError(ValueError):
    """A mistake in a script. The message names the word, its place and what would be valid."""


class Hold(NamedTuple):
    """Holds flags. Times count from when the script is given."""

    flags: int
    start: int
    length: int
    in_frames: bool = False  # otherwise in ticks


class KeyHold(NamedTuple):
    """Holds a raw key. Times count in polls, of which there is one a frame."""

    name: str
    start: int
    length: int


class TileClick(NamedTuple):
    """Clicks a tile of the map."""

    x: int
    y: int


class Tracing(NamedTuple):
    """Turns the log of each tick's input on or off."""

    on: bool


class Off(NamedTuple):
    """Clears everything that is scripted."""


Instruction = Hold | KeyHold | TileClick | Tracing | Off


class _Word(NamedTuple):
    text: str
    column: int

    def split(self, separators: str) -> list["_Word"]:
        words, column = [], self.column
        for text in re.split(f"[{separators}]", self.text):
            words.append(_Word(text, column))
            column += len(text) + 1
        return words

    def mistake(self, expected: str) -> ScriptError:
        found = repr(self.text[:_QUOTED_CHARACTERS]) if self.text else "nothing"
        return ScriptError(f"script, column {self.column}: found {found}, expected {expected}")

    def number(self, meaning: str, low: int, high: int = MAX_COUNT) -> int:
        if not (re.fullmatch(r"-?[0-9]{1,9}", self.text) and low <= int(self.text) <= high):
            raise self.mistake(f"{meaning}, a whole number from {low} to {high}")
        return int(self.text)


class _Words:
    """The words of one command. Past its end they are empty."""

    def __init__(self, command: _Word) -> None:
        matches = re.finditer(r"\S+", command.text)
        self._words = iter(_Word(each[0], command.column + each.start()) for each in matches)
        self._end = _Word("", command.column + len(command.text.rstrip()))

    def next(self) -> _Word:
        return next(self._words, self._end)

    def optional_number(self, meaning: str, low: int, default: int) -> int:
        word = self.next()
        return word.number(meaning, low) if word.text else default


def parse_script(script: str) -> list[Instruction]:
    """The instructions of a script. Raises ScriptError."""
    if len(script) > MAX_SCRIPT_CHARACTERS:
        raise ScriptError(f"script: it has more than {MAX_SCRIPT_CHARACTERS} characters")
    instructions: list[Instruction] = []
    for command in _Word(script, 1).split(";\n"):
        if command.text.strip():
            words = _Words(command)
            instructions += _command(words)
            if (extra := words.next()).text:
                raise extra.mistake("';' or the end of the script")
    return instructions


def _command(words: _Words) -> Iterator[Instruction]:
    verb = words.next()
    match verb.text.lower():
        case "input":
            yield from _input(words)
        case "key":
            name = _key_name(words.next())
            length = words.optional_number("the polls to hold it for", 1, default=1)
            yield KeyHold(name, words.optional_number("the polls to wait", 0, default=0), length)
        case "click":
            x, y = (words.next().number(axis, -_MAX_COORDINATE, _MAX_COORDINATE) for axis in "XY")
            yield TileClick(x, y)
        case _:
            raise verb.mistake("one of input, key, click")


def _input(words: _Words) -> Iterator[Instruction]:
    word = words.next()
    match word.text.lower():
        case "off":
            yield Off()
        case "trace":
            yield Tracing(bool(words.next().number("the switch", 0, 1)))
        case "seq" | "fseq" as kind:
            for entry in words.next().split("/"):
                yield _entry(entry, in_frames=kind == "fseq")
        case _:
            flags = _flags(word, f"one of seq, fseq, trace, off, {_FLAG_CHOICES}")
            yield Hold(flags, 0, words.optional_number("the ticks to hold it for", 1, default=1))


def _entry(entry: _Word, *, in_frames: bool) -> Hold:
    fields = entry.split(":")
    if len(fields) != 3:
        raise entry.mistake("START:FLAGS:DURATION, such as 0:right+run:8")
    start = fields[0].number("the start", 0)
    flags = _flags(fields[1], f"one of {_FLAG_CHOICES}")
    return Hold(flags, start, fields[2].number("the duration", 1), in_frames)


def _flags(word: _Word, expected: str) -> int:
    flags = 0
    for part in word.split("+,"):
        text = part.text.lower()
        if text in _FLAGS:
            flags |= _FLAGS[text]
        elif re.fullmatch("0x0{0,6}[0-9a-f]{1,2}", text):
            flags |= int(text, 16)
        else:
            raise part.mistake(expected)
    return flags


def _key_name(word: _Word) -> str:
    name = _KEY_ALIASES.get(word.text.lower(), word.text.lower())
    if name not in KEY_NAMES:
        raise word.mistake(f"one of {', '.join(KEY_NAMES)}")
    return name
