"""Puts a `Server` on the network: a steady tick, WebSockets, and a few HTTP routes on one port.

    async with Host(server, HostOptions(port=0)) as host:
        print(host.url)
        await host.wait_closed()

`acceptor` takes a socket in as a `peer`. Its HTTP `exchange` is answered by `routes`, or becomes a
`websocket`, which the `dispatcher` joins to a session. The `watchdog` names slow and stuck hooks.
docs/hosting.md lists every limit and close code.
"""

from tileglide_server.host.host import Host, serve
from tileglide_server.host.options import HostError, HostOptions
from tileglide_server.host.output import unblocked_output

__all__ = ["Host", "HostError", "HostOptions", "serve", "unblocked_output"]
