"""Paths in scripts, settings and strings that led to a file or a folder that a diff deleted or moved."""

import posixpath
import re
from pathlib import PurePosixPath
from typing import Final

from graphd.graph import Graph
from graphd.queries.breaks.conventions import NAMES_MODULES
from graphd.queries.mentions.hits import Form
from graphd.queries.mentions.surroundings import Surroundings

_PATH_AHEAD: Final = re.compile(r"(?<![\w./@~-])[\w./@~-]*\Z")
_REST_OF_THE_PATH: Final = re.compile(r"[\w./-]*")
_BUILT: Final = re.compile(r"\A(?:\./)?(?:dist|build|out)/")


class LostPath:
    def __init__(self, graph: Graph, path: str, is_a_folder: bool, new_path: str) -> None:
        """`new_path` is that of a file that was in the folder, if it has gone to one like it."""
        self._graph, self._is_a_folder, self._new_path = graph, is_a_folder, new_path
        self._path = PurePosixPath(path)
        self.name = self._path.name if is_a_folder else self._path.stem
        self._without_suffix = str(self._path.with_name(self.name))

    def is_meant_by(self, around: Surroundings, is_outside_code: bool) -> bool:
        ahead, rest = _PATH_AHEAD.search(around.line_before), _REST_OF_THE_PATH.match(around.after)
        if ahead is None or rest is None or (around.hit.form == Form.PROSE and around.key != "-m"):
            return False
        if not (ahead[0] or rest[0]):
            is_a_module = NAMES_MODULES.fullmatch(around.key or around.holder)
            return bool(is_a_module) and self._is_reached_by(self.name, around.hit.path)
        if ahead[0].endswith(".") and "/" not in ahead[0]:
            return not rest[0] and self._was_the_package(ahead[0] + self.name)
        if self._is_a_folder and not self._new_path:  # it may still hold files that are no code
            return False
        written = (ahead[0] + self.name + rest[0]).rstrip("/.")
        has_a_suffix = bool(rest[0].strip("/.")) and not self._is_a_folder
        if written.startswith(("./", "../")):
            return self._is_reached_by(written, around.hit.path)
        # Strings in code often name the files of some other project, and a path with no suffix may be a URL.
        if not (has_a_suffix and is_outside_code) or written.startswith("//"):
            return False
        if written.startswith("/"):  # in a container, or behind a variable
            ends_in_it = "/" in str(self._path) and written.endswith(f"/{self._path}")
            return ends_in_it and self._is_reached_by(str(self._path), around.hit.path)
        return self._is_reached_by(written, around.hit.path)

    def _is_reached_by(self, written: str, holder: str) -> bool:
        """From the holder's folder or, as scripts are run from further up, from the nearest above where it leads."""
        folders = list(PurePosixPath(holder).parents)
        may_be_an_import = self._graph.is_read_by_a_language(holder) and written.startswith(".")
        if may_be_an_import:
            del folders[1:]
        for folder in folders:
            target = posixpath.normpath(folder / written)
            if target == str(self._path):  # an import may name the file that its source is compiled to
                may_be_compiled = may_be_an_import and not self._is_a_folder
                return not (may_be_compiled and has_a_module_at(self._graph, self._without_suffix))
            source = posixpath.normpath(folder / _BUILT.sub("src/", written))
            stands_for_it = target == self._without_suffix or (
                source != target and source.removesuffix(".js") == self._without_suffix
            )
            if stands_for_it:
                return not has_a_module_at(self._graph, self._without_suffix)
            if self._graph.is_directory(target) or self._graph.file(target) or self._graph.has_text(target):
                return False
        return False

    def _was_the_package(self, dotted: str) -> bool:
        """Several folders may hold one package, so it counts only if it has plainly taken another name."""
        folders = "/" + dotted.replace(".", "/") + "/"
        has_moved = bool(self._new_path) and folders not in f"/{self._new_path}"
        return self._is_a_folder and has_moved and f"/{self._path}/".endswith(folders)


def has_a_module_at(graph: Graph, path_without_suffix: str) -> bool:
    """A folder, or a file with any suffix."""
    siblings = graph.listing(posixpath.dirname(path_without_suffix))
    is_a_file = any(path.rpartition(".")[0] == path_without_suffix for path in siblings)
    return is_a_file or graph.is_directory(path_without_suffix)
