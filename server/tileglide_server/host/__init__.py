"""Puts a `Server` on the network: a steady tick, WebSockets, and a few HTTP routes on one port.

    async with Host(server, HostOptions(port=0)) as host:
        print(host.url)
        await host.wait_closed()

docs/hosting.md lists every limit and close code.
"""

from tileglide_server.host.host import Host, serve
from tileglide_server.host.options import HostError, HostOptions

__all__ = ["Host", "HostError", "HostOptions", "serve"]
