"""The places in which the compiler reports nothing."""

import re
from typing import Final

from graphd.graph.graph import Graph
from graphd.graph.resolve.rules import Fault
from graphd.graph.symbols import SourceFile

_COMMENT: Final = re.compile(rb"\s*+(?:\{?\s*+/[/*]|$)")
_SUPPRESSION: Final = re.compile(rb"/[/*]{1,200}+\s*+@ts-(?:ignore|expect-error)")
_INDEXED_TYPE: Final = re.compile(rb"\b[A-Z][a-z]\w*(?:<.*>)?\[$")


def is_javascript(file: SourceFile) -> bool:
    return file.path.endswith(("js", "jsx")) or "is_javascript" in (file.notes or ())


def is_unchecked(graph: Graph, file: SourceFile, line: int, column: int, fault: Fault) -> bool:
    if is_javascript(file):  # Only what is not there stops it.
        return fault.reason in ("signature", "unimplemented") or (fault.reason == "hidden" and _is_a_member(fault))
    lines = graph.lines(file)
    if any(b"@ts-nocheck" in text for text in lines[:20]):
        return True
    # `box["item"]` may name what is private, or missing.
    ahead = b"".join(lines[line - 1 : line])[max(0, column - 500) : column]
    if _is_a_member(fault) and ahead.endswith(b"[") and not (fault.reason == "deleted" and _INDEXED_TYPE.search(ahead)):
        return fault.reason in ("deleted", "hidden")
    for text in (lines[above] for above in reversed(range(min(line - 1, len(lines))))):
        if _SUPPRESSION.search(text):
            return True
        if not _COMMENT.match(text):
            break
    return False


def _is_a_member(fault: Fault) -> bool:
    parent = fault.target.parent
    return parent is not None and parent.is_class and fault.target.kind in ("field", "method")
