import asyncio
import sys


def pytest_asyncio_loop_factories(config, item):
    """The host must behave the same on both kinds of loop."""
    factories = {"asyncio": asyncio.new_event_loop}
    if sys.platform != "win32":
        import uvloop

        factories["uvloop"] = uvloop.new_event_loop
    return factories
