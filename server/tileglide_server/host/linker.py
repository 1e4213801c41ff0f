"""Joins the browser client's modules into one script, so that it needs no build step.

As sixty files, the client would be two fifths larger and take ten more round trips. Each module
becomes a function that runs once, and returns the names that other modules import. That is exact
for the client's style: named imports, no cycles, and no export that is assigned again.
"""

import posixpath
import re
from collections.abc import Mapping

_IMPORT = re.compile(rb'^import \{([^}]*)\} from "([^"]+)";', re.MULTILINE)
_EXPORT = re.compile(rb"^export (?=const |class |function |async )", re.MULTILINE)


def link_modules(files: Mapping[str, bytes], main_module: str) -> bytes:
    """The main module, after all that it imports. Its own exports stay exports."""
    bodies: dict[str, bytes] = {}  # each after those that it imports
    wanted: dict[str, dict[bytes, None]] = {}

    def inline(module: str) -> bytes:
        def take(found: re.Match[bytes]) -> bytes:
            name = posixpath.normpath(posixpath.join(posixpath.dirname(module), found[2].decode()))
            if name not in wanted:
                wanted[name] = {}
                bodies[name] = _EXPORT.sub(b"", inline(name))
            wanted[name] |= dict.fromkeys(re.findall(rb"(?:^|,)\s*(\w+)", found[1]))
            return b"const {%s} = %s;" % (found[1].replace(b" as ", b": "), _variable(name))

        return _IMPORT.sub(take, files[module])

    main = inline(main_module)
    functions = (
        b"const %s = (() => {%s\nreturn {%s};\n})();\n"
        % (_variable(name), body, b", ".join(wanted[name]))
        for name, body in bodies.items()
    )
    return re.sub(rb"\n+", b"\n", b"".join(functions) + main)


def _variable(module: str) -> bytes:
    return re.sub(r"\W", "_", module).encode()
