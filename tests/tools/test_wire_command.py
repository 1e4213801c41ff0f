import json

import pytest
from typer.testing import CliRunner

from tests.support.wire_fixtures import FIXTURES, error_field, hex_text, meaning, messages
from tileglide_protocol import ProtocolError
from tileglide_protocol.wire.hex_text import read_hex
from tileglide_tools.cli import wire_command
from tileglide_tools.errors import UsageError


def wire(*words, given=None):
    result = CliRunner().invoke(wire_command.wire_app, words, input=given, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def test_decode_prints_a_fixtures_meaning():
    printed = wire("decode", str(FIXTURES / "valid" / "map_records.hex")).stdout

    assert json.loads(printed) == meaning("valid/map_records")


@pytest.mark.parametrize("case", ["valid/report_keys", "valid/map_manifest"])
def test_raw_bytes_from_either_end_go_to_json_and_back(case):
    [data] = messages(case)

    printed = wire("decode", "-", given=data).stdout

    assert json.loads(printed) == meaning(case)
    assert wire("encode", "--raw", "-", given=printed).stdout_bytes == data


@pytest.mark.parametrize("options", [[], ["--indent"]])
def test_what_decode_prints_of_a_conversation_encodes_to_the_same_bytes(options):
    cases = "valid/login", "sequences/opening", "valid/map_in_three_parts"
    text = "\n".join(map(hex_text, cases))

    printed = wire("decode", "-", *options, given=text.encode()).stdout

    assert printed.isascii()
    assert options or len(printed.splitlines()) == 4
    assert read_hex(wire("encode", "-", given=printed).stdout) == read_hex(text)


def test_encode_takes_an_array():
    given = json.dumps([{"type": "login", "name": "a"}, {"type": "login", "name": "b"}])

    assert wire("encode", "-", given=given).stdout == "\n".join(
        f"01 00 02 01 {name} 00 00 00 00 00 00\n" for name in (61, 62)
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_text_saved_on_windows_is_read(encoding):
    printed = wire("decode", "-", given="03\r\n01 61\r\n".encode(encoding)).stdout

    assert wire("encode", "-", given=printed.encode(encoding)).stdout == "03 01 61\n"


def test_a_malformed_message_names_its_field_and_its_place():
    text = "\n".join(map(hex_text, ["valid/login", "malformed/step_too_quick", "valid/login"]))

    with pytest.raises(ProtocolError, match=r"duration 63 .* \(message 2 of 3\)") as caught:
        wire("decode", "-", given=text)

    assert caught.value.field == error_field("malformed/step_too_quick")


@pytest.mark.parametrize(
    ("words", "given", "cause"),
    [
        ("decode no-such-file", None, "cannot read 'no-such-file'"),
        ("encode .", None, "cannot read '.'"),
        ("decode -", "", "the input is empty"),
        ("decode -", "# nothing\n", "holds no message"),
        ("decode -", "01\n{}", "line 2: it is not pairs of hex digits"),
        ("decode -", b"01 \xff", "line 1: it is not pairs of hex digits"),
        ("encode -", " []", "holds no message"),
        ("encode -", '{"type": ', "not JSON: .* line 1 column 10"),
        ("encode -", "[" * 100_000, "too deep"),
        ("encode -", "9" * 5000, "too long a number"),
        ("encode -", '{"a\\n": 1, "a\\n": 2}', r"the field 'a\\n' twice"),
        ("encode -", '{"type": "login", "name": "a"} 5', r"not a JSON object \(message 2 of 2\)"),
        ("encode --raw -", json.dumps(meaning("valid/map_in_three_parts")), "3 messages apart"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_bad_input_gets_one_line_that_names_the_cause(words, given, cause):
    with pytest.raises((UsageError, ProtocolError), match=cause) as caught:
        wire(*words.split(), given=given)

    assert str(caught.value).isprintable()


def test_the_input_has_a_size_limit(monkeypatch):
    monkeypatch.setattr(wire_command, "MAX_FILE_BYTES", 2**20)

    with pytest.raises(UsageError, match="over the limit of 1 MiB"):
        wire("decode", "-", given=bytes(2**20 + 1))
