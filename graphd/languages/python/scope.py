"""What names hold at one point of a Python file."""

from typing import Literal

from graphd.facts.expressions import Expr, either
from graphd.languages.builder import bounded

Flow = dict[str, Expr]
"""Names, and attribute paths such as `self.x` whose type has been narrowed, with what each holds."""


class Scope:
    __slots__ = (
        "annotated",
        "assigned",
        "class_index",
        "definition",
        "escaped",
        "flow",
        "has_paths",
        "is_over",
        "kind",
        "left_loop",
        "named",
        "outer",
        "outside",
        "returns",
        "source",
        "yields",
    )

    def __init__(
        self, kind: Literal["module", "class", "function", "inline"], definition: int, outer: "Scope | None"
    ) -> None:
        self.kind = kind
        """A lambda or a comprehension is inline: it sees the flow around it as it is."""
        self.definition = definition
        self.source: int = definition if kind != "inline" or outer is None else outer.source
        """The definition that uses belong to."""
        self.outer = outer
        self.class_index: int | None = None if outer is None else outer.class_index
        """The class whose receiver is in reach."""
        self.flow: Flow = {}
        self.assigned: Flow = {}
        """Everything that each local is ever given, which is what a nested function may find in it."""
        self.annotated: Flow = {}
        self.named: set[str] = set()
        """Locals bound by a definition or an import, whose uses are edges."""
        self.escaped: set[str] = outer.escaped if kind == "inline" and outer is not None else set()
        """Names that were sought outside, which a later assignment may yet make local."""
        self.outside: dict[str, str] = {}
        """Names declared `global` or `nonlocal`."""
        self.has_paths = False
        self.is_over = False
        """Control does not reach this point."""
        self.left_loop: list[Flow] = []
        self.returns: list[Expr] = []
        self.yields: list[Expr] = []

    def end_branch(self, ends: list[Flow]) -> None:
        """Keep the present flow among `ends`, if control reaches its end."""
        if not self.is_over:
            ends.append(self.flow)
        self.is_over = False

    def join(self, ends: list[Flow]) -> None:
        """Go on from wherever any of the branches ended."""
        if not ends:
            self.is_over = True
            return
        flow = ends[0]
        for other in ends[1:]:
            if self.has_paths:
                flow = {name: value for name, value in flow.items() if "." not in name or name in other}
            for name, value in other.items():
                if name not in flow:
                    if "." not in name:
                        flow[name] = value
                elif flow[name] is not value:
                    flow[name] = bounded(either(flow[name], value))
        self.flow = flow
        self.is_over = False
