"""The lines that steer a running proxy. Each gets a short answer, and a bad one changes nothing."""

import asyncio

from tileglide_tools.link import NAMED_NETS, NetError, load_net
from tileglide_tools.link.conditions import quoted
from tileglide_tools.link.settings import SETTINGS, read_duration_us
from tileglide_tools.proxy.display import counts_line, net_line
from tileglide_tools.proxy.listener import Proxy

HELP = f"""\
NAME or FILE   switch network: {", ".join(NAMED_NETS)}
KEY=VALUE      change {", ".join(SETTINGS)}; up.KEY or down.KEY for one way
pause [TIME]   deliver nothing, for that long or until 'resume'
cut            reset every open connection
counts         print the counts
quit           stop the proxy"""


class Commands:
    """Obeys lines on behalf of a proxy."""

    def __init__(self, proxy: Proxy) -> None:
        self.stop = asyncio.Event()
        self._proxy = proxy
        self._resume_timer: asyncio.TimerHandle | None = None

    async def obey(self, line: str) -> str:
        try:
            return await self._obey(line.strip())
        except NetError as error:
            return f"not changed: {error}"

    async def _obey(self, line: str) -> str:
        match line.lower().split(maxsplit=1):
            case []:
                return ""
            case ["help" | "?"]:
                return HELP
            case ["counts"]:
                return counts_line(self._proxy.counts)
            case ["cut"]:
                return f"connections cut: {self._proxy.cut()}"
            case ["pause", *duration]:
                return self._pause(*duration)
            case ["resume"]:
                self._proxy.resume()
                return "resumed"
            case ["quit" | "exit"]:
                self.stop.set()
                return ""
            case _:
                # On a thread, so that reading a long log makes no delivery late.
                notes: list[str] = []
                net = await asyncio.to_thread(load_net, line, self._proxy.net, notes.append)
                self._proxy.set_net(net)
                return "\n".join([*notes, net_line(net)])

    def _pause(self, duration: str | None = None) -> str:
        try:
            duration_us = None if duration is None else read_duration_us(duration)
        except NetError as error:
            raise NetError(f"bad pause {quoted(duration or '')}: {error}") from None
        if self._resume_timer:
            self._resume_timer.cancel()
        self._proxy.pause()
        if duration_us is None:
            return "paused until 'resume'"
        loop = asyncio.get_running_loop()
        self._resume_timer = loop.call_later(duration_us / 1e6, self._proxy.resume)
        return f"paused for {duration_us / 1000:g} ms"
