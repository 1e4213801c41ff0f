"""The class that every game derives from."""

import inspect
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any
from weakref import WeakKeyDictionary

from tileglide_protocol import limits
from tileglide_protocol.look import SubLayer
from tileglide_server.maps import MapOptions
from tileglide_server.rules import checks
from tileglide_server.rules.figures import Figure, as_figure
from tileglide_server.rules.handles import Entity, Hero, Instance, Location, Placement
from tileglide_server.rules.hooks import Declarations
from tileglide_server.rules.looks import body_of
from tileglide_server.rules.sounds import Sound
from tileglide_server.rules.world import World
from tileglide_server.world.plan import MapObject, TilesetTile

TARGET_RANGE = 12
_STATIC_HOOKS = ("check_login", "migrate_hero", "migrate_world", "read_object", "read_tile")
_MOST = 2**31 - 1
_modules: WeakKeyDictionary[type, ModuleType | None] = WeakKeyDictionary()
_declarations: WeakKeyDictionary[type, Declarations] = WeakKeyDictionary()


class Rules:
    """A game: some settings, and a method for each thing that can happen. All are optional.

    A server makes one instance, with no arguments. `self.world` is there from `__init__` on.
    """

    map: str | Path = ""
    """The first Tiled map, relative to the file that names it; or a bundled map's name."""
    more_maps: Sequence[str | Path] = ()
    """Maps that no seam or warp leads to, which only a teleport reaches."""
    instance_maps: Sequence[str | Path] = ()
    """Maps that only `world.open` runs. They are read and checked at the start."""
    map_options: MapOptions = MapOptions()
    title: str = ""
    hero: Figure | str | Sequence[Figure | str] = ("hero", "hero_red", "hero_green", "hero_gold")
    """Of several figures, each newcomer takes the next."""
    icons: Mapping[str, Figure | str] = {}
    """The picture of each thing in an inventory, by its name."""
    footsteps: Mapping[Figure | str, Sound] = {}
    """What each step of a figure sounds like."""
    without_actions: Sequence[str] = ()
    """The names of inherited actions to leave out."""
    chat: bool = True
    """Whether players can type to each other."""
    predict: bool = False
    """Whether clients predict their own hero, unless a player has chosen otherwise."""
    lab_buttons: bool = True
    """Whether clients offer the interpolation switch and the netgraph."""
    harm_absent: bool = False
    """Whether the stock combat may hurt a hero whose player has lost its connection."""
    region_capacity: int | None = None
    """The most heroes in a region before another copy of it opens."""
    saved_version: int = 1
    """Raise it when saved data changes its form, and write `migrate_hero` or `migrate_world`."""

    world: World

    def __init_subclass__(cls) -> None:
        """Checks the settings now, so that a mistake names the class's own file."""
        super().__init_subclass__()
        _modules[cls] = sys.modules.get(cls.__module__)  # a reload puts another under that name
        _check_settings(cls)
        for name in _STATIC_HOOKS:
            if inspect.isfunction(inspect.getattr_static(cls, name)):
                raise TypeError(f"{name} runs outside the game, so it needs @staticmethod")
        for name, usual in inspect.getmembers(Rules, inspect.isfunction):
            if not name.startswith("_"):
                checks.hook(name, getattr(cls, name), *inspect.signature(usual).parameters)
        _declarations[cls] = Declarations(cls, cls.without_actions)

    def on_start(self) -> None:
        """Called once, after every `@placed` method and before any player joins."""

    def on_join(self, hero: Hero) -> None:
        """Called when a hero has entered the world, with its saved data and place.

        It is called again in each process that the hero moves to, with `hero.travelling` set.
        """

    def on_leave(self, hero: Hero) -> None:
        """Called just before a hero is gone. After a lost connection, that is 20 s later."""

    def on_arrive(self, hero: Hero) -> None:
        """Called when a warp or a teleport has brought a hero from another region."""

    def on_invite(self, hero: Hero, instance: Instance) -> None:
        """Called when a hero gives an instance's code. By default, the hero goes to its start."""
        hero.teleport(instance.start)

    def on_chat(self, hero: Hero, text: str) -> str | None:
        """Returns what everybody is to read, or None to say nothing."""
        return text

    def on_click(self, hero: Hero, entity: Entity) -> None:
        """Called for a click on an entity that has no use. It walks onto a thing, or targets."""
        body = body_of(entity)
        if body.look.sub_layer is SubLayer.ITEM or (body.triggers and body.triggers.enter):
            hero.walk_to(entity.location)
        elif hero.distance(entity) > TARGET_RANGE:
            hero.notify("That target is too far away.")
        else:
            hero.target = entity

    def item_actions(self, hero: Hero, item: str) -> Mapping[str, Callable[[Hero], object]]:
        """Called when a player picks a thing in its bag. Returns the choices, as for `ask`."""
        return {}

    def on_door(self, door: Location, is_open: bool) -> None:
        """Called when one of the map's doors has opened for a hero, or shut again."""

    def on_spawn_point(self, spot: Placement) -> None:
        """Called for each `monster` or `item` of the map. `spot.kind` says which is wanted."""

    @staticmethod
    def check_login(name: str, credential: str) -> str | None:
        """Returns the player's account, or None to go by its key. It runs on another thread.

        To turn the player away, raise `LoginRefusedError`.
        """
        return None

    @staticmethod
    def migrate_hero(saved: dict[str, Any], version: int) -> None:
        """Changes, in place, what a hero saved under an older `saved_version`."""

    @staticmethod
    def migrate_world(saved: dict[str, Any], version: int) -> None:
        """Changes, in place, what the world saved under an older `saved_version`."""

    @staticmethod
    def read_object(source: MapObject) -> MapObject | None:
        """Rewrites a game's own notation into the map conventions. None leaves it as it is."""
        return None

    @staticmethod
    def read_tile(source: TilesetTile) -> TilesetTile | None:
        """Rewrites what a tileset says of a tile into the map conventions. None leaves it."""
        return None


def hero_figures(rules: type[Rules]) -> list[Figure]:
    """The figures that newcomers take in turn."""
    figures = rules.hero if isinstance(rules.hero, list | tuple) else [rules.hero]
    return [as_figure(each) for each in figures]


def declarations_of(rules: type[Rules]) -> Declarations:
    """The methods that a game has marked."""
    return _declarations.get(rules) or Declarations(rules)


def module_of(rules: type) -> ModuleType | None:
    """Where a class was written. A mixin that is no `Rules` has no record of it."""
    return _modules.get(rules)


def _check_settings(rules: type[Rules]) -> None:
    if not isinstance(rules.map, str | Path):
        raise TypeError(f"map is {rules.map!r}, not the path of a Tiled map")
    for name in "more_maps", "instance_maps":
        if not isinstance(paths := getattr(rules, name), list | tuple):
            raise TypeError(f"{name} is {paths!r}, not a list of paths")
    if not isinstance(rules.map_options, MapOptions):
        raise TypeError(f"map_options is {rules.map_options!r}, not a MapOptions")
    checks.label("the title", rules.title, limits.MAX_NAME_BYTES)
    checks.whole("saved_version", rules.saved_version, 1, _MOST)
    if rules.region_capacity is not None:
        checks.whole("region_capacity", rules.region_capacity, 1, _MOST)
    if not hero_figures(rules):
        raise ValueError("hero lists no figure")
    for figure in (*rules.icons.values(), *rules.footsteps):
        as_figure(figure)
    if isinstance(rules.without_actions, str):
        raise TypeError(f"without_actions is {rules.without_actions!r}, not a list of names")
