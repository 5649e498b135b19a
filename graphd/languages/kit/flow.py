"""The flow of assignments: what each local holds at the point being read.

For languages whose locals belong to a whole function and take the type of whatever was last assigned. An extractor
reads the code once, in order, and says where control splits, ends and comes together:

    before, ends = flow.snapshot(), []
    for branch in branches:
        flow.resume(before)
        context.visit(branch, scope)
        flow.end_branch(ends)
    flow.join(ends)

A key with a dot, such as `self.item`, is a path: an attribute of which more is known here than its class says.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TypeAlias, final

from graphd.facts.expressions import Expr, either
from graphd.languages.kit.bounds import bounded

Values: TypeAlias = dict[str, Expr]
"""What each local and each path holds at one point."""


@final
class Flow:
    __slots__ = ("_loop_exits", "ever", "has_paths", "is_reachable", "values")

    def __init__(self, values: Values) -> None:
        """`values` is a scope's `names`, which the flow keeps up to date."""
        self.values = values
        self.ever: Values = {}
        """All that each local is given anywhere, which is what a closure may find in it."""
        self.is_reachable = True
        self.has_paths = False
        """Few functions have any, and the others are spared the search for them."""
        self._loop_exits: list[list[Values]] = []

    # Straight code.

    def assign(self, name: str, value: Expr) -> None:
        if self.has_paths:
            for path in [path for path in self.values if path.startswith(name + ".")]:
                del self.values[path]
        self.values[name] = value
        self.ever[name] = bounded(either(self.ever[name], value)) if name in self.ever else value

    def narrow(self, known: Mapping[str, Expr]) -> None:
        """Go on knowing more of some locals or paths, as after a test of their types."""
        for key, value in known.items():
            self.values[key] = value
            self.has_paths |= "." in key

    @contextmanager
    def assuming(self, known: Mapping[str, Expr]) -> Iterator[None]:
        """Narrow for the length of one operand."""
        before = {key: self.values[key] for key in known if key in self.values}
        self.narrow(known)
        yield
        for key in known:
            self.forget(key)
        self.values.update(before)

    def forget(self, path: str) -> None:
        self.values.pop(path, None)

    def stop(self) -> None:
        """Control leaves, as with `return`."""
        self.is_reachable = False

    # Branches.

    def snapshot(self) -> Values:
        return self.values.copy()

    def resume(self, values: Values) -> None:
        """Go on from an earlier snapshot."""
        self.values.clear()
        self.values.update(values)
        self.is_reachable = True

    def end_branch(self, ends: list[Values]) -> None:
        """Add the present point to `ends`, if control reaches it."""
        if self.is_reachable:
            ends.append(self.snapshot())

    def join(self, ends: Sequence[Values]) -> None:
        """Go on from any of these points. A local needs a value at one of them, and a path at all."""
        if not ends:
            self.stop()
            return
        self.resume(ends[0])
        values = self.values
        for other in ends[1:]:
            if self.has_paths:
                for path in [key for key in values if "." in key and key not in other]:
                    del values[path]
            for key, value in other.items():
                if key not in values:
                    if "." not in key:
                        values[key] = value
                elif values[key] is not value:
                    values[key] = bounded(either(values[key], value))

    # Loops.

    def begin_loop(self) -> None:
        self._loop_exits.append([self.snapshot()])

    def jump(self) -> None:
        """Control leaves the body of the innermost loop."""
        if self._loop_exits:
            self._loop_exits[-1].append(self.snapshot())
        self.stop()

    def end_loop(self) -> None:
        exits = self._loop_exits.pop()
        self.end_branch(exits)
        self.join(exits)
