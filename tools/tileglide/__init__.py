"""The front door: every name that a game, its tests or a borrowed `Glider` needs.

    from tileglide import Glider, Hero, Playtest, Rules, action

It only re-exports. Each module is loaded when one of its names is first asked for, so `Glider`
loads no server.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tileglide_client import *  # noqa: F403
    from tileglide_server import *  # noqa: F403
    from tileglide_server.combat import *  # noqa: F403
    from tileglide_server.rules import *  # noqa: F403
    from tileglide_server.testing import *  # noqa: F403
else:
    # The lightest come first, since a name is looked for in each in turn.
    _MODULES = (
        "tileglide_client",
        "tileglide_server.rules",
        "tileglide_server.combat",
        "tileglide_server",
        "tileglide_server.testing",
    )

    def __getattr__(name: str) -> object:
        if name == "__all__":
            return __dir__()
        for module in () if name.startswith("_") else map(import_module, _MODULES):
            if name in module.__all__:
                return getattr(module, name)
        raise AttributeError(f"module 'tileglide' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({name for module in _MODULES for name in import_module(module).__all__})
