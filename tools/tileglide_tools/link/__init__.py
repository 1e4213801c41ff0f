"""A bad network as arithmetic: when does a message that is sent now arrive?

The proxy asks with real time and the lab with virtual time, so both feel the same network.

    down, up = load_net("jitter-50,loss=1%").links(seed=7)
    arrival_us = down.delivery_us(sent_us=125_000, size=80)
"""

from tileglide_tools.link.conditions import Conditions, NetError
from tileglide_tools.link.delivery import Link
from tileglide_tools.link.nets import NAMED_NETS, Net, load_net

__all__ = ["NAMED_NETS", "Conditions", "Link", "Net", "NetError", "load_net"]
