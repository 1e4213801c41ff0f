"""The options of every command that runs a client."""

import math
import re
from fractions import Fraction
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer

from tileglide_client.address import Address, read_address
from tileglide_client.game import GameOptions
from tileglide_client.input.controls import InputMode
from tileglide_client.input.script import check_script
from tileglide_client.motion.jitter import DEFAULT_MAX_ALLOWANCE_US, LARGEST_MAX_ALLOWANCE_US
from tileglide_client.profile import Profile, ProfileError, default_path
from tileglide_protocol.limits import MAX_CREDENTIAL_BYTES, MAX_NAME_BYTES
from tileglide_protocol.text import plain
from tileglide_tools.cli.groups import option_group
from tileglide_tools.cli.terminal import warn
from tileglide_tools.errors import UsageError
from tileglide_tools.link import NAMED_NETS
from tileglide_tools.outputs import OutputOptions
from tileglide_tools.outputs.files import DEFAULT_SIZE
from tileglide_tools.recording.entries import MAX_TIME_US

MAX_FPS = 10_000
MAX_SECONDS = MAX_TIME_US // 1_000_000  # as long as can be recorded
# Virtual time has no speed of its own for "unlimited" to mean.
_UNLIMITED_VIRTUAL_FPS = 1000
_SMALLEST_PX, _LARGEST_PX = 160, 7680


def _finite(value: float | None) -> float | None:
    if value is not None and math.isnan(value):
        raise typer.BadParameter("that is not a number")
    return value


def _storable(seed: int | None) -> int | None:
    if seed is not None and seed.bit_length() > 63:
        raise typer.BadParameter("a seed has at most 63 bits")
    return seed


def number_option(metavar: str, low: float, high: float, help: str, **more: Any) -> Any:
    """An option for a number within bounds. Unlike typer's own range, it refuses NaN."""
    return typer.Option(metavar=metavar, min=low, max=high, help=help, callback=_finite, **more)


def _file(help: str) -> Any:
    return typer.Option(metavar="FILE", help=help, rich_help_panel="Output")


FpsOption = Annotated[
    int | None, number_option("N", 0, MAX_FPS, "Frames a second; 0 is unlimited.")
]
SecondsOption = Annotated[float | None, number_option("S", 0, MAX_SECONDS, "Stop after this long.")]
HeadlessOption = Annotated[bool, typer.Option("--headless", help="Open no window.")]
NetOption = Annotated[
    str | None,
    typer.Option(
        metavar="NET",
        help=f"A .delays file, a ping log, settings like latency=40, or {', '.join(NAMED_NETS)}.",
    ),
]
UrlArgument = Annotated[str, typer.Argument(metavar="[URL]", help="The server, or a link to it.")]
CaFileOption = Annotated[
    str | None, typer.Option(metavar="FILE", help="A certificate to trust for wss://.")
]
SeedOption = Annotated[
    int | None,
    typer.Option(metavar="N", callback=_storable, help="For the world's chance, and the link's."),
]
MaxAllowanceOption = Annotated[
    float | None,
    number_option(
        "MS",
        0,
        LARGEST_MAX_ALLOWANCE_US // 1000,
        f"The most delay to add against jitter; {DEFAULT_MAX_ALLOWANCE_US // 1000} by default.",
        rich_help_panel="Player",
    ),
]


class PlayerOptions(NamedTuple):
    """Who plays, and how."""

    chosen: dict[str, Any]  # the `GameOptions` that were given
    script: str | None
    profile_path: Path | None = None
    credential: str = ""
    recovery_code: str = ""
    room: str = ""

    @property
    def game(self) -> GameOptions:
        """With the defaults for the rest."""
        return GameOptions(**self.chosen)

    def open_profile(self, *, headless: bool) -> Profile | None:
        """The one that was named, or else the user's own unless the run is scripted or headless.

        Raises UsageError for a named one. A fault in the user's own is only a warning.
        """
        if self.profile_path is None and (headless or self.script is not None):
            return None
        try:
            return Profile(self.profile_path or default_path())
        except ProfileError as error:
            if self.profile_path is not None:
                raise UsageError(str(error)) from None
            warn([f"{error}; playing as a guest, and saving no settings"])
            return None


