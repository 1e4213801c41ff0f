"""A shortcut for reading entity records, under the same terms as `fast`.

It reads every kind, common or not, because it is also what bounds the time that a hostile server
can cost: construct would take seconds over the longest section allowed.
"""

import struct

STEP = struct.Struct(">HIB")
APPEAR = struct.Struct(">BIHBhhbBHh")
CLEAR = struct.Struct(">BIB")

# Few entities differ in their traits, so the answers are worth keeping.
TRAITS_KEPT = 8192
