"""Fuzz the reader of recordings, and the client behind it. It needs atheris, and is not in CI.

    python tools/fuzz/recordings.py -max_total_time=120 -timeout=10

Any file must give one line of error, or play to its end. Checksums would stop nearly every mutation
at the door, so the fuzzer's bytes are edits to the entries of a real recording, sealed again.
"""

import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["tileglide_tools.recording", "tileglide_client"]):
    from tileglide_client.game import Game
    from tileglide_tools.recording import Recording, RecordingError, Replay, entries

SAMPLE = Path(__file__).parents[2] / "tests/tools/recording/version-1.tgr"
START_BYTES = len(entries.SIGNATURE) + entries.VERSION_FIELD.size


def contents_of(data: bytes) -> list[bytes]:
    contents, at = [], START_BYTES
    while at < len(data):
        size, _, _ = entries.ENTRY_START.unpack_from(data, at)
        at += entries.ENTRY_START.size + size
        contents.append(data[at - size : at])
    return contents


def edited(sample: bytes, edits: bytes) -> bytes:
    contents = [bytearray(content) for content in contents_of(sample)]
    for kind, which, where, value in zip(*[iter(edits)] * 4, strict=False):
        content = contents[which % len(contents)]
        if kind < 160 and content:
            content[where % len(content)] = value
        elif kind < 220:
            contents.insert(where % len(contents), content.copy())
        elif len(contents) > 1:
            contents.remove(content)
    return sample[:START_BYTES] + b"".join(entries.seal(bytes(each)) for each in contents)


def check(path: Path, data: bytes) -> None:
    path.write_bytes(data)
    try:
        recording = Recording(path)
        for _ in Replay(recording, Game(recording.settings.options)).frames():
            pass
    except RecordingError as error:
        assert str(error).isprintable()


def main() -> None:
    sample = SAMPLE.read_bytes()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "fuzzed.tgr")

        def check_raw_and_edited(data: bytes) -> None:
            check(path, sample[:START_BYTES] + data)
            check(path, edited(sample, data))

        atheris.Setup(sys.argv, check_raw_and_edited)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
