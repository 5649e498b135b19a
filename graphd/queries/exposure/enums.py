"""Whether an enum's members can be reached by their values or positions."""

import re
from typing import Final

from graphd.facts.definitions import ENTRY, VARIANT
from graphd.graph import Graph, users
from graphd.graph.links import LocatedSite
from graphd.graph.memo import memoised
from graphd.graph.symbols import Symbol

_BEFORE_A_TYPE: Final = re.compile(rb"(?:[\w)?] ?: |-> )\Z")
_AFTER_A_TYPE: Final = re.compile(rb" *(?:[,){=|;:]|\Z)")
_DECLARED_NAME: Final = re.compile(rb" \w+ *[,;=()]")
_PICKED_NAME: Final = re.compile(rb"\.(\w+)")


@memoised
def is_used_as_a_whole(graph: Graph, enum: Symbol) -> bool:
    """Whether any use may go over an enum or convert a value to it: one that is neither a pick nor a plain type."""
    variants = {variant.name.encode() for variant in enum.members_flagged(VARIANT)}
    if any(
        member.kind == "method" for named in enum.members.values() for member in named
    ):  # it may go over its own class
        return True
    for link in users.links_to_class(graph, enum):
        lines = graph.lines(link.file) if link.kind != "imports" else []
        for site in link.located(graph) if lines else ():
            if site.holder is enum and site.role == "construct":  # the declaration of a member
                continue
            line = lines[site.line - 1]
            before, after = line[: site.column], line[site.column + len(link.name.encode()) :]
            picked = _PICKED_NAME.match(after)
            if not ((picked and picked[1] in variants) or _is_a_plain_type(site, before, after)):
                return True
    return False


def _is_a_plain_type(site: LocatedSite, before: bytes, after: bytes) -> bool:
    """The type of a parameter, a result or a local. A framework may convert to that of a field or a handler's."""
    if site.holder.kind not in ("function", "method") or site.holder.flags & ENTRY:
        return False
    return bool(_DECLARED_NAME.match(after) or (_BEFORE_A_TYPE.search(before) and _AFTER_A_TYPE.match(after)))
