"""Reads a game: its rules from a folder, and the maps that they name."""

import dataclasses
import inspect
import os
import sys
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from tileglide_server.content import bundled_maps
from tileglide_server.maps import MapOptions, load_world
from tileglide_server.rules.base import Rules, declarations_of, hero_figures, module_of
from tileglide_server.rules.mistakes import GameError, blame
from tileglide_server.world.plan import WorldPlan

RULES_FILE = "rules.py"
_MODULE = "tileglide_game"
# The folder that the last game was imported from. Its modules are forgotten before the next.
_imported_from: list[Path] = []


class GamePlan(NamedTuple):
    """A game's rules and maps, read but not yet running. Give it to `Server`."""

    name: str
    rules: type[Rules]
    plan: WorldPlan
    source: Path
    """The folder or the map that it came from."""
    files: tuple[Path, ...] = ()
    """Its Python files and its maps' files."""
    options: MapOptions = MapOptions()
    """How its maps were read, and so how `world.open` reads another."""


def plan_game(rules: type[Rules], options: MapOptions | None = None) -> GamePlan:
    """Reads the maps of some rules. `options` override the rules' own."""
    if not rules.map:
        raise GameError(f'{_file_of(rules)}: {rules.__name__} names no map, as in map = "town.tmj"')
    options = map_options_of(rules, options or MapOptions())
    plan = load_world(_map_file(rules, "map", rules.map), options)
    folder = _file_of(rules).parent
    code = [Path(module.__file__ or "") for module in _modules_in(folder).values()]
    files = _file_of(rules), *code, *plan.files
    return GamePlan(folder.name, rules, plan, folder, files, options)


def import_rules(path: Path) -> type[Rules]:
    """The game in a folder or a file. It is imported afresh, with the modules beside it."""
    file = (path / RULES_FILE if path.is_dir() else path).resolve()
    if not file.is_file():
        raise GameError(f"{path} holds no {RULES_FILE}; `tileglide new` makes a game to start from")
    _import_from(file.parent)
    sys.modules[_MODULE] = module = types.ModuleType(_MODULE)
    module.__file__ = str(file)
    # Bytecode is dated to the second, which is too coarse for an editor that saves often.
    wrote_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        exec(compile(file.read_bytes(), file, "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        raise GameError(blame(error)) from error
    finally:
        sys.dont_write_bytecode = wrote_bytecode
    classes = [each for each in vars(module).values() if inspect.isclass(each)]
    own = {each for each in classes if issubclass(each, Rules) and each.__module__ == _MODULE}
    games = [each for each in own if not any(each in other.__mro__[1:] for other in own)]
    if len(games) != 1:
        found = " and ".join(sorted(each.__name__ for each in games)) or "none"
        raise GameError(f"{file} must define one subclass of Rules, and has {found}")
    return games[0]


def _file_of(rules: type) -> Path:
    return Path(getattr(module_of(rules), "__file__", None) or RULES_FILE).resolve()


def _map_file(rules: type[Rules], setting: str, name: str | Path) -> Path:
    file = _file_of(next(each for each in rules.__mro__ if setting in vars(each)))
    path = bundled_maps().get(str(name)) or file.parent / name
    if not path.is_file():
        raise GameError(f"{file}: its map {str(name)!r} is not in {file.parent}")
    return path


def _import_from(folder: Path) -> None:
    for earlier in (*_imported_from, folder):
        for name in _modules_in(earlier):
            del sys.modules[name]
    if _imported_from and str(_imported_from[0]) in sys.path:
        sys.path.remove(str(_imported_from[0]))
    _imported_from[:] = [folder]
    sys.path.append(str(folder))  # last, so that a game's `random.py` hides nothing
    sys.path_importer_cache.pop(str(folder), None)


def _modules_in(folder: Path) -> dict[str, types.ModuleType]:
    """The modules imported from a folder, apart from those of a virtual environment in it."""
    found = {}
    for name, module in list(sys.modules.items()):
        file = str(getattr(module, "__dict__", {}).get("__file__") or "")
        top = folder / name.partition(".")[0]
        if (file == f"{top}.py" or file.startswith(f"{top}{os.sep}")) and not name.startswith(
            "tileglide_"
        ):
            found[name] = module
    return found


def map_options_of(rules: type[Rules], given: MapOptions) -> MapOptions:
    """How the maps of some rules are read. What is `given` overrides the rules' own options."""
    usual = MapOptions()
    names = (each.name for each in dataclasses.fields(given))
    changes = {it: getattr(given, it) for it in names if getattr(given, it) != getattr(usual, it)}
    options = dataclasses.replace(rules.map_options, **changes)
    # Stock figures are enlarged to suit the tiles. A game's own were drawn to suit them.
    has_own_art = any(figure.file for figure in hero_figures(rules))
    return dataclasses.replace(
        options,
        claimed=options.claimed | frozenset(declarations_of(rules).kinds),
        named_sprites=True,
        more_maps=(
            *options.more_maps,
            *(_map_file(rules, "more_maps", m) for m in rules.more_maps),
        ),
        figure_scale=options.figure_scale or (1 if has_own_art else None),
        notation=options.notation or _blaming(rules.read_object),
        tile_notation=options.tile_notation or _blaming(rules.read_tile),
    )


def _blaming(hook: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def call(source: Any) -> Any:
        try:
            return hook(source)
        except Exception as error:
            raise GameError(blame(error, hook)) from error

    return call
