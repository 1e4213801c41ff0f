"""The command line. Whatever goes wrong for a reason that a user can mend is one line."""

import errno
import io
import os
import signal
import sys
from importlib.metadata import version
from typing import Annotated, Any, NoReturn

import typer

from tileglide_client.connection import RefusedError
from tileglide_client.input import ScriptError
from tileglide_client.profile import ProfileError
from tileglide_protocol.errors import ProtocolError
from tileglide_server import GameError, HostError, MapError
from tileglide_tools.cli.admin_command import admin_command
from tileglide_tools.cli.bots_command import bots_command
from tileglide_tools.cli.join_command import join_command
from tileglide_tools.cli.lab_command import lab_command
from tileglide_tools.cli.map_command import map_command
from tileglide_tools.cli.new_command import new_command
from tileglide_tools.cli.play_command import play_command
from tileglide_tools.cli.proxy_command import proxy_command
from tileglide_tools.cli.replay_command import replay_command
from tileglide_tools.cli.serve_command import serve_command
from tileglide_tools.cli.terminal import fill_closed_streams, say
from tileglide_tools.cli.wire_command import wire_app
from tileglide_tools.errors import UsageError

__all__ = ["main"]

_FAILED, _BAD_INPUT, _INTERRUPTED = 1, 2, 128 + signal.SIGINT
_MENDABLE = UsageError, GameError, HostError, MapError, ProfileError, ProtocolError, ScriptError
# Click's `UsageError`, which typer has under no name that all of its versions share.
_BadCommandLine: Any = typer.BadParameter.__base__

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
app.command("play")(play_command)
app.command("new")(new_command)
app.command("serve")(serve_command)
app.command("admin", context_settings={"ignore_unknown_options": True})(admin_command)
app.command("join")(join_command)
app.command("proxy")(proxy_command)
app.command("lab")(lab_command)
app.command("replay")(replay_command)
app.command("bots")(bots_command)
app.command("map")(map_command)
app.add_typer(wire_app, name="wire")


@app.callback(invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
def _overview(
    context: typer.Context,
    show_version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Makes an 8 Hz tile server look fluid. Start with: tileglide play"""
    if show_version:
        print(f"tileglide {version('tileglide')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        print(context.get_help())


def main(arguments: list[str] | None = None) -> NoReturn:
    """Runs a command, and exits: with 2 for bad input, and 1 for a failed connection."""
    fill_closed_streams()
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A pipe on Windows may have an encoding that lacks the letters of a name or a path.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        sys.exit(app(arguments, prog_name="tileglide", standalone_mode=False))
    except (KeyboardInterrupt, typer.Abort):
        sys.exit(_INTERRUPTED)
    except BrokenPipeError:
        # Whoever read the output has gone, as after `| head`. Python would flush to it again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(_FAILED)
    except (ConnectionError, RefusedError) as error:
        _fail(str(error), _FAILED)
    except _MENDABLE as error:
        _fail(str(error), _BAD_INPUT)
    except OSError as error:
        where = error.filename or ("cannot write the output" if error.errno == errno.ENOSPC else "")
        _fail(f"{where}: {error.strerror}" if where else str(error), _BAD_INPUT)
    except _BadCommandLine as error:
        _fail(error.format_message(), _BAD_INPUT)


def _fail(message: str, status: int) -> NoReturn:
    say(message)
    sys.exit(status)
