"""`tileglide admin`, and the same words on a running server's console."""

import asyncio
import json
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tileglide_protocol.game_info import ChatLine
from tileglide_protocol.limits import MAX_TEXT_BYTES
from tileglide_protocol.text import plain
from tileglide_server import load_game
from tileglide_server.bans import Ban, duration_text
from tileglide_server.content import DEFAULT_MAP
from tileglide_server.host.keeper import Keeper, NoKeeper
from tileglide_server.server import ServerCore
from tileglide_tools.cli.admin_words import USAGE, Order, read_order, split_line, unquoted
from tileglide_tools.cli.store_options import NO_STORE, StoreOption, default_store
from tileglide_tools.errors import UsageError

if TYPE_CHECKING:
    from tileglide_server.store.database import Database
    from tileglide_server.store.operator import HeroReport, Operator

_LONGEST_LINE_BYTES = 2000
_DONE = {"announce": "announced", "kick": "kicked {}", "ban": "banned {}", "unban": "unbanned {}"}


def admin_command(
    words: Annotated[
        list[str],
        typer.Argument(
            metavar="[GAME] COMMAND...",
            help="The game, if it uses its default store, and then one of: "
            + "; ".join(USAGE.values()).replace("[", "\\["),
        ),
    ],
    store: StoreOption = None,
) -> None:
    """Moderate players, and look after saved heroes. It is safe while servers run."""
    from tileglide_server.store import StoreError
    from tileglide_server.store.locations import open_database

    has_game = len(words) > 1 and words[0].lower() not in USAGE
    order = read_order(words[has_game:])
    if store is not None and store.strip().lower() in (NO_STORE, ""):
        raise UsageError("a server with no store takes these commands only on its console")
    try:
        location = store or default_store(load_game(words[0] if has_game else DEFAULT_MAP))
        with closing(open_database(location, is_server=False)) as database:
            print(_carry_out(order, database))
    except StoreError as error:
        raise UsageError(str(error)) from None


def is_admin_line(line: str) -> bool:
    """Whether a line concerns the whole world, so that one process should obey it."""
    return any(word.lower() in USAGE for word in line.split()[:1])


def console_words(server: ServerCore) -> list[str]:
    """The commands that `obey` knows, the game's own included."""
    own = (f"{name} ({doc})" if doc else name for name, doc in server.runtime.commands.items())
    return [*USAGE.values(), *own]


async def obey(line: str, server: ServerCore, keeper: Keeper | None) -> str | None:
    """Carries out a line from the console, and returns the answer. None if it is not for this."""
    words = split_line(line)
    if words and words[0] in server.runtime.commands and not is_admin_line(line):
        answer = server.runtime.run_command(words[0], [unquoted(word) for word in words[1:]])
        return _safe(answer.splitlines())
    if not is_admin_line(line):
        return None
    try:
        order, has_store = read_order(words), not isinstance(keeper, NoKeeper | None)
        if here := _carry_out_here(order, server, has_store=has_store):
            return here
        if not has_store:
            return f"this server has no store, which {order.verb} needs"
        return await asyncio.to_thread(_carry_out_beside, order, keeper)
    except UsageError as error:
        return _safe([str(error)])


def _carry_out_here(order: Order, server: ServerCore, *, has_store: bool) -> str | None:
    """Does what this process can do alone, which also works while the store is away."""
    players = [each.player for each in server.sessions_named(order.name) if each.player]
    match order.verb:
        case "players" if not has_store:
            names = (server.session_of(each).name for each in server.engine.players)
            return _safe(sorted(names)) or "nobody is playing"
        case "bans":
            return _ban_list(server.bans.all(server.now_us))
        case "announce":
            server.runtime.chat.say(ChatLine("", plain(order.text, MAX_TEXT_BYTES)))
        case "unban":
            if not server.store.unban(order.name):
                return f"{order.name!r} is not banned"
        case "kick" if players:
            for player in players:
                server.store.kick(player, order.text)
        case "ban" if players:
            for player in players:
                server.store.ban(player, order.text, order.seconds, "--address" in order.flags)
        case "kick" | "ban" if not has_store:
            return f"nobody called {order.name!r} is playing"
        case _:
            return None
    return _DONE[order.verb].format(repr(order.name))


def _carry_out_beside(order: Order, keeper: Keeper | None) -> str:
    from tileglide_server.store import StoreError, StoreKeeper

    assert isinstance(keeper, StoreKeeper), "no other keeper has a store"
    try:
        with closing(keeper.store.database.for_operator()) as database:
            return _carry_out(order, database)
    except StoreError as error:
        raise UsageError(str(error)) from None


def _carry_out(order: Order, database: "Database") -> str:
    from tileglide_server.store.operator import Operator

    operator, name = Operator(database), order.name
    if order.verb == "backup":
        operator.back_up(Path(name).expanduser())
        return f"backed up to {name}"
    operator.check_version()
    if order.verb in _DONE:
        _moderate(order, operator)
        return _DONE[order.verb].format(repr(name))
    return _look_after(order, operator)


def _moderate(order: Order, operator: "Operator") -> None:
    match order.verb:
        case "announce":
            operator.announce(plain(order.text, MAX_TEXT_BYTES))
        case "kick":
            operator.kick(order.name, order.text)
        case "ban":
            with_address = "--address" in order.flags
            operator.ban(order.name, order.text, order.seconds, with_address=with_address)
        case _:
            operator.unban(order.name)


def _look_after(order: Order, operator: "Operator") -> str:
    name = order.name
    match order.verb:
        case "players":
            return _safe(map(_summary, operator.players())) or "nobody is playing"
        case "bans":
            return _ban_list(operator.bans())
        case "show":
            hero = operator.hero(name)
            data = (f"- {key} = {_readable(text)}" for key, text in hero.data.items())
            return _safe([_summary(hero), *data])
        case "export":
            return _exported(operator.hero(name))
        case "delete":
            operator.delete(name)
            return f"deleted {name!r}"
        case "recover":
            return operator.recovery_code(name, revoke="--revoke" in order.flags)
        case _:
            operator.edit(name, order.path, order.text if order.verb == "edit" else None)
            return f"changed {name!r}"


def _summary(hero: "HeroReport") -> str:
    who = f"identity {hero.identity}" if hero.identity else "a guest"
    map_name, *tile = hero.place
    where = f"in {map_name} at {tuple(tile)}" if map_name else "at the start"
    return f"{hero.name}: {who}, {where}, {f'on {hero.server}' if hero.server else 'offline'}"


def _readable(text: str) -> str:
    with suppress(ValueError, RecursionError):
        return json.dumps(json.loads(text), ensure_ascii=False)
    return text


def _exported(hero: "HeroReport") -> str:
    from tileglide_server.store.rows import values_of

    about = {"name": hero.name, "identity": hero.identity, "place": hero.place._asdict()}
    return json.dumps({**about, "saved": values_of(hero.data)}, indent=2)


def _ban_list(bans: Sequence[Ban]) -> str:
    def line(ban: Ban) -> str:
        length = "for good" if ban.left_s is None else f"for {duration_text(ban.left_s)} more"
        return f"{ban.name}: {length}; {ban.reason or 'no reason was given'}"

    return _safe(map(line, bans)) or "nobody is banned"


def _safe(lines: Iterable[str]) -> str:
    """Players chose some of this text, so it may hold nothing that steers a terminal."""
    return "\n".join(plain(line, _LONGEST_LINE_BYTES) for line in lines)
