"""A TCP proxy that puts a bad network in front of any service.

proxy = Proxy("127.0.0.1", 8765, load_net("jitter-150"), seed=1)
port = await proxy.start()
...
await proxy.close()
"""

from tileglide_tools.proxy.counts import Counts, Traffic
from tileglide_tools.proxy.listener import Proxy

__all__ = ["Counts", "Proxy", "Traffic"]
