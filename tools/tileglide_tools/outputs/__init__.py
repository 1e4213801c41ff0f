"""What a run of a client can leave behind: a trace, a recording, pictures, a plot, a summary.

Each watches the same `Game`, so it does not matter whether a window, the lab or a replay runs it.
"""

from tileglide_tools.outputs.files import OutputOptions, open_outputs
from tileglide_tools.outputs.summary import summary

__all__ = ["OutputOptions", "open_outputs", "summary"]
