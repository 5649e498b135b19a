"""Markdown that a site generator compiles as a component. Its tags and scripts are code, and the rest is docs."""

import re
from collections.abc import Iterator
from posixpath import dirname, join
from typing import Final

from graphd.graph import Graph
from graphd.graph.memo import memoised

_SITE_FOLDERS: Final = (".vitepress", ".vuepress")
_FENCE: Final = re.compile(rb"[ \t]*(`{3,}|~{3,})")
_CODE_SPAN_OR_TAG: Final = re.compile(rb"`[^`]*`|<([A-Z]\w*)")


def is_a_page(graph: Graph, path: str) -> bool:
    return path.endswith(".md") and _is_in_a_site(graph, dirname(path))


@memoised
def _is_in_a_site(graph: Graph, folder: str) -> bool:
    is_its_root = any(graph.is_directory(join(folder, name)) for name in _SITE_FOLDERS)
    return is_its_root or (bool(folder) and _is_in_a_site(graph, dirname(folder)))


def lines_running(graph: Graph, path: str, name: str) -> set[int]:
    """The lines of a page that have the name in a script, or as a tag."""
    spelled = name.encode()
    return {
        number
        for number, line, is_script in _unfenced(graph.text(path))
        if spelled in line and (is_script or spelled in _CODE_SPAN_OR_TAG.findall(line))
    }


def _unfenced(text: bytes) -> Iterator[tuple[int, bytes, bool]]:
    """Each line outside the blocks that only show code: its number, itself, and whether it is in a script."""
    fence, is_script = b"", False
    for number, line in enumerate(text.split(b"\n"), 1):
        mark = None if is_script else _FENCE.match(line)
        if mark and mark[1].startswith(fence):
            fence = b"" if fence else mark[1]
        elif not fence:
            is_script = is_script or line.startswith(b"<script")
            yield number, line, is_script
            is_script = is_script and b"</script>" not in line
