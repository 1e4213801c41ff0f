"""Fuzz the script language. It needs `pip install atheris`, and is not in CI.

    python tools/fuzz/scripts.py -max_total_time=120 -timeout=2

Any text must give either one printable line of error, or a script that plays, and that leaves
nothing held after `input off`.
"""

import sys

import atheris

with atheris.instrument_imports(include=["tileglide_client.input"]):
    from tileglide_client.input import ScriptError
    from tileglide_client.input.clock import InputClock
    from tileglide_client.input.controls import Controls, InputMode
    from tileglide_client.input.script import parse_script

TICK_US = 125_000
FRAME_US = 300_000

# Coverage cannot see inside a regular expression, so some bytes stand for whole phrases.
PHRASES = [
    b";input ",
    b";input seq ",
    b";input fseq ",
    b";input trace ",
    b";input off",
    b";key ",
    b";click 1 ",
    b";say ",
    b";choose ",
    b"right",
    b"+run",
    b"0x",
    b"escape",
    b"return",
    b"1:up:2",
    b"/0:cast:",
]


def check(text: str, mode: InputMode) -> None:
    try:
        instructions = parse_script(text)
    except ScriptError as error:
        assert str(error).isprintable()
        return
    controls = Controls(mode)
    controls.clock = InputClock(TICK_US, 0)
    for half, script in enumerate([instructions, parse_script("input off")]):
        controls.scripts.start(script)
        for frame in range(3):
            controls.poll((3 * half + frame) * FRAME_US, lambda x, y: (x, y))
    assert controls.preview().is_idle and not controls.scripts.is_playing


def check_raw_and_expanded(content: bytes) -> None:
    parts = (PHRASES[b - 128] if 0 <= b - 128 < len(PHRASES) else b"%c" % b for b in content)
    mode = InputMode.FRAME if len(content) % 2 else InputMode.AGILE
    for each in (content, b"".join(parts)):
        check(each.decode(errors="surrogateescape"), mode)


if __name__ == "__main__":
    atheris.Setup(sys.argv, check_raw_and_expanded)
    atheris.Fuzz()
