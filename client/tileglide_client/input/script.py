"""Reads the script language of `--exec` and the console. docs/input.md describes it.

A script is read whole before any of it runs, so a mistake leaves nothing half done.
"""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from tileglide_client.input.keys import KEYBOARD_KEYS, PAD_BUTTONS
from tileglide_protocol import limits
from tileglide_protocol.game_info import GameInfo, flags_by_name
from tileglide_protocol.text import plain

MAX_SCRIPT_CHARACTERS = 65_536
# Ticks, frames or polls: a day at 8 Hz and more.
MAX_COUNT = 1_000_000
_MAX_COORDINATE = 32_767
# Enough of a wrong word to recognise it.
_QUOTED_CHARACTERS = 40

_ACTION_NAME = "[a-z_][a-z0-9_]*"
_KEY_NAMES = (*KEYBOARD_KEYS, *PAD_BUTTONS)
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


class Saying(NamedTuple):
    """Says a line in the chat."""

    text: str


class Answer(NamedTuple):
    """Picks a row of the next panel that has the keys. Rows count from 1, and 0 dismisses it."""

    choice: int


class Picking(NamedTuple):
    """Picks the first row, of any panel, that has this text in a cell."""

    text: str


class Typing(NamedTuple):
    """Sends a text from the first field that shows."""

    text: str


class Tracing(NamedTuple):
    """Turns the log of each tick's input on or off."""

    on: bool


class Off(NamedTuple):
    """Clears everything that is scripted."""


Instruction = Hold | KeyHold | TileClick | Saying | Answer | Picking | Typing | Tracing | Off
_WITH_TEXT: dict[str, type[Saying | Picking | Typing]] = {
    "say": Saying,
    "pick": Picking,
    "type": Typing,
}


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
        self._words: Iterator[_Word] = (
            _Word(each[0], command.column + each.start()) for each in matches
        )
        self._command = command
        self._end = _Word("", command.column + len(command.text.rstrip()))

    def next(self) -> _Word:
        return next(self._words, self._end)

    def rest(self) -> _Word:
        first = self.next()
        self._words = iter(())
        return first._replace(
            text=self._command.text[first.column - self._command.column :].strip()
        )

    def optional_number(self, meaning: str, low: int, default: int) -> int:
        word = self.next()
        return word.number(meaning, low) if word.text else default


class _Flags(NamedTuple):
    by_name: Mapping[str, int]
    takes_any_name: bool

    def read(self, word: _Word, other_words: str = "") -> int:
        flags = 0
        for part in word.split("+,"):
            text = part.text.lower()
            if text in self.by_name:
                flags |= self.by_name[text]
            elif re.fullmatch("0x0{0,6}[0-9a-f]{1,2}", text):
                flags |= int(text, 16)
            elif not (self.takes_any_name and re.fullmatch(_ACTION_NAME, text)):
                names = other_words + ", ".join(self.by_name)
                raise part.mistake(f"one of {names}, or a mask from 0x00 to 0xff")
        return flags


def parse_script(script: str, game: GameInfo | None = None) -> list[Instruction]:
    """The instructions of a script, which may name a game's actions. Raises ScriptError."""
    return _parse(script, _Flags(flags_by_name(game), takes_any_name=False))


def check_script(script: str) -> None:
    """Raises ScriptError for the mistakes that show before the game's actions are known."""
    _parse(script, _Flags(flags_by_name(None), takes_any_name=True))


def _parse(script: str, flags: _Flags) -> list[Instruction]:
    if len(script) > MAX_SCRIPT_CHARACTERS:
        raise ScriptError(f"script: it has more than {MAX_SCRIPT_CHARACTERS} characters")
    instructions: list[Instruction] = []
    for command in _Word(script, 1).split(";\n"):
        if command.text.strip():
            words = _Words(command)
            instructions += _command(words, flags)
            if (extra := words.next()).text:
                raise extra.mistake("';' or the end of the script")
    return instructions


def _command(words: _Words, flags: _Flags) -> Iterator[Instruction]:
    verb = words.next()
    match verb.text.lower():
        case "input":
            yield from _input(words, flags)
        case "key":
            name = _key_name(words.next())
            length = words.optional_number("the polls to hold it for", 1, default=1)
            yield KeyHold(name, words.optional_number("the polls to wait", 0, default=0), length)
        case "click":
            x, y = (words.next().number(axis, -_MAX_COORDINATE, _MAX_COORDINATE) for axis in "XY")
            yield TileClick(x, y)
        case "say" | "pick" | "type" as kind:
            line = words.rest()
            if not line.text or plain(line.text, limits.MAX_TEXT_BYTES) != line.text:
                raise line.mistake(f"a line of plain text, up to {limits.MAX_TEXT_BYTES} bytes")
            yield _WITH_TEXT[kind](line.text)
        case "choose":
            meaning = "the choice, or 0 to dismiss"
            yield Answer(words.next().number(meaning, 0, limits.MAX_PANEL_ROWS))
        case _:
            raise verb.mistake("one of input, key, click, say, choose, pick, type")


def _input(words: _Words, flags: _Flags) -> Iterator[Instruction]:
    word = words.next()
    match word.text.lower():
        case "off":
            yield Off()
        case "trace":
            yield Tracing(bool(words.next().number("the switch", 0, 1)))
        case "seq" | "fseq" as kind:
            for entry in words.next().split("/"):
                yield _entry(entry, flags, in_frames=kind == "fseq")
        case _:
            held = flags.read(word, "seq, fseq, trace, off, ")
            yield Hold(held, 0, words.optional_number("the ticks to hold it for", 1, default=1))


def _entry(entry: _Word, flags: _Flags, *, in_frames: bool) -> Hold:
    fields = entry.split(":")
    if len(fields) != 3:
        raise entry.mistake("START:FLAGS:DURATION, such as 0:right+run:8")
    start = fields[0].number("the start", 0)
    return Hold(flags.read(fields[1]), start, fields[2].number("the duration", 1), in_frames)


def _key_name(word: _Word) -> str:
    name = _KEY_ALIASES.get(word.text.lower(), word.text.lower())
    if name not in _KEY_NAMES:
        raise word.mistake("a key's name, such as a, 1, up, space, return, escape, f1 or pad-a")
    return name