def _player_options(
    name: Annotated[
        str | None, typer.Option(metavar="N", help="The hero's name.", rich_help_panel="Player")
    ] = None,
    script: Annotated[
        str | None,
        typer.Option(
            "--exec",
            metavar="SCRIPT",
            help="Scripted input, such as 'input right+run 8; click 20 24'.",
            rich_help_panel="Player",
        ),
    ] = None,
    input_mode: Annotated[
        InputMode | None,
        typer.Option(
            help="Give each event to its own tick (the default), or to its frame's first.",
            rich_help_panel="Player",
        ),
    ] = None,
    predict: Annotated[
        bool | None,
        typer.Option(
            "--predict/--no-predict",
            help="Move the hero at once. Without either, the game and your settings decide.",
            rich_help_panel="Player",
        ),
    ] = None,
    max_allowance: MaxAllowanceOption = None,
    profile: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Keep settings and the keys to your heroes here, not in your user folder.",
            rich_help_panel="Player",
        ),
    ] = None,
    credential: Annotated[
        str | None,
        typer.Option(
            metavar="TEXT",
            help="For a game that checks logins itself.",
            rich_help_panel="Player",
        ),
    ] = None,
    recover: Annotated[
        str,
        typer.Option(
            metavar="CODE", help="Continue a hero from another device.", rich_help_panel="Player"
        ),
    ] = "",
    room: Annotated[
        str, typer.Option(metavar="CODE", help="Join a friend's room.", rich_help_panel="Player")
    ] = "",
) -> PlayerOptions:
    if name is not None and plain(name, MAX_NAME_BYTES) != name:
        raise UsageError(f"--name takes up to {MAX_NAME_BYTES} bytes, with no control characters")
    if credential is not None and plain(credential, MAX_CREDENTIAL_BYTES) != credential:
        raise UsageError(f"--credential takes up to {MAX_CREDENTIAL_BYTES} bytes of plain text")
    check_script(script or "")
    given = {
        "name": name,
        "input_mode": input_mode,
        "predict": predict,
        "max_allowance_us": None if max_allowance is None else round(max_allowance * 1000),
    }
    chosen = {key: value for key, value in given.items() if value is not None}
    return PlayerOptions(chosen, script, profile, credential or "", recover, room)


def _output_options(
    trace: Annotated[Path | None, _file("One JSON line a frame.")] = None,
    record: Annotated[Path | None, _file("A recording, for 'replay'.")] = None,
    screenshot: Annotated[Path | None, _file("The last frame.")] = None,
    video: Annotated[Path | None, _file("An .mp4 or a .gif.")] = None,
    side_by_side: Annotated[
        bool,
        typer.Option(
            "--side-by-side",
            help="Put interpolation off and on side by side in the video.",
            rich_help_panel="Output",
        ),
    ] = False,
    video_from: Annotated[
        float, number_option("S", 0, MAX_SECONDS, "Start the video here.", rich_help_panel="Output")
    ] = 0,
    plot: Annotated[Path | None, _file("Arrivals, delay and drawn speed over time.")] = None,
    dump_state: Annotated[Path | None, _file("The server's state at the end, as JSON.")] = None,
    size: Annotated[
        str,
        typer.Option(metavar="WxH", help="Of the window and pictures.", rich_help_panel="Output"),
    ] = "x".join(map(str, DEFAULT_SIZE)),
    zoom: Annotated[
        int | None,
        number_option("N", 1, 8, "Screen pixels to a pixel of art.", rich_help_panel="Output"),
    ] = None,
) -> OutputOptions:
    files = trace, record, screenshot, video, plot, dump_state
    return OutputOptions(*files, _read_size(size), zoom, side_by_side, round(video_from * 1e6))


def _read_size(text: str) -> tuple[int, int]:
    match = re.fullmatch("([0-9]{1,5})[x×]([0-9]{1,5})", text.lower())
    if not (match and all(_SMALLEST_PX <= int(side) <= _LARGEST_PX for side in match.groups())):
        raise UsageError(
            f"--size takes WxH, each from {_SMALLEST_PX} to {_LARGEST_PX}, not {text!r}"
        )
    return int(match[1]), int(match[2])


def server_address(url: str, ca_file: str | None) -> Address:
    """Raises UsageError."""
    try:
        return read_address(url, ca_file)
    except ValueError as error:
        raise UsageError(str(error)) from None


def virtual_frame_us(fps: int) -> Fraction:
    """The length of a frame in virtual time."""
    return Fraction(1_000_000, fps or _UNLIMITED_VIRTUAL_FPS)


with_player_options = option_group("player", _player_options)
with_lab_player_options = option_group(
    "player", _player_options, "profile", "credential", "recover", "room"
)
with_lab_outputs = option_group("outputs", _output_options)
with_replay_outputs = option_group("outputs", _output_options, "record", "dump_state")
with_live_outputs = option_group(
    "outputs", _output_options, "video", "side_by_side", "video_from", "dump_state"
)
