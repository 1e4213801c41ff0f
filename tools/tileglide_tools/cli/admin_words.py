"""The words that an operator types, after `tileglide admin` or on a server's console."""

import json
import re
from collections.abc import Sequence
from typing import NamedTuple

from tileglide_protocol.limits import MAX_TEXT_BYTES
from tileglide_tools.errors import UsageError
from tileglide_tools.link.conditions import quoted

USAGE = {
    "players": "players",
    "announce": "announce TEXT",
    "kick": "kick NAME [REASON]",
    "ban": "ban NAME [--for 2h] [--address] [REASON]",
    "unban": "unban NAME",
    "bans": "bans",
    "show": "show NAME",
    "export": "export NAME",
    "edit": "edit NAME KEY... = JSON",
    "unset": "unset NAME KEY...",
    "delete": "delete NAME",
    "recover": "recover NAME [--revoke]",
    "backup": "backup FILE",
}
_FLAGS = {"ban": ("--for", "--address"), "recover": ("--revoke",)}
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}
# Spaces between double quotes stay within a word. An apostrophe is only a letter.
_WORD = re.compile(r'(?:"(?:\\.|[^"\\])*"|\S)+')


class Order(NamedTuple):
    """One line of an operator's, checked."""

    verb: str
    name: str = ""
    """A hero's, or for a backup the file's."""
    text: str = ""
    """A reason, an announcement, or the JSON of an edit."""
    path: tuple[str, ...] = ()
    seconds: float | None = None
    flags: frozenset[str] = frozenset()


def split_line(line: str) -> list[str]:
    """The words of a line that no shell has split. Their quotes are kept."""
    return _WORD.findall(line)


def unquoted(word: str) -> str:
    """A name that was typed between double quotes, without them."""
    return word[1:-1] if len(word) > 2 and word[0] == word[-1] == '"' else word


def read_order(words: Sequence[str]) -> Order:
    """Raises UsageError, which gives the command's form."""
    if not words or (verb := words[0].lower()) not in USAGE:
        raise UsageError(f"expected one of: {'; '.join(USAGE.values())}")
    usage = UsageError(f"expected: {USAGE[verb]}")
    if any(re.search("[\0\ud800-\udfff]", word) for word in words):
        raise UsageError("the command is not valid UTF-8 text")
    rest, flags, seconds = _without_flags(verb, list(words[1:]))
    match verb, rest:
        case "players" | "bans", []:
            return Order(verb)
        case "announce", [_, *_]:
            return Order(verb, text=_line(rest))
        case "kick" | "ban", [name, *reason]:
            return Order(verb, unquoted(name), _line(reason), (), seconds, flags)
        case "unset", [name, *keys] if keys:
            return Order(verb, unquoted(name), path=tuple(map(unquoted, keys)))
        case "edit", [name, *more] if "=" in more[1:-1]:
            keys, value = more[: more.index("=", 1)], more[more.index("=", 1) + 1 :]
            return Order(verb, unquoted(name), _json(" ".join(value)), tuple(map(unquoted, keys)))
        case "unban" | "show" | "export" | "delete" | "recover" | "backup", [_, *_]:
            return Order(verb, unquoted(" ".join(rest)), flags=flags)
    raise usage


def _without_flags(verb: str, words: list[str]) -> tuple[list[str], frozenset[str], float | None]:
    rest, flags, seconds = [], set(), None
    while words:
        word = words.pop(0)
        flag, has_value, value = word.partition("=")
        if flag == "--for" and verb == "ban":
            seconds = _duration(value if has_value or not words else words.pop(0))
        elif word in _FLAGS.get(verb, ()):
            flags.add(word)
        elif re.match(r"--\w", word) and verb != "announce":
            raise UsageError(f"no such option as {quoted(word)}; expected: {USAGE[verb]}")
        else:
            rest.append(word)
    return rest, frozenset(flags), seconds


def _duration(text: str) -> float:
    match = re.fullmatch(r"(\d{1,6}(?:\.\d+)?)([smhdw])", text.lower())
    if not match or not float(match[1]):
        raise UsageError(f"bad --for {quoted(text)}: expected a length such as 90s, 30m, 2h or 7d")
    return float(match[1]) * _SECONDS[match[2]]


def _line(words: Sequence[str]) -> str:
    text = unquoted(words[0]) if len(words) == 1 else " ".join(words)
    if len(text.encode()) > MAX_TEXT_BYTES:
        raise UsageError(f"that text is too long: it may have {MAX_TEXT_BYTES} bytes")
    return " ".join(text.split())


def _json(text: str) -> str:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        raise UsageError(
            f"{quoted(text)} is not JSON; a text needs double quotes, in a shell '\"like this\"'"
        ) from None
    return text
