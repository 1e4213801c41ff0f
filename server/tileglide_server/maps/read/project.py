"""Reads the default properties of classes, which Tiled keeps in the project and not in a map."""

from pathlib import Path

from tileglide_server.maps.errors import MapError
from tileglide_server.maps.limits import MAX_NESTING
from tileglide_server.maps.read.files import FileFinder, folders_above, is_within
from tileglide_server.maps.read.nodes import TiledNode, open_node
from tileglide_server.maps.read.properties import Properties

_NONE = Properties()
# Before Tiled 1.9, the classes of objects and tiles were kept in a file of their own.
_OBJECT_TYPES = "objecttypes.xml"


class ClassDefaults:
    """The classes of the project that a map belongs to. A map without a project has none."""

    def __init__(self, map_path: Path, finder: FileFinder) -> None:
        self.files: list[Path] = []
        self.problems: list[MapError] = []
        self._classes: dict[str, tuple[list[object] | None, Properties]] = {}
        self._finder = finder
        project = self._find_project(map_path)
        try:
            self._read_object_types(project, map_path)
            if project:
                self._read_classes(project)
        except MapError as error:
            self.problems.append(error)

    def of(self, kind: str, use: str) -> Properties:
        """The defaults of a class, if it may be used as an "object", "tile", "layer" or "map"."""
        uses, members = self._classes.get(kind, (None, _NONE))
        return members if uses is None or use in uses else _NONE

    def properties(self, node: TiledNode) -> Properties:
        """A node's own properties. One of a class type gets the members that it leaves out."""
        return node.properties(self._members) if self._classes else node.properties()

    def _members(self, kind: str) -> Properties:
        return self._classes.get(kind, (None, _NONE))[1]

    def _find_project(self, map_path: Path) -> TiledNode | None:
        """The nearest that lists the map's folder, or else the nearest of all above the map."""
        folders = folders_above(map_path)
        above = [file for each in folders for file in self._finder.files(each, ".tiled-project")]
        siblings = self._finder.folders(folders[1]) if len(folders) > 1 else []
        beside = [file for each in siblings for file in self._finder.files(each, ".tiled-project")]
        fallback = None
        for file in dict.fromkeys(above + beside):
            try:
                project = open_node(file, "project")
            except MapError as error:
                self.problems += [error] * (file in above)
                continue
            listed = project.record.get("folders")
            names = [name for name in listed if type(name) is str] if type(listed) is list else []
            if any(is_within(map_path, file.parent / name) for name in names):
                return project
            fallback = fallback or (project if file in above else None)
        return fallback

    def _read_classes(self, project: TiledNode) -> None:
        self.files.append(self._finder.note(project.file))
        # A member may be of a class that is defined later, so each pass resolves one level more.
        classes = [node for node in project.children("propertyTypes") if node.has("members")]
        nested = any(m.text("type") == "class" for c in classes for m in c.children("members"))
        for _ in range(min(len(classes), MAX_NESTING // 16) if nested else 1):
            for node in classes:
                uses = node.record.get("useAs")
                members = node.properties(self._members, key="members")
                self._classes[node.text("name")] = uses if type(uses) is list else None, members

    def _read_object_types(self, project: TiledNode | None, map_path: Path) -> None:
        named = project.text("objectTypesFile") if project else ""
        path = self._finder.find(named or _OBJECT_TYPES, project.file if project else map_path)
        if path and path.suffix == ".xml":
            self.files.append(path)
            for node in open_node(path, "objecttypes").children("types"):
                self._classes[node.text("name")] = ["object", "tile"], node.properties()
