"""Reads protocol/fixtures."""

import json
from pathlib import Path

from tileglide_protocol.wire.hex_text import read_hex

FIXTURES = Path(__file__).parents[2] / "protocol" / "fixtures"


def cases(folder):
    """The names of a folder's cases, such as `valid/hello`."""
    names = sorted(f"{folder}/{path.stem}" for path in (FIXTURES / folder).glob("*.hex"))
    assert names, f"no fixtures in {folder}"
    return names


def hex_text(case):
    return (FIXTURES / f"{case}.hex").read_text(encoding="utf-8")


def messages(case):
    return read_hex(hex_text(case))


def meaning(case):
    return json.loads((FIXTURES / f"{case}.json").read_text(encoding="utf-8"))


def error_field(case):
    return hex_text(case).splitlines()[0].removeprefix("# error: ")


def session(case):
    """All the messages of a sequence, from the welcome on."""
    after = meaning(case)["after"]
    return (session(f"sequences/{after}") if after else []) + messages(case)
